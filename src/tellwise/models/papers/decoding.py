"""Runs the shared beam search, and so every limit of a request, over a recurrent decoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from tellwise.errors import ModelError
from tellwise.language.grammar import capitalised
from tellwise.language.lexicon import Lexicon
from tellwise.models.papers.model import pool_of
from tellwise.models.papers.vocabulary import END, SPECIAL, START, Vocabulary, words_in
from tellwise.request import Request
from tellwise.search.attempts import Attempt, plan
from tellwise.search.bans import Ban
from tellwise.search.beams import BeamSearch, Proposal
from tellwise.search.frame import Frame
from tellwise.search.ladder import climb
from tellwise.search.limits import avoided_words, check, substitutes

State = Sequence[Tensor]
"""Each part has a row for each beam."""

NEVER = -1e4


@dataclass(frozen=True)
class Decoder:
    vocabulary: Vocabulary
    start: State
    step: Callable[[State, Tensor], tuple[Tensor, State]]
    """Reads a token a beam, and gives the next one's log-probabilities."""

    def tokens(self, text: str) -> list[int]:
        return [END] if text == "." else self.vocabulary.numbers(words_in(text, commas=True))

    def piece(self, token: int) -> str:
        """Past the vocabulary's end, the same words come again with a capital."""
        is_first, number = divmod(token, len(self.vocabulary))
        word = self.vocabulary.words[number]
        return word if word in ".," else f" {capitalised(word) if is_first else word}"


def propose(
    decoder: Decoder, request: Request, count: int, width: int, lexicon: Lexicon
) -> list[Proposal]:
    """The greedy sentence, and if more are wanted, those of a beam at least `width` wide."""
    first = _search(decoder, request, 1, lexicon)[0]
    others = _search(decoder, request, max(width, count), lexicon) if count > 1 else []
    return pool_of(first, others, count)


def _search(decoder: Decoder, request: Request, width: int, lexicon: Lexicon) -> list[Proposal]:
    frame = Frame.of(request)
    checked = partial(check, request=request, frame=frame, lexicon=lexicon)
    inherited = substitute_tokens(decoder.vocabulary, request)

    def run(attempt: Attempt) -> list[Proposal]:
        search = BeamSearch(decoder, attempt.rules, attempt.width, checked, inherited, enough=width)
        _run(decoder, search)
        return [each for each in search.finished if each.score > NEVER / 100]

    first, *later = plan(request, frame)
    rungs = [
        replace(first, width=width),
        *(replace(it, width=max(width, it.width)) for it in later),
    ]
    (found,) = climb([rungs], lambda asked: [run(attempt) for _, attempt in asked])
    if not found:
        raise ModelError("the model wrote no sentence; it may need more training")
    return found


def _run(decoder: Decoder, search: BeamSearch) -> None:
    size, state = len(decoder.vocabulary), decoder.start
    device = state[0].device
    tokens = torch.tensor([START], device=device)
    for _ in range(2 * search.rules.most_words):
        logprobs, state = decoder.step(state, tokens)
        rows = logprobs.cpu().numpy()
        rows[:, START : len(SPECIAL)] = NEVER
        is_first = not search.beams[0].tokens
        if is_first:
            for banned, substitute in search.substitutes.items():
                rows[:, substitute] = np.logaddexp(rows[:, substitute], rows[:, banned])
        search.advance(np.concatenate([np.full_like(rows, NEVER), rows], 1) if is_first else rows)
        is_greedy_and_done = search.width == 1 and search.finished
        if is_greedy_and_done or not search.beams:
            return
        parents = torch.tensor([beam.parent for beam in search.beams], device=device)
        tokens = torch.tensor([beam.tokens[-1] % size for beam in search.beams], device=device)
        state = [part[parents] for part in state]


def banned_tokens(vocabulary: Vocabulary, request: Request) -> list[int]:
    """Those that may not be written: the special ones but END, and what the request rules out."""
    ban = Ban(avoided_words(request.avoid), gendered=request.neutral)
    ruled_out = [number for number, word in enumerate(vocabulary.words) if ban.first(word)]
    return sorted({*range(START, len(SPECIAL)), *ruled_out} - {END})


def substitute_tokens(vocabulary: Vocabulary, request: Request) -> dict[int, int]:
    """Each banned word with the vaguer one that takes its probability, where both are known."""
    pairs = map(vocabulary.numbers, substitutes(request).items())
    return {
        banned: substitute
        for banned, substitute in pairs
        if min(banned, substitute) >= len(SPECIAL)
    }
