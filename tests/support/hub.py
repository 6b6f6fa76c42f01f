"""A model hub on loopback, and a tiny Llama-shaped model with random weights for it to serve."""

import hashlib
import json

import numpy as np
from aiohttp import web

from support.loopback import Loopback

WIDTH, HEADS = 64, 2
_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m['role'] }}\n{{ m['content'] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


class Hub(Loopback):
    def __init__(self):
        self.files, self.refused, self.broken, self.downloads = {}, set(), set(), []
        app = web.Application()
        app.router.add_get("/{owner}/{name}/resolve/main/{file:.+}", self._file)
        super().__init__(app)

    async def _file(self, request):
        repository = "{owner}/{name}".format(**request.match_info)
        path = f"{repository}/{request.match_info['file']}"
        if repository in self.refused:
            return web.Response(status=403)
        if path not in self.files:
            return web.Response(status=404, headers={"X-Error-Code": "EntryNotFound"})
        body = self.files[path]
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"', "X-Repo-Commit": "0" * 40}
        if request.method == "GET":
            self.downloads.append(path)
            body = body[: len(body) // 2] if path in self.broken else body
        return web.Response(body=body, headers=headers)


def _byte_tokens():
    """GPT-2's printable stand-in for each byte."""
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    return [*map(chr, shown), *(chr(256 + place) for place in range(256 - len(shown)))]


_SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
_TOKENS = [*_SPECIAL, *_byte_tokens(), "th"]


def tiny_weights():
    """Values that bfloat16 holds exactly."""
    square = ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj"]
    square += ["mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"]
    shapes = {"embed_tokens": (len(_TOKENS), WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}": (WIDTH, WIDTH) for name in square}
    shapes |= {f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    chance = np.random.default_rng(0)
    return {
        f"model.{name}.weight": chance.integers(-64, 64, shape).astype("<f4") / 256 for name, shape in shapes.items()
    }


def tiny_model_files():
    header, data = {}, b""
    for name, weights in tiny_weights().items():
        stored = (weights.view("<u4") >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": weights.shape, "data_offsets": [len(data), len(data) + len(stored)]}
        data += stored
    index = json.dumps(header).encode()
    config = {"max_position_embeddings": 8192, "hidden_size": WIDTH, "intermediate_size": WIDTH, "rope_theta": 1e4}
    config |= {"num_hidden_layers": 1, "num_attention_heads": HEADS, "num_key_value_heads": HEADS}
    config |= {"rms_norm_eps": 1e-5, "bos_token_id": 1, "eos_token_id": 2}
    tokenizer = {
        "model": {"vocab": {token: place for place, token in enumerate(_TOKENS)}, "merges": ["t h"]},
        "added_tokens": [{"content": token, "special": True} for token in _SPECIAL],
    }
    texts = {"config.json": config, "tokenizer.json": tokenizer, "tokenizer_config.json": {"chat_template": _TEMPLATE}}
    files = {name: json.dumps(value).encode() for name, value in texts.items()}
    return files | {"model.safetensors": len(index).to_bytes(8, "little") + index + data}
