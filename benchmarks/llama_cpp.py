"""The base model under llama.cpp's server, as a peer: the same checkpoint, written as GGUF."""

import atexit
import base64
import io
import json
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import gguf
from PIL import Image
from safetensors import safe_open

from tellwise.models.engine.base import SMOLVLM, BaseModel, default_base
from tellwise.models.engine.prompt import QUESTION
from tellwise.storage import cache_folder, replacing

_TEMPLATE = (
    "<|im_start|>{% for message in messages %}{{ message['role'] | capitalize }}:"
    "{{ '' if loop.first else ' ' }}{{ message['content'] }}<end_of_utterance>\n"
    "{% endfor %}Assistant:"
)
_SECONDS_TO_START = 120


def serve(server: Path, *options: str) -> int:
    """Starts `server` on loopback for the life of this process, and gives its port."""
    base, folder = default_base(), cache_folder() / "gguf"
    text, vision = folder / "text.gguf", folder / "vision.gguf"
    for path, describe in ((text, _describe_text), (vision, _describe_vision)):
        if not path.exists():
            with replacing(path) as draft:
                _write(base, draft, describe, is_vision=path == vision)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    files = ["-m", text, "--mmproj", vision, "--port", str(port), "--offline"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([server, *files, *options], **quiet)
    atexit.register(lambda: (process.terminate(), process.wait()))
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            if _ask(port, "/health").get("status") == "ok":
                return port
        time.sleep(0.1)
    raise SystemExit(f"{server} did not start")


def llama_cpp(server: Path) -> Callable[[Sequence[Path]], list[str]]:
    base, port = default_base(), serve(server, "-c", "1024", "-np", "1", "--cache-ram", "0")

    def caption(path: Path) -> str:
        tile, side = io.BytesIO(), base.encoder.image_size
        Image.open(path).convert("RGB").resize((side, side)).save(tile, "BMP")
        url = f"data:image/bmp;base64,{base64.b64encode(tile.getvalue()).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": QUESTION},
        ]
        greedy = {"temperature": 0, "max_tokens": 40, "stop": ["."], "cache_prompt": False}
        body = {"messages": [{"role": "user", "content": content}], **greedy}
        answer = _ask(port, "/v1/chat/completions", body)
        if answer["usage"]["prompt_tokens"] > 2 * base.encoder.tokens_per_side**2:
            raise SystemExit("this build of llama.cpp encodes more than one tile")
        return answer["choices"][0]["message"]["content"]

    return lambda paths: [caption(path) for path in paths]


def _ask(port: int, route: str, body: object = None) -> dict:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST" if body else "GET", route, body and json.dumps(body))
        return json.load(connection.getresponse())


def _write(base: BaseModel, path: Path, describe: Callable, *, is_vision: bool) -> None:
    """Matrices in Q8_0, llama.cpp's usual form for this model."""
    writer = gguf.GGUFWriter(path, "clip" if is_vision else "llama")
    describe(writer, base)
    kind = gguf.MODEL_ARCH.MMPROJ if is_vision else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(kind, max(base.encoder.layers, base.decoder.layers))
    with safe_open(SMOLVLM.folder() / "model.safetensors", "np") as file:
        stored = file.keys()
    for name in stored:
        if ("vision_model" in name or "connector" in name) != is_vision:
            continue
        weight = base.weight(name)
        if not is_vision and name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring channels, where the checkpoint rotates halves.
            halves = weight.reshape(-1, 2, base.decoder.head_width // 2, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        own = names.get_name(name.replace("text_model.", ""), (".weight", ".bias"))
        if weight.ndim == 2 and "position" not in name:
            bytes_ = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(own, gguf.quants.quantize(weight, bytes_), raw_dtype=bytes_)
        else:
            writer.add_tensor(own, weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _settings(name: str) -> dict:
    return json.loads((SMOLVLM.folder() / name).read_text("utf-8"))


def _describe_text(writer: gguf.GGUFWriter, base: BaseModel) -> None:
    shape, config = base.decoder, _settings("config.json")["text_config"]
    writer.add_block_count(shape.layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.key_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(shape.epsilon)
    tokens = [base.tokenizer.id_to_token(it) for it in range(config["vocab_size"])]
    special, kinds = base.tokenizer.get_added_tokens_decoder(), gguf.TokenType
    merges = json.loads(base.tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kinds.CONTROL if it in special else kinds.NORMAL for it in range(len(tokens))]
    )
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokens.index("<|im_start|>"))
    writer.add_eos_token_id(tokens.index("<end_of_utterance>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(_TEMPLATE)


def _describe_vision(writer: gguf.GGUFWriter, base: BaseModel) -> None:
    shape = base.encoder
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_image_size(shape.image_size)
    writer.add_vision_patch_size(shape.patch_size)
    writer.add_vision_embedding_length(shape.width)
    writer.add_vision_feed_forward_length(4 * shape.width)
    writer.add_vision_projection_dim(base.decoder.width)
    writer.add_vision_block_count(shape.layers)
    writer.add_vision_head_count(shape.heads)
    writer.add_vision_attention_layernorm_eps(shape.epsilon)
    writer.add_vision_projector_scale_factor(shape.shuffle)
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
