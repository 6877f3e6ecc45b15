"""The probes that `check` runs after the board's. They start programs, so nothing else pays for them."""

from jetdoctor.probes import cpu, docker, driver, llama, ollama

PROGRAM_PROBES = (cpu.PROBE, driver.PROBE, llama.PROBE, ollama.PROBE, docker.PROBE)
