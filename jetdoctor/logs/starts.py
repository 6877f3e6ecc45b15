"""Where one run ends and the next begins."""

from jetdoctor.logs.cues import Start, line

PROMPT = r"^(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[: ][^$#]{0,200})?[$#] (?=\S)"

CONFIGURE = Start(line("The C compiler identification is"), "process")

STARTS = (
    Start(line(("$ ", "# ./", "# llama", "# ollama", "# cmake", "# make"), PROMPT), "process"),
    Start(line("Starting ollama server"), "process", once=True),
    Start(line("Started ", r"^Started .{0,40}(?i:ollama|llama)"), "process", once=True),
    Start(line("server config", r'server config"? env='), "process", once=True),
    Start(line("Listening on ", r"\(version "), "process", once=True),
    Start(line("Booting Linux on physical CPU"), "process", once=True),
    CONFIGURE,
    Start(line("Log start"), "process", once=True),
    Start(
        line((": found ", ": failed to initialize CUDA"), r"ggml_(?:cuda_init|init_cublas): (?:found|failed)"),
        "process",
        once=True,
        also_in_runner=True,
    ),
    Start(
        line(("build: ", "build = "), r"build(?::| =) \d{1,6} \(\w+\)(?: with|$)"),
        "process",
        once=True,
        also_in_runner=True,
    ),
    Start(line(("log_info: verbosity", "no usable GPU found", "Loading model...")), "process", also_in_runner=True),
    Start(line(("starting llama server", "starting llama runner", "starting llama-server")), "load", once=True),
    Start(line('msg="starting runner"', r" --model "), "load", once=True),
    Start(line(('msg="system memory"', "msg=offload", 'msg="offload to', "new model will fit")), "load"),
    Start(line(("loaded meta data with", "load_model: loading model", "_no_state: loading model")), "load"),
)
