"""Train the update that makes a smaller tile give the full encoder's tokens: `--effort quick`.

Usage: python -m scripts.distil_encoder COCO_FOLDER OUT.safetensors PICTURE... [--side 256]
                                        [--epochs 4]

It wants a CPU with bf16. A token's error counts most in the directions that change what the decoder
predicts of COCO's captions. Copy OUT to models/engine/data/quick_encoder.safetensors, and then run
`scripts.calibrate_encoder --quick`.
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tellwise.datasets import read_captions
from tellwise.images import load_image
from tellwise.models.engine import prompt
from tellwise.models.engine.adapter import SHIPPED, Adapter
from tellwise.models.engine.backend import HIDDEN
from tellwise.models.engine.base import default_base
from tellwise.models.engine.context import Context, pack, sentence_passage
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.feature_cache import FeatureCache
from tellwise.models.engine.quick import SmallerTile, save_update
from tellwise.models.engine.runtimes import open_encoder
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tellwise.models.engine.torch_backend.layers import Frozen

RANK, CONNECTOR_RANK = 40, 64
RATE, SHIFT_RATE = 5e-4, 2e-4
BATCH, WARM_UP, SAVED_EVERY = 6, 10, 50
PHOTOS_FOR_SENSITIVITY = 64


class Updated(nn.Module):
    """A frozen projection, with a low-rank change and a shift that train."""

    def __init__(self, frozen, rank):
        super().__init__()
        outputs, inputs = frozen.weight.shape
        self.weight, self.bias = frozen.weight.T.contiguous(), frozen.bias
        self.a = nn.Parameter(torch.randn(rank, inputs) * inputs**-0.5)
        self.b = nn.Parameter(torch.zeros(rank, outputs))
        self.shift = None if frozen.bias is None else nn.Parameter(torch.zeros(outputs))

    def forward(self, inputs):
        dtype = self.weight.dtype
        rows = inputs.to(dtype).flatten(0, 1)
        bias = None if self.shift is None else (self.bias + self.shift).to(dtype)
        own = functional.linear(rows, self.weight.T, bias)
        narrow = functional.linear(rows, self.a.to(dtype))
        return own.addmm_(narrow, self.b.to(dtype)).unflatten(0, inputs.shape[:2])


class Student(nn.Module):
    def __init__(self, tile, dtype):
        super().__init__()
        self.encoder = encoder = Encoder(tile, dtype)
        for name, module in list(encoder.named_modules()):
            if type(module) is Frozen and name != "patches":
                rank = CONNECTOR_RANK if name == "connector" else RANK
                encoder.set_submodule(name, Updated(module, rank))
        self.positions, self.shift = encoder.positions, nn.Parameter(0 * encoder.positions)

    @property
    def update(self):
        trained = {name: it for name, it in self.encoder.named_parameters() if it.requires_grad}
        return trained | {"positions.shift": self.shift}

    def forward(self, pixels):
        self.encoder.positions = self.positions + self.shift
        return self.encoder(pixels)[0].float()


def sensitivity(base, cache, photos):
    """The Fisher information of the decoder's predictions in an image token, averaged over all."""
    decoder = Decoder(base, Adapter.load(SHIPPED, base), Frozen, torch.bfloat16)
    decoder.requires_grad_(False).readout.to(torch.bfloat16)
    start, slopes = prompt.image_start(base), []
    for photo in photos:
        tokens = cache[photo.path].tokens
        prefix = prompt.prefix_tokens(base, tokens)
        length = prefix.positions.shape[1]
        context = Context(None, np.zeros(length, np.float32))
        passage, _ = sentence_passage(base, context, photo.captions[0].text, Controls())
        *before, causal = decoder.tensors(prefix)
        *text, bias = decoder.tensors(pack([passage], length)[0])
        embeddings, *rest = (torch.cat(parts, 1) for parts in zip(before, text, strict=True))
        bias = torch.cat([functional.pad(causal, (0, bias.shape[1]), value=HIDDEN), bias], 1)
        states, _ = decoder.run(embeddings.requires_grad_(), *rest, bias, None)
        predicted = decoder.readout(states[0, length:]).float().log_softmax(1)
        predicted.gather(1, torch.multinomial(predicted.exp(), 1)).sum().backward()
        slopes.append(embeddings.grad[0, start : start + len(tokens)])
    # Or a few tokens would outweigh all the others.
    directions = functional.normalize(torch.cat(slopes), dim=1)
    return directions.T @ directions * directions.shape[1] / len(directions)


def losses(student, pixels, wanted, metric, epochs):
    """Train, and yield each step's error, as a share of the tokens' variance."""
    groups = [
        {"params": [it for name, it in student.update.items() if (".shift" in name) == is_shift]}
        | {"lr": SHIFT_RATE if is_shift else RATE}
        for is_shift in (False, True)
    ]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.97), fused=True)
    batches = torch.cat([torch.randperm(len(pixels)) for _ in range(epochs)]).split(BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP, 1 - step / len(batches))
    )
    variance = wanted.var((0, 1)).mean()
    for batch in batches:
        error = student(pixels[batch]) - wanted[batch]
        loss = (error @ metric * error).mean() / variance
        loss.backward()
        nn.utils.clip_grad_norm_(student.update.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        yield loss.item()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("pictures", type=Path, nargs="+")
    parser.add_argument("--side", type=int, default=256)
    parser.add_argument("--epochs", type=int, default=4)
    options = parser.parse_args()
    torch.manual_seed(0)
    base, coco, paths = default_base(), options.coco, options.pictures
    tile, cache = (
        SmallerTile(base, options.side),
        FeatureCache(base, "cpu", open_encoder(base, "cpu")),
    )
    cache.fill(paths)
    wanted = torch.tensor(np.stack([cache[it].tokens for it in paths]))
    side = base.encoder.image_size
    pixels = torch.tensor(np.stack([tile.pixels(load_image(it, min_side=side)) for it in paths]))
    photos = read_captions(coco / "captions_train.json", coco / "train")
    metric = sensitivity(base, cache, photos[:: len(photos) // PHOTOS_FOR_SENSITIVITY])
    student = Student(tile, torch.bfloat16)
    steps = losses(student, pixels, wanted, metric, options.epochs)
    while latest := list(islice(steps, SAVED_EVERY)):
        print(f"error {np.mean(latest):.4f}", flush=True)
        update = {name: it.detach().numpy() for name, it in student.update.items()}
        save_update(update, base, options.side, options.out)


if __name__ == "__main__":
    main()
