"""Llama-shaped safetensors to a Q4_0 GGUF file, with NumPy alone."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], template: str) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control = {added["content"] for added in tokenizer["added_tokens"] if added["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


def _interleaved(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Each head's rotary pairs are stored as two halves; llama.cpp wants them side by side."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def convert(files: Mapping[str, Path], target: Path, report: Callable[[int, int], None]) -> None:
    config, tokenizer, tokenizer_config = (json.loads(files[name].read_bytes()) for name in SOURCE_FILES[:3])
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config)
    _add_tokenizer(writer, tokenizer, tokenizer_config["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}
    size = files["model.safetensors"].stat().st_size

    with files["model.safetensors"].open("rb") as source:
        header = json.loads(source.read(int.from_bytes(source.read(8), "little")))
        header.pop("__metadata__", None)
        start = source.tell()
        for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
            first, last = entry["data_offsets"]
            source.seek(start + first)
            # bfloat16 is the upper half of a float32.
            widened = np.frombuffer(source.read(last - first), "<u2").astype(np.uint32) << 16
            weights = widened.view(np.float32).reshape(entry["shape"])
            if projection := re.search(r"\.([qk])_proj\.", name):
                weights = _interleaved(weights, heads[projection[1]])
            kinds = gguf.GGMLQuantizationType
            kind = kinds.F32 if weights.ndim == 1 else kinds.Q8_0 if "embed" in name else kinds.Q4_0
            stored = names.get_name(name, try_suffixes=(".weight",)) or name
            writer.add_tensor(stored, gguf.quantize(weights, kind), raw_dtype=kind)
            report(start + last, size)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
