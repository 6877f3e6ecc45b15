"""Lines with something personal in them, and lines that only look so."""

# name: (line, what must not survive)
PLANTED = {
    "home": ("loading /home/zelda/models/a.gguf", "zelda"),
    "mac-home": ("-m /Users/Zygmunt/a.gguf", "Zygmunt"),
    "windows-home": (r"C:\Users\Zoltan\a.gguf", "Zoltan"),
    "removable-disk": ("/media/zainab/ssd/a.gguf", "zainab"),
    "prompt": ("quincy@lab-orin-7:~$ ollama run smol", "quincy lab-orin-7"),
    "coloured-prompt": ("\x1b[01;32mxavi@shed-nano\x1b[00m:\x1b[01;34m~\x1b[00m$ ls", "xavi@ shed-nano"),
    "journal": ("Nov 27 16:54:54 garage-agx ollama[7008]: started", "garage-agx"),
    "iso-journal": ("2025-11-11T16:17:38.935821-07:00 attic-nx kernel: hello", "attic-nx"),
    "uname": ("Linux barn-thor 5.15.148-tegra #1 SMP PREEMPT", "barn-thor"),
    "set-hostname": ("systemd[1]: Hostname set to <porch-tx2>.", "porch-tx2"),
    "sudo": ("[sudo] password for yolanda: ", "yolanda"),
    "variables": ("USER=wilma HOSTNAME=rack12-n3", "wilma rack12-n3"),
    "email": ("Author: <vera.k@mail.example.org>", "vera.k example.org"),
    "private-name": ("dial tcp: printer.acme.corp refused", "acme"),
    "url-host": ("OLLAMA_HOST:http://gpubox.initech.example:11434 OLLAMA_DEBUG:false", "gpubox initech"),
    "proxy": ("HTTPS_PROXY:http://ursula:p@ss/w0rd@squid.example.net:3128 NO_PROXY:", "ursula w0rd squid"),
    "bare-proxy": ("https_proxy=tobias:hunter2@10.9.8.7:3128", "tobias hunter2 10.9.8.7"),
    "proxy-hosts": ("NO_PROXY:.globex.com,nas HTTP_PROXY:gate7:3128 OLLAMA_HOST=tower9", "globex gate7 tower9"),
    "curl-user": ("curl -u svenja:t0psecret https://github.com/x", "svenja t0psecret"),
    "private-address": ('[GIN] | 200 | 2.4ms | 192.168.1.77 | POST "/api/chat"', "192.168.1.77"),
    "ten-address": ("peer 10.0.0.5, 10.1.2.3 10.1.2.4 10.1.2.5.", "10.0.0.5 10.1.2.3 10.1.2.4 10.1.2.5"),
    "public-address": ("Trying 203.0.113.9... (198.51.100.24)", "203.0.113.9 198.51.100.24"),
    "small-address": ("connect to 8.8.4.4 failed; 9.9.9.9:53", "8.8.4.4 9.9.9.9"),
    "address-in-name": ("node-192.168.7.7 ip=172.16.0.4 cuda-box_10.4.0.2", "168.7.7 16.0.4 10.4.0"),
    "ipv6": ("[2001:db8::8a2e:370]:443 fe80::4ab0:2dff:fe3e:1b%eth0", "db8 8a2e 4ab0 fe3e"),
    "full-ipv6": ("inet6 2001:db8:1:2:3:4:5:beef/64", "db8 beef"),
    "mac": ("ether 48:b0:2d:3e:91:1c enx48b02d3e911c", "48:b0 91:1c 48b02d"),
    "serial": ("androidboot.serialno=1422021034567 Serial Number: 1423C21099999", "1422021034567 1423C21099999"),
    "gpu-uuid": ("id=GPU-d1d9c3a7-52f6-5d0e-8c1b-7a3f9e2b4c6d library=cuda", "d1d9c3a7 7a3f9e2b4c6d"),
    "hub-token": ("using hf_" + "Qw3rTy" * 6, "Qw3rTy"),
    "github-token": ("clone with ghp_" + "Zx9" * 12, "Zx9"),
    "service-key": ("sk-proj-" + "Lm4_" * 8 + " AKIA" + "QRST" * 4, "Lm4 QRST"),
    "jwt": ("got eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.c2lnbmF0dXJl", "eyJ c2lnbm"),
    "variable": ("HF_TOKEN=plain-value-1 LLAMA_API_KEY='two words'", "plain-value two words"),
    "json": ('{"password": "correct horse", "api_key":"k-77x"}', "correct horse k-77x"),
    "settings-map": ("OLLAMA_API_KEY:abc.def123 OLLAMA_DEBUG:false", "abc.def123"),
    "flag": ("llama-server --api-key s3same --hf-token=opensesame -c 4096", "s3same opensesame"),
    "header": ("-H 'Authorization: Bearer abcDEF123456'", "abcDEF"),
    "signed-url": ("https://huggingface.co/a?X-Amz-Signature=9f8e7d6c&x=1", "9f8e7d6c"),
    "public-key": ("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFoo", "AAAAC3"),
    "private-key": (
        "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n-----END OPENSSH PRIVATE KEY-----",
        "b3BlbnNz",
    ),
    "wifi": ("wlan0: SSID='Casa Ruiz' up", "Casa Ruiz"),
    "accented-home": ("/home/józefa/a.gguf C:\\Users\\李雷\\a.gguf", "zefa 李雷"),
    "user-at-address": ("ssh brunhild@10.0.0.77", "brunhild"),
    "host-with-a-digit-first": ("ottokar@4090box:~$ curl http://3d-lab.umbrella.example/x", "ottokar 4090box umbrella"),
    "host-and-port": ('--rpc rig.hooli.com:50052 "no-proxy": "nas.wonka.example"', "hooli wonka"),
    "kernel-builder": ("Linux version 5.15.148-tegra (ignatz@forge-2) (gcc 11.3.0)", "ignatz forge-2"),
    "key-comment": ("ssh-rsa AAAAB3NzaC1yc2EAAAADAQAB leopold@den-pc", "leopold den-pc"),
    "sudo-journal": ("sudo[812]:   kasimir : TTY=pts/0 ; USER=root ; COMMAND=/usr/bin/id", "kasimir"),
    "aligned-setting": ("password    = tr0ub4dor", "tr0ub4dor"),
    "several-keys": ("LLAMA_API_KEYS=k-one1,k-two2", "k-one1 k-two2"),
    "quoted-flag": ("--password 'blue giraffe' --api-key \"green walrus\"", "giraffe walrus"),
    "piped-password": (
        "echo j3tsonpw | sudo -S reboot; echo 'pink ibis' | docker login --password-stdin",
        "j3tsonpw ibis",
    ),
    "short-password-flag": (
        "sshpass -p sw0rdfish ssh a; docker login nvcr.io -u x -p bmdjLWtleQ",
        "sw0rdfish bmdjLWtleQ",
    ),
    "curl-quoted-user": ('curl --user "bot:letmein1" x', "letmein1"),
    "wifi-command": ("nmcli dev wifi connect 'Villa Kunterbunt' password pippi1945", "Kunterbunt pippi1945"),
    "wifi-journal": ("Trying to associate with SSID 'Bagend'; added 'ssid' value 'Rivendell'", "Bagend Rivendell"),
    "serial-with-letters": ("Machine ID: ab5f0c9e77d1 Serial Number : WD-WX9876543", "ab5f0c9e WX9876543"),
    "full-name": ("nvidia:x:1000:1000:Rhea Okafor,,,:/home/nvidia:/bin/bash", "Rhea Okafor"),
}

HARMLESS = {
    "named-versions": 'cuDNN 9.3.0.75, TensorRT: 10.3.0.30, found version "1.10.0.1", driver 540.4.0.1',
    "package-versions": "libnvinfer10 10.3.0.30-1+cuda12.5 libcudnn8=8.6.0.166-1 3.10.2-1ubuntu2.18.04.2",
    "library-versions": "libcublas.so.12.6.1.4 libnvinfer.so.10.3.0.30 v1.2.3.4 tensorrt-10.3.0.30.tar",
    "bare-versions": "L4T 36.4.7.1 and 12.6.68.1, 8.9.4.25; firmware 7.35.221.21",
    "five-numbers": "tegraid=21.1.2.0.0",
    "llama-timestamps": "24.15.113.123 E CUDA error: out of memory",
    "loopback": "Listening on 127.0.0.1:11434 http://0.0.0.0:* [::]:11434 [::1] http://localhost:8080",
    "local-settings": "OLLAMA_HOST=localhost:11434 OLLAMA_HOST:http://127.0.0.1:11434",
    "model-tokens": "control token: 151660 '<|fim|>', BOS token = 1, n_tokens = 44, key=llama.vision",
    "empty-settings": "HF_TOKEN: HTTPS_PROXY: HTTP_PROXY: OLLAMA_DEBUG:false",
    "public-sites": "https://github.com/ollama/ollama/issues/6591 https://registry.ollama.ai/v2 unix:///run/a.sock",
    "device-names": "3100000.serial: ttyS0 bus@0/17000000.gpu main=main@entry=0xaaaa 0000:01:00.0 std::vector",
    "digests": "sha256-" + "6a0746a1" * 8 + " convert_hf_to_gguf.py 16:54:54",
    "aligned-tokens": "print_info: BOS token        = 151643 '<|endoftext|>'",
    "source-lines": "ggml-cuda.cu:88 server.go:1234 ssh -p 2222 docker run -p 8080:80 echo 3 | sudo tee",
    "stock-accounts": "USER=root /usr/share/ollama/.ollama /root/.local/bin",
}

PLANTED_LOG = "".join(f"{line}\n" for line, _ in PLANTED.values())


def survivors(text):
    return [word for _, words in PLANTED.values() for word in words.split() if word in text and word not in _COMMON]


_COMMON = ("two", "words", "correct")
