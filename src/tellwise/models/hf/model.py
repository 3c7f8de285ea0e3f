"""Any chat model of transformers that takes images, under the default engine's own search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from torch import Tensor

from tellwise.arrays import Floats, log_softmax
from tellwise.errors import ModelError, NoAnswerError
from tellwise.language.languages import full_stop_of, has_spaces
from tellwise.language.lexicon import Lexicon
from tellwise.language.plain_text import as_plain_text
from tellwise.models.hf.chat import Chat
from tellwise.models.hf.rows import Prefix, Rows, can_stack, prefill, window_of
from tellwise.models.instructions import copies_example, decisive, fitted, instruction_for
from tellwise.models.protocol import Job, Question
from tellwise.models.searching import SearchingModel, Try, beam_search
from tellwise.search.any_language import FILTERS
from tellwise.search.attempts import Attempt
from tellwise.search.beams import BeamSearch, Proposal
from tellwise.search.shortlist import Shortlist

# Rows times their tokens. A 7B model holds about 3 GB of keys and values for this many.
_TOKENS_AT_ONCE = 48_000
_ROWS_AT_ONCE = 64
_LONGEST_REPLY = 200
_FEWEST_WORDS_UNASKED = 5  # or a small model answers with a label


class Shown:
    """A picture, which the network reads when it is first needed, and only once."""

    def __init__(self, read: Callable[[], Prefix]) -> None:
        self._read = read

    @cached_property
    def prefix(self) -> Prefix:
        return self._read()


class _Turn(NamedTuple):
    """Tokens to read after a picture."""

    prefix: Prefix
    tokens: list[int]
    rows: int = 1


class TransformersModel(SearchingModel[Shown, Shown]):
    """It is told the limits in words, and then held to them token by token."""

    def __init__(self, network: Any, processor: Any) -> None:
        self.network, self.processor = network, processor
        ends = network.generation_config.eos_token_id
        self._chat = Chat(processor, [ends] if isinstance(ends, int) else list(ends or ()))

    def encode(self, picture: Image.Image) -> Shown:
        def read() -> Prefix:
            try:
                return prefill(self.network, self._chat.prefix(fitted(picture)))
            except (ValueError, TypeError, RuntimeError, IndexError) as error:
                cause = " ".join(str(error).split())[:300]
                raise NoAnswerError(f"the model could not read the picture: {cause}") from error

        return Shown(read)

    def ladder(self, job: Job[Shown]) -> list[Attempt]:
        """No adapter leads the sentence to its end, so the last strict rungs end it by force."""
        strict = [each for each in job.attempts if not each.relaxed]
        first, request = strict[0], job.request
        if not (first.aim or request.words or job.prompt) and has_spaces(request.language):
            fewest = max(first.rules.fewest_words, _FEWEST_WORDS_UNASKED)
            strict = [replace(it, rules=replace(it.rules, fewest_words=fewest)) for it in strict]
        forced = replace(first.rules, least_stop_chance=0.0)
        unsure = replace(forced, filters=forced.filters or FILTERS)
        last = [replace(strict[0], rules=it, width=8, relaxed=True) for it in (forced, unsure)]
        return [*strict, *last, *job.attempts[len(strict) :]]

    def search(self, tries: Sequence[Try[Shown]], lexicon: Lexicon) -> list[list[Proposal]]:
        searches = [self._beam_search(each, lexicon) for each in tries]
        turns = list(map(self._turn, tries))
        for batch in self._batches(turns):
            self._run([turns[at] for at in batch], [searches[at] for at in batch])
        return [
            [
                _finished(each.job, found, lexicon)
                for found in search.finished
                if not (each.nearest and copies_example(found.sentence, each.nearest.sentence))
            ]
            for each, search in zip(tries, searches, strict=True)
        ]

    def ask(self, asked: Sequence[tuple[Shown, Sequence[Question]]]) -> list[list[Floats]]:
        """By the first token of each answer, with a capital or without."""
        turns, spellings = [], []
        for shown, questions in asked:
            for text, answers in questions:
                begun, spelled = self._spellings(answers)
                tokens = self._chat.asking(as_plain_text(text)) + begun
                turns.append(_Turn(shown.prefix, tokens))
                spellings.append(spelled)
        answered = (
            log_softmax(np.array([np.logaddexp.reduce(row[0, it]) for it in spelled], np.float32))
            for row, spelled in zip(self._read(turns), spellings, strict=True)
        )
        return [[decisive(next(answered), among) for _, among in some] for _, some in asked]

    def likelihood(self, job: Job[Shown], sentences: Sequence[str]) -> list[Floats]:
        asked = self._chat.asking(instruction_for(job, job.attempts[0]))
        replies = [self._chat.tokens(self._chat.lead + text) for text in sentences]
        turns = [_Turn(job.start.prefix, asked + reply[:-1]) for reply in replies]
        return [
            rows[np.arange(-len(reply), 0), reply]
            for rows, reply in zip(self._read(turns, max(map(len, replies))), replies, strict=True)
        ]

    def _turn(self, asked: Try[Shown]) -> _Turn:
        """The second try at a level has an example. Small models copy it, so no other has."""
        example = asked.rung == 1 and bool(asked.nearest)
        tokens = self._chat.asking(instruction_for(asked.job, asked.attempt, example=example))
        return _Turn(asked.job.start.prefix, tokens, asked.attempt.width)

    def _beam_search(self, asked: Try[Shown], lexicon: Lexicon) -> BeamSearch:
        chat = self._chat
        stops = dict.fromkeys(chat.other_stops, chat.tokens(".")[0])
        attempt = replace(asked.attempt, rules=replace(asked.attempt.rules, lead=chat.lead))
        return beam_search(chat, asked.job, attempt, lexicon, stops)

    def _run(self, turns: Sequence[_Turn], searches: Sequence[BeamSearch]) -> None:
        rows = Rows(self.network, [each.prefix for each in turns])
        tokens = [each.tokens for each in turns]
        while searches:
            shortlists = iter(_shortlists(rows.read(tokens)[:, 0], searches))
            parents, first = [], 0
            for search in searches:
                count = len(search.beams)
                search.advance_among(list(islice(shortlists, count)))
                parents += [first + beam.parent for beam in search.beams]
                first += count
            searches = [each for each in searches if each.beams]
            tokens = [[beam.tokens[-1]] for each in searches for beam in each.beams]
            if searches:
                rows.keep(parents)

    def _read(self, turns: Sequence[_Turn], last: int = 1) -> Iterator[Floats]:
        """For each turn, [last, vocabulary]."""
        for batch in self._batches([each._replace(rows=max(last // 4, 1)) for each in turns]):
            rows = Rows(self.network, [turns[at].prefix for at in batch])
            yield from rows.read([turns[at].tokens for at in batch], last).cpu().numpy()

    def _batches(self, turns: Sequence[_Turn]) -> Iterator[range]:
        """Runs of turns that fit in memory together, and that padding would not change."""
        most_rows = _ROWS_AT_ONCE if can_stack(self.network) else 1
        start, rows, longest = 0, 0, 0
        for at, turn in enumerate(turns):
            length = turn.prefix.length + len(turn.tokens)
            rows, longest = rows + turn.rows, max(longest, length)
            is_padded = len(turn.tokens) != len(turns[start].tokens)
            is_shifted = is_padded and longest + _LONGEST_REPLY > window_of(self.network)
            if at > start and (rows > most_rows or rows * longest > _TOKENS_AT_ONCE or is_shifted):
                yield range(start, at)
                start, rows, longest = at, turn.rows, length
        if turns:
            yield range(start, len(turns))

    def _spellings(self, answers: Sequence[str]) -> tuple[list[int], list[list[int]]]:
        """What all the answers begin with (a digit's space), and each one's next tokens."""
        chat = self._chat
        spelled = [[chat.tokens(chat.lead + form) for form in (it, it.title())] for it in answers]
        begun = spelled[0][0][:1]
        if not all(tokens[:1] == begun and tokens[1:] for tokens in chain(*spelled)):
            begun = []
        return begun, [sorted({tokens[len(begun)] for tokens in forms}) for forms in spelled]


def _shortlists(logprobs: Tensor, searches: Sequence[BeamSearch]) -> list[Shortlist]:
    """One for each beam. Only these leave the GPU."""
    if logprobs[:, 0].isnan().any():
        raise ModelError("the model's numbers overflowed; it may need a GPU with bf16")
    depths = [min(search.depth, logprobs.shape[1]) for search in searches for _ in search.beams]
    watched = sorted({token for search in searches for token in search.watched})
    values, tokens = (each.tolist() for each in logprobs.topk(max(depths)))
    known = logprobs[:, watched].tolist()
    return [
        Shortlist(best[:depth], dict(zip(best + watched, chances + more, strict=True)))
        for depth, best, chances, more in zip(depths, tokens, values, known, strict=True)
    ]


def _finished(job: Job[Shown], found: Proposal, lexicon: Lexicon) -> Proposal:
    """With its language's own full stop."""
    sentence = found.sentence.removesuffix(".") + full_stop_of(job.request.language)
    return found if sentence == found.sentence else job.proposal(sentence, found.score, lexicon)
