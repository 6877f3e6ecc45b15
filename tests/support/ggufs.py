"""Write models with the `gguf` package: a real header, and a hole where the weights would be."""

import math
import os

import gguf
import numpy

F32, Q8_0 = gguf.GGMLQuantizationType.F32, gguf.GGMLQuantizationType.Q8_0


def write_gguf(path, architecture, keys, tensors, matrix_type=Q8_0):
    """`keys` may say {arch}. `tensors` maps a name to its shape, the row's length first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path, architecture)
    for key, value in keys.items():
        kind = gguf.GGUFValueType.UINT32 if type(value) is int else gguf.GGUFValueType.get_type(value)
        writer.add_key_value(key.format(arch=architecture), value, kind)
    data_bytes = 0
    for name, shape in tensors.items():
        is_matrix = len(shape) > 1 and name.endswith(".weight") and not any(w in name for w in ("norm", "conv1d"))
        kind = matrix_type if is_matrix and shape[0] % gguf.GGML_QUANT_SIZES[matrix_type][0] == 0 else F32
        block_elements, block_bytes = gguf.GGML_QUANT_SIZES[kind]
        size = math.prod(shape) // block_elements * block_bytes
        writer.add_tensor_info(name, shape[::-1], numpy.dtype("float32"), size, raw_dtype=kind)
        data_bytes += gguf.GGUFWriter.ggml_pad(size, 32)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    os.truncate(path, gguf.GGUFWriter.ggml_pad(path.stat().st_size, 32) + data_bytes)
    return path


def tokenizer(tokens):
    """Return the keys of a vocabulary as published models have it, with a merge for each token."""
    words = [f"Ġ{number:x}{'ab' * (number % 5)}" for number in range(tokens)]
    return {
        "tokenizer.ggml.tokens": words,
        "tokenizer.ggml.token_type": [1] * tokens,
        "tokenizer.ggml.merges": [f"{word[:2]} {word[2:]}" for word in words],
        "tokenizer.chat_template": "{{ message }}" * 500,
    }
