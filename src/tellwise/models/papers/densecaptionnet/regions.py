"""The region proposal network, the recognition network, and the LSTMs that describe a region."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tellwise.models.papers.backbones import SIDE
from tellwise.models.papers.densecaptionnet import geometry
from tellwise.models.papers.densecaptionnet.recipe import Recipe
from tellwise.models.papers.network import Inputs, TiedWords, teacher_forced
from tellwise.models.papers.vocabulary import END, SPECIAL, START

_LONGEST_PHRASE = 12
_PROPOSALS_WEIGHED, _PROPOSALS_KEPT = 150, 32
_SAME_PROPOSAL, _SAME_REGION = 0.7, 0.3  # intersection over union
# Sampling goes by the proposals, so nothing else would hold the negative ones near their anchors.
_OFFSET_DECAY = 0.05


class Truth(NamedTuple):
    """A photo's labelled boxes, and for each LSTM the texts of each box."""

    boxes: Tensor
    texts: Sequence[Sequence[Sequence[Sequence[int]]]]


class Describer(nn.Module):
    """Eq. 2: an LSTM that reads a region's code, then START, then its own words."""

    def __init__(self, recipe: Recipe, code_width: int, words: int) -> None:
        super().__init__()
        width = recipe.phrase_width
        self.code = nn.Sequential(nn.Linear(code_width, width), nn.ReLU())
        self.reminder = nn.Linear(code_width, 2 * width) if recipe.code_at_every_word else None
        self.words = TiedWords(words, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.output = nn.Linear(width, width)
        self.dropout = nn.Dropout(recipe.region_dropout)

    def forward(self, codes: Tensor, texts: Sequence[Sequence[int]]) -> Tensor:
        tokens, wanted = teacher_forced([text[:_LONGEST_PHRASE] for text in texts], codes.device)
        before, after = self._reminders(codes)
        read = torch.cat([self.code(codes)[:, None], self.dropout(self.words(tokens)) + before], 1)
        logits = self.words.logits(self.output(self.dropout(self.lstm(read)[0][:, 1:])) + after)
        return functional.cross_entropy(logits.flatten(0, 1), wanted.flatten())

    def write(
        self, codes: Tensor, banned: list[int], substitutes: dict[int, int]
    ) -> list[list[int]]:
        """Greedily, with no word twice in a row and no pair of words twice."""
        texts: list[list[int]] = [[START] for _ in codes]
        _, state = self.lstm(self.code(codes)[:, None])
        before, after = self._reminders(codes)
        for place in range(_LONGEST_PHRASE):
            tokens = torch.tensor([text[-1:] for text in texts], device=codes.device)
            states, state = self.lstm(self.words(tokens) + before, state)
            logits = self.words.logits(self.output(states) + after)[:, 0].cpu()
            for word, substitute in substitutes.items():
                logits[:, substitute] = logits[:, substitute].logaddexp(logits[:, word])
            logits[:, banned if place else [END, *banned]] = -torch.inf
            for text, likeliest in zip(texts, logits.topk(5).indices.tolist(), strict=True):
                if text[-1] != END:
                    said = {text[at + 1] for at in range(len(text) - 1) if text[at] == text[-1]}
                    text.append(next((it for it in likeliest if it not in {*said, text[-1]}), END))
            if all(text[-1] == END for text in texts):
                break
        return [[token for token in text if token >= len(SPECIAL)] for text in texts]

    def _reminders(self, codes: Tensor) -> Sequence[Tensor]:
        """What the code adds to each of the LSTM's inputs, and to each of its outputs."""
        if self.reminder is None:
            return [codes.new_zeros(())] * 2
        return torch.chunk(self.reminder(self.dropout(codes))[:, None], 2, -1)


class RegionNetwork(nn.Module):
    anchors: Tensor

    def __init__(self, recipe: Recipe, grid_width: int, context_width: int, words: int) -> None:
        super().__init__()
        self.recipe, code = recipe, recipe.code_width
        self.register_buffer("anchors", geometry.anchors(SIDE))
        self.window = nn.Conv2d(grid_width, recipe.proposal_width, 3, padding=1)
        self.proposal = nn.Linear(recipe.proposal_width, 5 * geometry.ANCHORS)
        self.recognition = nn.Sequential(
            *(nn.Linear(recipe.pooled_side**2 * grid_width, code), nn.ReLU()),
            *(nn.Dropout(recipe.region_dropout), nn.Linear(code, code), nn.ReLU()),
        )
        self.correction = nn.Linear(code, 5)
        for layer in (self.proposal, self.correction):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)
        self.phrases = Describer(recipe, code + context_width, words)
        self.attributes = Describer(recipe, code + context_width, words)

    def propose(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        """Each anchor's objectness [photos, anchors] and offsets [photos, anchors, 4]."""
        windows = self.window(grid.permute(0, 3, 1, 2)).relu().permute(0, 2, 3, 1)
        found = self.proposal(windows).float().reshape(len(grid), -1, 5)
        return found[..., 0], found[..., 1:]

    def recognise(self, photos: Inputs, boxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each box's code, and a second objectness and offsets."""
        pooled = geometry.bilinear_pool(photos["grid"], boxes, self.recipe.pooled_side)
        codes = self.recognition(pooled.flatten(2))
        corrected = self.correction(codes).float()
        if self.recipe.context_width:
            context = photos["summary"][:, None].expand(-1, codes.shape[1], -1)
            codes = torch.cat([codes, context.to(codes.dtype)], -1)
        return codes, corrected[..., 0], corrected[..., 1:]

    def find(self, photos: Inputs, most: int) -> list[tuple[Tensor, Tensor, Tensor]]:
        """For each photo, its surest regions' boxes, probabilities and codes."""
        found = []
        for at, (objectness, offsets) in enumerate(zip(*self.propose(photos["grid"]), strict=True)):
            own = {name: values[at : at + 1] for name, values in photos.items()}
            objectness, places = objectness.topk(_PROPOSALS_WEIGHED)
            boxes = geometry.moved(self.anchors[places], offsets[places])
            boxes = boxes[geometry.suppress(boxes, objectness, _SAME_PROPOSAL, _PROPOSALS_KEPT)]
            codes, scores, offsets = (part[0] for part in self.recognise(own, boxes[None]))
            boxes = geometry.moved(boxes, offsets)
            kept = geometry.suppress(boxes, scores, _SAME_REGION, most)
            found.append((boxes[kept], scores[kept].sigmoid(), codes[kept]))
        return found

    def forward(self, inputs: Inputs, truths: Sequence[Truth], chance: random.Random) -> Tensor:
        grid = inputs["grid"]
        objectness, offsets = self.propose(grid)
        places, owners = self._sample(offsets.detach(), truths)
        is_sampled, is_positive = places >= 0, owners >= 0
        rows = torch.arange(len(grid), device=grid.device)[:, None]
        anchors, chosen = self.anchors[places], offsets[rows, places]
        proposals = geometry.moved(anchors, chosen)
        codes, second_objectness, second_offsets = self.recognise(inputs, proposals)
        targets = torch.stack([it.boxes[own] for it, own in zip(truths, owners, strict=True)])
        loss = _OFFSET_DECAY * offsets.square().mean()
        for scores, shifts, starts in (
            (objectness[rows, places], chosen, anchors),
            (second_objectness, second_offsets, proposals.detach()),
        ):
            wanted = geometry.offsets_to(targets, starts)[is_positive]
            loss = loss + functional.smooth_l1_loss(shifts[is_positive], wanted, beta=0.1) * 2
            loss = loss + functional.binary_cross_entropy_with_logits(
                scores[is_sampled], is_positive[is_sampled].float()
            )
        for kind, describer in enumerate((self.phrases, self.attributes)):
            lessons = []
            for photo, (truth, own) in enumerate(zip(truths, owners.tolist(), strict=True)):
                texts = [(at, truth.texts[kind][box]) for at, box in enumerate(own) if box >= 0]
                drawn = [(photo, at, chance.choice(some)) for at, some in texts if some]
                lessons += drawn[: self.recipe.phrases_per_photo]
            # Every weight must take part in every step, or several processes fall out of step.
            photos, boxes, said = zip(*lessons or [(0, 0, [])], strict=True)
            loss = loss + bool(lessons) * describer(codes[list(photos), list(boxes)], said)
        return loss

    def _sample(self, offsets: Tensor, truths: Sequence[Truth]) -> tuple[Tensor, Tensor]:
        """[photos, samples]: the anchors drawn, and the true box of each; -1 for none."""
        count = self.recipe.samples
        places, owners = torch.full((2, len(truths), count), -1, device=offsets.device)
        for row, (proposals, truth) in enumerate(
            zip(geometry.moved(self.anchors, offsets), truths, strict=True)
        ):
            drawn, owned = geometry.sample(proposals, truth.boxes, count)
            places[row, : len(drawn)], owners[row, : len(owned)] = drawn, owned
        return places, owners
