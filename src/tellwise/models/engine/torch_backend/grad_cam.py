"""Grad-CAM (Selvaraju et al. 2017) on the image's tokens, for words of a caption."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from tellwise.arrays import Floats
from tellwise.models.engine import prompt
from tellwise.models.engine.adapter import Adapter, Layout
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.context import Passage, pack
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.layers import Frozen, FrozenInt8
from tellwise.models.torch_devices import torch_device


class GradCam:
    def __init__(self, base: BaseModel, device: str) -> None:
        self._base = base
        place = torch_device(device)
        frozen = FrozenInt8 if device == "cpu" and FrozenInt8.is_supported() else Frozen
        no_adapter = Adapter.untrained(base.decoder, Layout(base.decoder.layers, rank=1))
        self._decoder = Decoder(base, no_adapter, frozen).to(place)

    def __call__(
        self, image_tokens: Floats, text: list[int], spans: Sequence[tuple[int, int]]
    ) -> list[Floats]:
        """A map, [rows, columns], for the log-probability of each span of the text's tokens."""
        base, decoder = self._base, self._decoder
        (prefix,) = prompt.prefix_tokens(base, image_tokens).embeddings
        whole = np.concatenate([prefix, base.embed(text)])
        tokens, _ = pack([Passage(whole, np.zeros(0, np.float32))], remembered=0)
        inputs = torch.tensor(whole[None], device=decoder.gains.device, requires_grad=True)
        states, _ = decoder(replace(tokens, embeddings=inputs), None)  # type: ignore[arg-type]
        logprobs = decoder.readout(states[0, len(prefix) :]).log_softmax(-1)
        maps = []
        for start, end in spans:
            chance = logprobs[range(start - 1, end - 1), text[start:end]].sum()
            (gradient,) = torch.autograd.grad(chance, inputs, retain_graph=True)
            on_image = gradient[0, prompt.image_start(base) :][: len(image_tokens)]
            heat = np.maximum(image_tokens @ on_image.mean(0).cpu().numpy(), 0)
            maps.append(heat.reshape(base.encoder.tokens_per_side, -1))
        return maps
