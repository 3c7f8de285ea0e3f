"""SigLIP as its model card runs it: under plain transformers."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import PreTrainedTokenizerFast, SiglipImageProcessor, SiglipModel

from tellwise.arrays import Floats
from tellwise.vision.match import SIGLIP

BATCH = 16


class PlainSiglip:
    def __init__(self, dtype: str = "float32") -> None:
        self._dtype = getattr(torch, dtype)

    @cached_property
    def _model(self) -> Any:
        return SiglipModel.from_pretrained(SIGLIP.folder(), dtype=self._dtype).eval()

    @cached_property
    def _tokenizer(self) -> Any:
        file = str(SIGLIP.folder() / "tokenizer.json")
        return PreTrainedTokenizerFast(tokenizer_file=file, pad_token="</s>")

    @torch.inference_mode()
    def images(self, paths: Sequence[Path]) -> Floats:
        pictures = [Image.open(path).convert("RGB") for path in paths]
        pixels = SiglipImageProcessor()(pictures, return_tensors="pt")["pixel_values"].to(
            self._dtype
        )
        return _unit(self._model.vision_model(pixel_values=pixels).pooler_output)

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Floats:
        tokens = self._tokenizer(
            list(texts), padding="max_length", truncation=True, max_length=64, return_tensors="pt"
        )
        return _unit(self._model.text_model(input_ids=tokens["input_ids"]).pooler_output)


def _unit(rows: torch.Tensor) -> Floats:
    return np.asarray(torch.nn.functional.normalize(rows.float()).numpy(), np.float32)
