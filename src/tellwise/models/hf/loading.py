"""Fetches and loads a model and its processor. No code or pickle of theirs is ever run."""

import logging
import re
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers

from tellwise.errors import ModelError
from tellwise.hub import why_not_downloaded
from tellwise.models.torch_devices import has_bf16, torch_device

_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_NOT_FILES = ["*/*", "consolidated*"]  # other runtimes' copies of the weights
_SAFELY = {"trust_remote_code": False, "local_files_only": True}

_log = logging.getLogger(__name__)


def load(source: str, device: str) -> tuple[Any, Any]:
    """The network, on its device, and the processor."""
    place, folder = torch_device(device), _folder(source)
    if not any(folder.glob("*.safetensors")):
        raise ModelError(f"{source}: no weights in safetensors here, and pickles are not loaded")
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    loader: Any = transformers.AutoModelForImageTextToText  # Its types leave the report out.
    try:
        network, report = loader.from_pretrained(
            folder, dtype=_dtype(place), use_safetensors=True, output_loading_info=True, **_SAFELY
        )
        processor = _processor_class(network.config).from_pretrained(folder, **_SAFELY)
        network.to(place)
    except Exception as error:  # transformers raises nearly every type
        raise ModelError(f"{source}: {_cause(error)}") from error
    if missing := report["missing_keys"]:  # which would be left random
        raise ModelError(f"{source}: {len(missing)} weights are missing, such as {min(missing)}")
    if network.config.is_encoder_decoder or not getattr(processor, "chat_template", None):
        raise ModelError(f"{source}: it has no chat template, so it cannot be instructed")
    _log.info("Using %s with transformers on %s, in %s", source, place, network.dtype)
    return network.eval(), processor


def _processor_class(config: Any) -> Any:
    """Without the part for videos, which alone would need torchvision."""
    kind: Any = transformers.PROCESSOR_MAPPING[type(config)]
    parts = [part for part in kind.get_attributes() if part != "video_processor"]
    if parts == kind.get_attributes():
        return transformers.AutoProcessor
    return type(kind.__name__, (kind,), {"get_attributes": classmethod(lambda _: parts)})


def _folder(source: str) -> Path:
    """The network is touched only if the cache lacks the weights."""
    if Path(source).is_dir():
        return Path(source)
    if not _NAME.fullmatch(source):
        raise ModelError(f"{source}: no such folder, and not a name like Qwen/Qwen3-VL-2B-Instruct")
    cached = huggingface_hub.try_to_load_from_cache(source, "config.json")
    if isinstance(cached, str) and _is_whole(Path(cached).parent):
        return Path(cached).parent
    _log.info("Downloading %s, once", source)
    try:
        fetched = huggingface_hub.snapshot_download(
            source, allow_patterns=_FILES, ignore_patterns=_NOT_FILES
        )
    except huggingface_hub.errors.RepositoryNotFoundError as error:  # gated ones too
        advice = "check the name; a gated model needs its terms accepted, and HF_TOKEN"
        raise ModelError(f"cannot download {source}: {advice}") from error
    except Exception as error:  # the client raises its transport's errors as well
        raise ModelError(f"cannot download {source}: {why_not_downloaded(error)}") from error
    return Path(fetched)


def _is_whole(folder: Path) -> bool:
    """A download may have been cut short, and the default engine fetches no processor."""
    shards = [path.name for path in folder.glob("model*.safetensors")]
    counts = {int(count) for name in shards for count in re.findall(r"-of-(\d+)", name)}
    has_processor = any(folder.glob("*processor_config.json"))
    return has_processor and len(shards) >= max(counts, default=1)


def _dtype(device: torch.device) -> torch.dtype:
    if has_bf16(device) or device.type == "mps":
        return torch.bfloat16
    return torch.float32 if device.type == "cpu" else torch.float16


def _cause(error: Exception) -> str:
    text = " ".join(str(error).split())
    if "trust_remote_code" in text:
        return "it needs code of its own, which Tellwise never runs"
    if isinstance(error, torch.OutOfMemoryError):
        return "it does not fit in the GPU's memory; use a smaller model, or --device cpu"
    if "AutoModelForImageTextToText" in text:
        return "it is not a model that takes images and writes text"
    if "torchvision" in text.lower():
        return "its processor needs torchvision: pip install torchvision"
    return text[:300] or type(error).__name__
