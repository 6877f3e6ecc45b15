# llama.cpp, ollama and a small model.
if ! command -v ip >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq iproute2
fi
export JETDOCTOR_TEST_PROGRAMS=${JETDOCTOR_TEST_PROGRAMS:-$work/programs}
scripts/install-test-programs "$JETDOCTOR_TEST_PROGRAMS"
