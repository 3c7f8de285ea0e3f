"""Train the update that makes a smaller tile give the full encoder's tokens: `--effort quick`.

Usage: python -m scripts.distil_encoder COCO_FOLDER OUT [--more FOLDER...] [--sides 256 320]
                                        [--seconds 600]
       python -m scripts.distil_encoder COCO_FOLDER OUT --report

It needs a GPU with 16 GB. Each side's encoder learns to match the full one's image tokens, and then
also what the decoder predicts from them, with the adapter and without. OUT gets each side's update,
and captions.json, with every encoder's greedy captions of photos that were held out, which
`--report` scores. Copy an update to models/engine/data/quick_encoder.safetensors, and then run
`scripts.calibrate_encoder --quick`.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from tellwise.datasets import read_captions, read_instances
from tellwise.metrics import object_scores, overlap_scores, paired_difference
from tellwise.models.engine import prompt
from tellwise.models.engine.adapter import SHIPPED, Adapter
from tellwise.models.engine.backend import HIDDEN
from tellwise.models.engine.base import BaseModel, default_base
from tellwise.models.engine.context import Context, Passage, pack, sentence_passage, together
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.quick import QuickModel, SmallerTile, save_update
from tellwise.models.engine.torch_backend.decoder import Decoder
from tellwise.models.engine.torch_backend.encoder import Encoder
from tellwise.models.engine.torch_backend.layers import Frozen
from tellwise.models.engine.torch_backend.runtime import fastest_type

RANK, CONNECTOR_RANK = 40, 64
RATE, SHIFT_RATE = 7e-4, 3e-4
TOKENS_ONLY = 0.3  # of the time: these steps skip the decoder, and are three times as fast
WEIGHT_OF_PREDICTIONS = 4.0
LONGEST_CAPTION = 24
SECONDS_TO_CAPTION = 25
HELD_OUT = 0.08  # of the training photos, besides those of val
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")


class Student(nn.Module):
    def __init__(self, base, side, dtype):
        super().__init__()
        self.side = side
        self.encoder = Encoder(SmallerTile(base, side), dtype)
        update = {"positions.shift": torch.zeros_like(self.encoder.positions)}
        self.projections = {n: it for n, it in self.encoder.named_modules() if type(it) is Frozen}
        del self.projections["patches"]
        for name, projection in self.projections.items():
            outputs, inputs = projection.weight.shape
            rank = CONNECTOR_RANK if name == "connector" else RANK
            update[f"{name}.a"] = torch.randn(rank, inputs) * inputs**-0.5
            update[f"{name}.b"] = torch.zeros(rank, outputs)
            if projection.bias is not None:
                update[f"{name}.shift"] = torch.zeros(outputs)
        self.names, self.values = list(update), nn.ParameterList(update.values())

    @property
    def update(self):
        return dict(zip(self.names, self.values, strict=True))

    def forward(self, tiles):
        update = self.update
        merged = {"positions": self.encoder.positions + update["positions.shift"]}
        for name, own in self.projections.items():
            change = update[f"{name}.b"].T @ update[f"{name}.a"]
            merged[f"{name}.weight"] = (own.weight + change).to(own.weight.dtype)
            if own.bias is not None:
                merged[f"{name}.bias"] = (own.bias + update[f"{name}.shift"]).to(own.bias.dtype)
        small = functional.interpolate(tiles, self.side, mode="bicubic", antialias=True)
        return torch.func.functional_call(self.encoder, merged, as_pixels(small))[0].float()

    def optimiser(self):
        shifts = [it for name, it in self.update.items() if name.endswith("shift")]
        factors = [it for name, it in self.update.items() if not name.endswith("shift")]
        groups = [{"params": factors, "peak": RATE}, {"params": shifts, "peak": SHIFT_RATE}]
        return torch.optim.AdamW(groups, betas=(0.9, 0.97), weight_decay=0.0)


class Teacher:
    """The frozen decoder, reading or writing after any encoder's tokens."""

    def __init__(self, base, adapter, device):
        self.base, self.device = base, device
        self.decoder = Decoder(base, adapter, Frozen, fastest_type(device))
        self.decoder.requires_grad_(False).to(device)
        self.start, count = prompt.image_start(base), base.encoder.tokens_per_side**2
        blank = np.zeros((count, base.decoder.width), np.float32)
        prefix = prompt.prefix_tokens(base, blank)
        self.prefix, self.length = self.decoder.tensors(prefix), prefix.positions.shape[1]

    def read_images(self, image_tokens):
        text, *rest = (each.expand(len(image_tokens), *each.shape[1:]) for each in self.prefix)
        end = self.start + image_tokens.shape[1]
        return torch.cat([text[:, : self.start], image_tokens, text[:, end:]], 1), *rest

    def lay_out(self, captions):
        """For each photo, one caption through the adapter, and one past it."""
        context = Context(None, np.zeros(self.length, np.float32))
        groups = []
        for own in captions:
            steering = Controls(None, random.choice([None, None, 3, 5]))
            passages: list[Passage] = [
                sentence_passage(self.base, context, random.choice(own), each)[0]
                for each in (steering, None)
            ]
            groups.append(pack(passages, self.length)[0])
        return self.decoder.tensors(together(groups))

    def predictions(self, image_tokens, laid_out):
        """Log-probabilities after each of the captions' tokens."""
        *prefix, causal = self.read_images(image_tokens)
        *text, bias = laid_out
        whole = [torch.cat(parts, 1) for parts in zip(prefix, text, strict=True)]
        causal = functional.pad(causal, (0, bias.shape[1]), value=HIDDEN)
        states, _ = self.decoder.run(*whole, torch.cat([causal, bias], 1), None)
        is_text = bias[:, :, 0] == 0
        # In float32, as float16's gradients would vanish.
        readout = self.decoder.readout.weight.float()
        return functional.linear(states[:, self.length :][is_text], readout).log_softmax(1)

    @torch.no_grad()
    def greedy(self, image_tokens):
        base, count = self.base, len(image_tokens)
        _, memory = self.decoder.run(*self.read_images(image_tokens), None, is_adapted=False)
        features = torch.tensor(Controls().features(0), device=self.device).expand(count, 1, -1)
        written, (stop,) = np.full((count, 1), base.tokens(prompt.OPENER)[0]), base.tokens(".")
        while written.shape[1] <= LONGEST_CAPTION and not (written == stop).any(1).all():
            last = torch.tensor(base.embed(written[:, -1:]), device=self.device)
            positions = torch.full((count, 1), memory.shape[4], device=self.device)
            bias = last.new_zeros(count, 1, memory.shape[4] + 1)
            states, new = self.decoder.run(last, positions, features, bias, memory)
            memory = torch.cat([memory, new], 4)
            written = np.hstack([written, self.decoder.readout(states).argmax(2).cpu().numpy()])
        texts = base.tokenizer.decode_batch(written[:, 1:].tolist())
        return [text.strip().partition(".")[0] + "." for text in texts]


def as_pixels(tiles):
    return tiles.clamp(0, 255).round().permute(0, 2, 3, 1)


def varied(pixels):
    """Random crops, half of them mirrored, as [images, 3, side, side]."""
    tiles = pixels.permute(0, 3, 1, 2).float()
    scale = (torch.rand(len(tiles), 2) * 0.5 + 0.65).clamp_max(1)
    shift = (torch.rand(len(tiles), 2) * 2 - 1) * (1 - scale)
    scale[:, 0] *= torch.randint(2, (len(tiles),)) * 2 - 1
    moves = torch.cat([torch.diag_embed(scale), shift[..., None]], 2).to(tiles.device)
    grid = functional.affine_grid(moves, list(tiles.shape), align_corners=False)
    return functional.grid_sample(tiles, grid, "bicubic", "border", False).clamp(0, 255)


def tiles_of(model, paths):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda path: model.pixels(Image.open(path).convert("RGB")), paths))


def captions_of(teacher, encoder, tiles):
    def tokens(some):
        return encoder(torch.from_numpy(np.stack(some)).to(teacher.device))[0].float()

    encoded = torch.cat([tokens(tiles[at : at + 64]) for at in range(0, len(tiles), 64)])
    return [text for some in encoded.split(256) for text in teacher.greedy(some)]


def train(students, full, teacher, tiles, captions, batch, ends_at, save):
    optimisers = [student.optimiser() for student in students]
    started, step, order, seen = time.time(), 0, [], defaultdict(list)

    def note_progress():
        if not seen:
            return
        means = (f"{name} {torch.stack(own).mean():.4f}" for name, own in seen.items())
        print(f"step {step}, {progress:.0%}: {', '.join(means)}", flush=True)
        seen.clear()
        save()

    while (progress := (time.time() - started) / (ends_at - started)) < 1:
        step += 1
        if len(order) < batch:
            order += random.sample(range(len(tiles)), len(tiles))
        chosen, order = order[:batch], order[batch:]
        pixels = varied(torch.from_numpy(np.stack([tiles[at] for at in chosen])).to(teacher.device))
        wanted = full(as_pixels(pixels))[0].float()
        if predicts := progress > TOKENS_ONLY:
            laid_out = teacher.lay_out([captions[at] for at in chosen])
            predicted = teacher.predictions(wanted, laid_out)
        for student, optimiser in zip(students, optimisers, strict=True):
            tokens = student(pixels)
            loss = (tokens - wanted).square().mean() / wanted.var((0, 1)).mean()
            seen[f"{student.side} tokens"].append(loss.detach())
            if predicts:
                own = teacher.predictions(tokens, laid_out)
                kl = functional.kl_div(own, predicted, reduction="batchmean", log_target=True)
                seen[f"{student.side} KL"].append(kl.detach())
                loss = loss + WEIGHT_OF_PREDICTIONS * kl
            loss.backward()
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(step / 60, 1, 1.5 * (1 - progress))
            if nn.utils.clip_grad_norm_(student.values, 1.0).isfinite():
                optimiser.step()
            optimiser.zero_grad()
        if step in (1, 10, 30) or step % 100 == 0:
            note_progress()
    note_progress()


def splits(coco, limit):
    """The photos to learn from, and those held out."""
    train, val = (
        read_captions(coco / f"captions_{split}.json", coco / split)[:limit]
        for split in ("train", "val")
    )
    kept = round(len(train) * (1 - HELD_OUT))
    return train[:kept], [*train[kept:], *val]


def report(written, photos, coco):
    known = read_instances(coco / "instances_train.json")
    known |= read_instances(coco / "instances_val.json")
    labels = [known[photo.id] for photo in photos]
    references = [[each.text for each in photo.captions] for photo in photos]
    ciders = {
        name: overlap_scores(captions, references, meteor=False)["cider_d"]
        for name, captions in written.items()
    }
    for name, cider in ciders.items():
        gap = paired_difference(cider, ciders["full"])
        chair = object_scores(written[name], references, labels)["chair_i"]
        print(
            f"{name}: CIDEr-D {cider.value:.3f}, {gap.value:+.3f} [{gap.low:.3f}, {gap.high:.3f}];"
            f" CHAIRi {chair.value:.1%}; {len(photos)} photos"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--more", type=Path, nargs="*", default=[], help="uncaptioned pictures")
    parser.add_argument("--sides", type=int, nargs="+", default=[256, 320])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--limit", type=int, help="of each kind of picture, for a trial")
    parser.add_argument("--adapter", type=Path, default=SHIPPED, help="its folder")
    parser.add_argument("--report", action="store_true", help="only score an earlier run")
    parser.add_argument("--device", type=torch.device, default="cuda")
    options = parser.parse_args()
    coco, device, limit = options.coco, options.device, options.limit
    ends_at = time.time() + options.seconds - SECONDS_TO_CAPTION
    (photos, held_out), results = splits(coco, limit), options.out / "captions.json"
    if options.report:
        report(json.loads(results.read_bytes()), held_out, coco)
        return
    options.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    random.seed(0)
    torch.set_float32_matmul_precision("high")

    base, dtype = default_base(), fastest_type(device)
    teacher = Teacher(base, Adapter.load(options.adapter, base), device)
    full = Encoder(base, dtype).to(device)
    tiles = tiles_of(base, [photo.path for photo in photos])
    captions = [[each.text[:120] for each in photo.captions] for photo in photos]
    pictures = (it for folder in options.more for it in sorted(folder.rglob("*")))
    if more := tiles_of(base, [it for it in pictures if it.suffix in SUFFIXES][:limit]):
        tiles += more
        captions += [[text] for text in captions_of(teacher, full, more)]
    students = [Student(base, side, dtype).to(device) for side in options.sides]
    files = {side: options.out / f"quick-{side}.safetensors" for side in options.sides}

    def save():
        for each in students:
            update = {name: it.detach().cpu().numpy() for name, it in each.update.items()}
            save_update(update, base, each.side, files[each.side])

    print(f"{len(tiles)} pictures, {ends_at - time.time():.0f} s to train", flush=True)
    train(students, full, teacher, tiles, captions, options.batch, ends_at, save)

    models: dict[str, BaseModel] = {"full": base}
    models |= {str(side): QuickModel(base, file) for side, file in files.items()}
    paths, written = [photo.path for photo in held_out], {}
    for name, model in models.items():
        written[name] = captions_of(
            teacher, Encoder(model, dtype).to(device), tiles_of(model, paths)
        )
        results.write_text(json.dumps(written), "utf-8")


if __name__ == "__main__":
    main()
