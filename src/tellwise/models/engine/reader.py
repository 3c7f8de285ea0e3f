"""Passes through the decoder that write nothing: reading an image, a prompt or given sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellwise.arrays import Floats, log_softmax
from tellwise.models.engine import prompt
from tellwise.models.engine.backend import HIDDEN, Backend
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.context import Context, Passage, pack, sentence_passage
from tellwise.models.engine.controls import Controls
from tellwise.models.plain_text import as_plain_text

_LOGITS_AT_ONCE = 64


class Reader:
    def __init__(self, base: BaseModel, backend: Backend) -> None:
        self.base = base
        self.backend = backend
        start = prompt.image_start(base)
        self.image_span = slice(start, start + base.encoder.tokens_per_side**2)

    def image(self, image_tokens: Floats) -> Context:
        """The image's tokens and the request for a caption."""
        tokens = prompt.prefix_tokens(self.base, image_tokens)
        shape = self.base.decoder
        # One hidden slot stands for no memory, since back ends dislike empty arrays.
        nothing = self.backend.zeros((shape.layers, 2, 1, shape.key_heads, 1, shape.head_width))
        bias = np.pad(tokens.bias, ((0, 0), (0, 0), (1, 0)), constant_values=HIDDEN)
        _, memory = self.backend.decode(replace(tokens, bias=bias), nothing)
        return Context(memory, np.zeros(memory.shape[-2], np.float32))

    def weighted(self, image: Context, bias: Floats) -> Context:
        """The same with a bias, [rows, columns], on attention to the image's tokens."""
        total = image.bias.copy()
        total[self.image_span] += bias.ravel()
        return replace(image, bias=total)

    def after_image(self, image: Context, embeddings: Floats) -> Passage:
        """A prompt that takes the place of the request for a caption."""
        return Passage(embeddings, image.bias[: self.image_span.stop])

    def continued(self, image: Context, prompts: Sequence[Passage]) -> list[Context]:
        """The context that each prompt leaves; all are read in one pass."""
        tokens, paths = pack(prompts, image.length)
        _, new = self.backend.decode(tokens, image.memory)
        contexts = []
        for passage, path in zip(prompts, paths, strict=True):
            kept = len(passage.bias)
            memory = self.backend.zeros((*new.shape[:4], kept + len(path), new.shape[5]))
            memory[..., :kept, :] = image.memory[..., :kept, :]
            memory[..., kept:, :] = new[..., path.tolist(), :]
            contexts.append(Context(memory, np.pad(passage.bias, (0, len(path)))))
        return contexts

    def prompted(self, image: Context, prompts: Sequence[str]) -> list[Context]:
        """The same for texts, which may hold a user's words."""
        asked = (self.embed(prompt.asking(as_plain_text(text))) for text in prompts)
        return self.continued(image, [self.after_image(image, each) for each in asked])

    def logprobs(
        self, context: Context, sentences: Sequence[str], steering: Controls | None
    ) -> list[Floats]:
        """The log-probability of each token of each sentence."""
        passages, targets = zip(
            *(sentence_passage(self.base, context, text, steering) for text in sentences),
            strict=True,
        )
        tokens, paths = pack(passages, context.length)
        (states,), _ = self.backend.decode(tokens, context.memory)
        asked, columns = np.unique(np.concatenate(targets), return_inverse=True)
        chunks = np.split(states, range(_LOGITS_AT_ONCE, len(states), _LOGITS_AT_ONCE))
        table = np.concatenate([log_softmax(self.backend.logits(it))[:, asked] for it in chunks])
        flat = table[np.concatenate(paths), columns]
        return np.split(flat, np.cumsum([len(path) for path in paths])[:-1])

    def attention(self, context: Context, passages: Sequence[Passage]) -> list[Floats]:
        """For each passage, [tokens, layers, heads, rows, columns]: where in the image it looks.

        Each head's attention is taken over the image alone, so it sums to 1.
        """
        tokens, paths = pack(passages, context.length)
        shape, side = self.base.decoder, self.base.encoder.tokens_per_side
        queries = self.backend.queries(tokens, context.memory)[:, 0]
        keys = self.backend.fetch(context.memory[:, 0, 0, :, self.image_span])
        stacked = queries.reshape(shape.layers, shape.key_heads, -1, shape.head_width)
        scores = stacked @ keys.swapaxes(2, 3) * np.float32(shape.head_width**-0.5)
        weights = np.exp(log_softmax(scores)).reshape(shape.layers, shape.heads, -1, side, side)
        return [np.moveaxis(weights[:, :, path], 2, 0) for path in paths]

    def answers(
        self, image: Context, questions: Sequence[tuple[str, Sequence[str]]]
    ) -> list[Floats]:
        """For each question, the base model's log-probability of each of the answers beside it.

        They are asked in one pass, yet each is blind to the others.
        """
        passages, spellings = [], []
        for question, answers in questions:
            begun = " " if answers[0].isdigit() else ""  # a digit's token holds no space
            text = prompt.asking(question) + prompt.OPENER + begun
            passages.append(self.after_image(image, self.embed(text)))
            spellings.append([self._first_tokens(answer) for answer in answers])
        tokens, paths = pack(passages, image.length)
        (states,), _ = self.backend.decode(tokens, image.memory)
        logits = self.backend.logits(states[[path[-1] for path in paths]])
        return [
            log_softmax(np.array([np.logaddexp.reduce(row[it]) for it in spelled], np.float32))
            for row, spelled in zip(logits, spellings, strict=True)
        ]

    def _first_tokens(self, answer: str) -> list[int]:
        forms = [answer] if answer.isdigit() else [f" {answer}", f" {answer.title()}"]
        return [self.base.tokens(form)[0] for form in forms]

    def embed(self, text: str) -> Floats:
        return self.base.embed(self.base.tokens(text))
