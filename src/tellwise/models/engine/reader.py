"""Passes through the decoder that write nothing: reading an image, a prompt or given sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellwise.arrays import Floats, log_softmax
from tellwise.models.engine import prompt
from tellwise.models.engine.backend import HIDDEN, Backend
from tellwise.models.engine.base import BaseModel
from tellwise.models.engine.batches import in_batches
from tellwise.models.engine.context import (
    Context,
    Passage,
    pack,
    sentence_passage,
    stacked,
    together,
)
from tellwise.models.engine.controls import Controls

_LOGITS_AT_ONCE = 64
_MOST_TOKENS_A_WORD = 4

Questions = Sequence[tuple[str, Sequence[str]]]
"""Each with the answers that it may have."""


class Reader:
    """Runs the decoder over given tokens: prefixes, questions, likelihoods and attention."""

    def __init__(self, base: BaseModel, backend: Backend) -> None:
        self.base = base
        self.backend = backend
        start = prompt.image_start(base)
        self.image_span = slice(start, start + base.encoder.tokens_per_side**2)

    def image(self, image_tokens: Floats) -> Context:
        """The image's tokens and the request for a caption."""
        return self.images([image_tokens])[0]

    def images(self, image_tokens: Sequence[Floats]) -> list[Context]:
        """The same for several, in one pass."""
        tokens = together([prompt.prefix_tokens(self.base, each) for each in image_tokens])
        shape, (groups, length) = self.base.decoder, tokens.positions.shape
        # One hidden slot stands for no memory, since back ends dislike empty arrays.
        nothing = self.backend.zeros(
            (shape.layers, 2, groups, shape.key_heads, 1, shape.head_width)
        )
        bias = np.pad(tokens.bias, ((0, 0), (0, 0), (1, 0)), constant_values=HIDDEN)
        _, memory = self.backend.decode(replace(tokens, bias=bias), nothing)
        # Indexing with a list copies, so a context that is kept does not keep its whole batch.
        apart = [memory[:, :, [at]] for at in range(groups)] if groups > 1 else [memory]
        return [Context(each, np.zeros(length, np.float32)) for each in apart]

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
        """The same for texts."""
        asked = (self.embed(prompt.asking(text)) for text in prompts)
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

    def next_word(self, context: Context, text: str) -> tuple[str, float]:
        """The base model's likeliest after the start of a caption, and its log-probability."""
        read, word, total = self.base.tokens(f"{prompt.OPENER} {text}"), "", 0.0
        for _step in range(_MOST_TOKENS_A_WORD):
            tokens, _ = pack([Passage(self.base.embed(read), context.bias)], context.length)
            (states,), _ = self.backend.decode(tokens, context.memory)
            (logprobs,) = log_softmax(self.backend.logits(states[-1:]))
            token = int(logprobs.argmax())
            if word and not self.base.piece(token).isalpha():
                break
            read.append(token)
            word, total = word + self.base.piece(token), total + float(logprobs[token])
        return word.strip(), total

    def attention(self, context: Context, passages: Sequence[Passage]) -> list[Floats]:
        """For each passage, [tokens, layers, heads, rows, columns]: where in the image it looks.

        Each head's attention is taken over the image alone, so it sums to 1.
        """
        tokens, paths = pack(passages, context.length)
        shape, side = self.base.decoder, self.base.encoder.tokens_per_side
        queries = self.backend.queries(tokens, context.memory)[:, 0]
        keys = self.backend.fetch(context.memory[:, 0, 0, :, self.image_span])
        shared = queries.reshape(shape.layers, shape.key_heads, -1, shape.head_width)
        scores = shared @ keys.swapaxes(2, 3) * np.float32(shape.head_width**-0.5)
        weights = np.exp(log_softmax(scores)).reshape(shape.layers, shape.heads, -1, side, side)
        return [np.moveaxis(weights[:, :, path], 2, 0) for path in paths]

    def answers(self, image: Context, questions: Questions) -> list[Floats]:
        """For each question, the base model's log-probability of each of the answers beside it.

        They are asked in one pass, yet each is blind to the others.
        """
        return self._answers([(image, questions)])[0]

    def answer_all(self, asked: Sequence[tuple[Context, Questions]]) -> list[list[Floats]]:
        """`answers` about many images, in as few passes as the back end can take."""

        def answer(some: Sequence[tuple[Context, Questions]]) -> list[list[Floats]]:
            return self._answers(some) if len(some) > 1 else [self.answers(*some[0])]

        return in_batches(self.backend, answer, asked)

    def _answers(self, asked: Sequence[tuple[Context, Questions]]) -> list[list[Floats]]:
        packed = [
            pack([self._question(image, *each) for each in questions], image.length)
            for image, questions in asked
        ]
        images = [image for image, _ in asked]
        longest = max(image.length for image in images)
        memory = stacked(self.backend, images, longest) if len(images) > 1 else images[0].memory
        states, _ = self.backend.decode(together([tokens for tokens, _ in packed]), memory)
        ends = [states[at, path[-1]] for at, (_, paths) in enumerate(packed) for path in paths]
        offered = {answer for _, own in asked for _, answers in own for answer in answers}
        spelled = {answer: prompt.first_tokens(self.base, answer) for answer in offered}
        logits = self.backend.logits(np.stack(ends), np.ravel(list(spelled.values())))
        totals = np.logaddexp.reduce(logits.reshape(len(ends), len(spelled), -1), 2)
        rows, column = iter(totals), {answer: at for at, answer in enumerate(spelled)}
        return [
            [log_softmax(next(rows)[[column[it] for it in answers]]) for _, answers in own]
            for _, own in asked
        ]

    def _question(self, image: Context, question: str, answers: Sequence[str]) -> Passage:
        return self.after_image(image, self.embed(prompt.questioning(question, answers)))

    def embed(self, text: str) -> Floats:
        return self.base.embed(self.base.tokens(text))
