# A CUDA build of llama.cpp, and cuobjdump to hold the reader against.
export JETDOCTOR_TEST_CUDA=${JETDOCTOR_TEST_CUDA:-$work/cuda-llama}
scripts/install-cuda-llama "$JETDOCTOR_TEST_CUDA"
