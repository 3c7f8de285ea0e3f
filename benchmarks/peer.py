"""The peer in the speed benchmarks: transformers on the same weights, set up to be fast.

It sees one tile, takes batches, prepares the next batch while the model works, and decodes greedily
up to its first full stop.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from tellwise.models.engine.base import SMOLVLM
from tellwise.models.engine.prompt import QUESTION

_PROCESSOR = ("preprocessor_config", "processor_config", "tokenizer_config", "chat_template")
_MOST_TOKENS = 40


class Transformers:
    def __init__(self, device: str, dtype: torch.dtype) -> None:
        files = (*SMOLVLM.files, *(f"{name}.json" for name in _PROCESSOR))
        folder = replace(SMOLVLM, files=files).folder()
        self.model = AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype).to(device)
        self.model.generation_config.update(max_length=None, use_cache=True)
        self.side = self.model.config.vision_config.image_size
        self.processor = AutoProcessor.from_pretrained(
            folder, do_image_splitting=False, size={"longest_edge": self.side}
        )
        content = [{"type": "image"}, {"type": "text", "text": QUESTION}]
        self.prompt = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        self.stops = self.processor.tokenizer.convert_tokens_to_ids([".", "<end_of_utterance>"])

    def __call__(self, paths: Sequence[Path], batch: int = 8) -> list[str]:
        batches = [paths[start : start + batch] for start in range(0, len(paths), batch)]
        captions = []
        with ThreadPoolExecutor() as decoders, ThreadPoolExecutor(1) as ahead:

            def prepare(some):
                images = [[image] for image in decoders.map(self._tile, some)]
                return self.processor(
                    text=[self.prompt] * len(some), images=images, return_tensors="pt"
                )

            coming = ahead.submit(prepare, batches[0])
            for following in [*batches[1:], None]:
                inputs = coming.result()
                coming = following and ahead.submit(prepare, following)
                captions += self._write(inputs)
        return captions

    def _tile(self, path: Path) -> Image.Image:
        """Resized here, on many threads, so that the processor need not do it on one."""
        return Image.open(path).convert("RGB").resize((self.side,) * 2, Image.Resampling.LANCZOS)

    @torch.inference_mode()
    def _write(self, inputs) -> list[str]:
        inputs = inputs.to(self.model.device).to(self.model.dtype)
        tokens = self.model.generate(
            **inputs,
            do_sample=False,
            max_new_tokens=_MOST_TOKENS,
            eos_token_id=self.stops,
            pad_token_id=self.stops[1],
        )
        written = tokens[:, inputs.input_ids.shape[1] :]
        return self.processor.batch_decode(written, skip_special_tokens=True)


def faster_cpu_type() -> torch.dtype:
    """By a trial of one of the encoder's products."""
    from timeit import repeat

    def seconds(dtype: torch.dtype) -> float:
        rows, weight = torch.ones(256, 768, dtype=dtype), torch.ones(768, 768, dtype=dtype)
        return min(repeat(lambda: rows @ weight, number=1, repeat=3))

    return min((torch.float32, torch.bfloat16), key=seconds)
