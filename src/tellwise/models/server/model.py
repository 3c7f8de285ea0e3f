"""A model that can only be asked: ask, clean, measure, and ask again saying what was missed."""

import base64
import io
import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

from PIL import Image

from tellwise.arrays import Floats
from tellwise.errors import ModelError, NoAnswerError
from tellwise.language.grammar import uncapitalised, whole_part
from tellwise.language.languages import full_stop_of
from tellwise.language.lexicon import Lexicon
from tellwise.language.plain_text import as_plain_text
from tellwise.models.instructions import (
    asking_for_detail,
    copies_example,
    fitted,
    instruction_for,
    length_in_words,
    level_in_words,
)
from tellwise.models.protocol import Job, Question
from tellwise.models.searching import SearchingModel, Try
from tellwise.models.server import repairs, replies
from tellwise.models.server.answers import logprobs_of
from tellwise.models.server.client import Client, Reply
from tellwise.models.side_by_side import side_by_side
from tellwise.search.attempts import Attempt, variations
from tellwise.search.beams import Proposal
from tellwise.search.ladder import best_first, distinct
from tellwise.search.limits import with_miss

_ASKS = 4
_TRIES_WHEN_EMPTY = 3
_MOST_CLAUSES = 3
_TEMPERATURE = 0.7
_TOKENS_A_WORD, _TOKENS_OF_PREAMBLE, _TOKENS_OF_ANSWER, _TOKENS_OF_THOUGHT = 2, 40, 24, 4096
_WITHOUT_THOUGHT = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
# No likelihood is known, so a sentence's score tells only how it came about.
_SAMPLED, _REPAIRED = -0.1, -0.3
_COST_OF_A_MISS = 5.0


class Upload:
    """A picture as it is sent, with the replies so far, so that nothing is asked twice."""

    def __init__(self, picture: Image.Image) -> None:
        self._picture = picture
        self.replies: dict[str, Reply] = {}

    @cached_property
    def part(self) -> dict[str, Any]:
        """Only pixels: the file's name and metadata stay here."""
        file = io.BytesIO()
        fitted(self._picture).save(file, "JPEG", quality=92, subsampling=0)
        url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
        return {"type": "image_url", "image_url": {"url": url}}


class ServerModel(SearchingModel[Upload, Upload]):
    """It cannot be held to a limit, so `met` may be false where an `hf:` model's would be true."""

    why_silent = "its replies hold none"

    def __init__(self, client: Client) -> None:
        self.client = client
        self._thinks = threading.Event()

    def encode(self, picture: Image.Image) -> Upload:
        return Upload(picture)

    @property
    def batch_size(self) -> int:
        """No more than the server has slots, so that each picture stays in its cache."""
        return self.client.requests_at_once

    def propose(self, jobs: Sequence[Job[Upload]], lexicon: Lexicon) -> list[list[Proposal]]:
        """Each job climbs its ladder without waiting for the others."""
        climb = super().propose
        return side_by_side(lambda job: climb([job], lexicon)[0], jobs, self.batch_size)

    def search_once(self, jobs: Sequence[Job[Upload]], lexicon: Lexicon) -> list[list[Proposal]]:
        """A miss is corrected once, since nothing else holds the model to the limits."""

        def twice(job: Job[Upload]) -> list[Proposal]:
            found = best_first(self._try(Try(job, job.attempts[0]), lexicon))
            if found and found[0].checked.shortfall:
                found += self._try(Try(job, job.attempts[0], found[0], 1), lexicon)
            return best_first(found)

        return side_by_side(twice, jobs, self.batch_size)

    def ladder(self, job: Job[Upload]) -> list[Attempt]:
        return [job.attempts[0]] * _ASKS

    def search(self, tries: Sequence[Try[Upload]], lexicon: Lexicon) -> list[list[Proposal]]:
        threads = self.client.requests_at_once
        return side_by_side(lambda each: self._try(each, lexicon), tries, threads)

    def propose_many(
        self, jobs: Sequence[Job[Upload]], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        """Each further candidate is one request, at a length or level that was left open."""
        found = self.propose(jobs, lexicon)
        varied = [variations(job.request, job.attempts[0], count) for job in jobs]
        tries = [
            Try(job, some[at % len(some)], rung=_ASKS + at)
            for job, some in zip(jobs, varied, strict=True)
            for at in range(count - 1)
        ]
        sampled = iter(self.search(tries, lexicon))
        pools = []
        for own in found:
            others = (it for some in islice(sampled, count - 1) for it in best_first(some)[:1])
            pools.append(distinct([own[0], *others]) or own[:1])
        return pools

    def ask(self, asked: Sequence[tuple[Upload, Sequence[Question]]]) -> list[list[Floats]]:
        """A picture's questions go one after another, so that a server reads the picture once."""

        def answers(upload: Upload, questions: Sequence[Question]) -> list[Floats]:
            options = {"temperature": 0, "logprobs": True, "top_logprobs": 20}
            return [
                logprobs_of(among, self._chat(upload, [text], _TOKENS_OF_ANSWER, **options))
                for text, among in questions
            ]

        return side_by_side(lambda each: answers(*each), asked, self.client.requests_at_once)

    def _try(self, asked: Try[Upload], lexicon: Lexicon) -> list[Proposal]:
        job, attempt, nearest = asked.job, asked.attempt, asked.nearest
        turns = _turns(asked)
        is_greedy = not asked.rung or (nearest and len(turns) == 1)
        options = {"temperature": 0 if is_greedy else _TEMPERATURE, "seed": asked.rung}
        tokens_a_word = _TOKENS_A_WORD if job.request.is_english else 3 * _TOKENS_A_WORD
        tokens = _TOKENS_OF_PREAMBLE + tokens_a_word * attempt.rules.most_words
        reply = self._chat(job.start, turns, tokens, **options)
        sentences = replies.sentences_in(reply.text, is_cut=reply.is_cut)
        if nearest:
            sentences = [it for it in sentences if not copies_example(it, nearest.sentence)]
        is_last = asked.rung >= _ASKS - 1
        if not sentences and not nearest and asked.rung == _ASKS - 1:
            said = " ".join(replies.without_reasoning(reply.text).split())[:200]
            raise NoAnswerError(f"the model gave no caption, but {json.dumps(said)}")
        if reply.is_cut and len(sentences) == 1 and job.request.is_english:
            sentences = [whole_part(sentences[0])]
        texts = dict.fromkeys(_as_one(sentences), _SAMPLED if asked.rung else 0.0)
        if is_last:
            stop = full_stop_of(job.request.language)
            earlier = [nearest.sentence.removesuffix(stop)] if nearest else []
            texts = dict.fromkeys(_repaired(job, [*earlier, *texts]), _REPAIRED) | texts
        found = [_proposal(job, text, score, lexicon, is_last) for text, score in texts.items()]
        return [_held_to_bans(it, attempt) for it in found] if job.prompt else found

    def _chat(self, upload: Upload, turns: Sequence[str], tokens: int, **options: Any) -> Reply:
        """turns: the user's and the model's, by turns. The reply is never empty."""
        if (key := json.dumps([turns, options])) not in upload.replies:
            try:
                reply = self._fresh_reply(upload, turns, tokens, options)
            except NoAnswerError:
                self._require_working()
                raise
            if replies.is_blind(reply.text):
                self._require_working()
            upload.replies[key] = reply
        return upload.replies[key]

    def _require_working(self) -> None:
        """A harmless picture tells whether the fault is one picture's, or ends the whole call."""
        harmless = Upload(Image.radial_gradient("L").convert("RGB"))
        try:
            said = self._fresh_reply(harmless, ["Describe this image."], _TOKENS_OF_PREAMBLE, {})
        except NoAnswerError as error:
            raise ModelError(str(error)) from None
        if replies.is_blind(said.text):
            raise self.client.text_only(" ".join(said.text.split()))

    def _fresh_reply(
        self, upload: Upload, turns: Sequence[str], tokens: int, options: dict[str, Any]
    ) -> Reply:
        messages: list[dict[str, Any]] = [
            {"role": "assistant" if at % 2 else "user", "content": as_plain_text(text)}
            for at, text in enumerate(turns)
        ]
        # The picture comes first, so that a server's cache of prompts holds it for every request.
        messages[0]["content"] = [upload.part, {"type": "text", "text": messages[0]["content"]}]
        for again in range(_TRIES_WHEN_EMPTY):
            if self._thinks.is_set():
                tokens, options = _TOKENS_OF_THOUGHT, options | _WITHOUT_THOUGHT
            reply = self.client.chat(messages, max_tokens=tokens, **options)
            if reply.is_cut and tokens < _TOKENS_OF_THOUGHT and _has_thought(reply):
                self._thinks.set()
            elif replies.without_reasoning(reply.text):
                return reply
            else:
                options = options | {"temperature": _TEMPERATURE, "seed": again}
        cause = "only reasoning" if reply.text.strip() or reply.has_reasoning else "empty replies"
        raise NoAnswerError(f"{self.client.base} gave {cause}, {_TRIES_WHEN_EMPTY} times")


def _has_thought(reply: Reply) -> bool:
    return reply.has_reasoning or len(replies.without_reasoning(reply.text)) < len(reply.text) / 2


def _turns(asked: Try[Upload]) -> list[str]:
    """A reply that is still too short gives way to a long one, since that can be cut."""
    job, attempt, nearest = asked.job, asked.attempt, asked.nearest
    if not nearest:
        return [instruction_for(job, attempt)]
    fewest, _ = job.request.words or (0, 0)
    if asked.rung == _ASKS - 1 and nearest.checked.caption.words < fewest:
        return [asking_for_detail(job, attempt)]
    correction = _correction(job, attempt, nearest, example=asked.rung == 1)
    return [instruction_for(job, attempt), nearest.sentence, correction]


def _correction(job: Job, attempt: Attempt, nearest: Proposal, *, example: bool) -> str:
    """What was missed. The level's number means nothing to the model, so its rule is repeated."""
    caption, level = nearest.checked.caption, job.request.level
    misses = [each for each in caption.unmet if not each.startswith("level ")]
    lines = [f"That misses the request: {'; '.join(misses)}."] if misses else []
    if level and level != caption.level:
        lines += [f"That is too {'specific' if caption.level > level else 'general'}."]
        lines += [level_in_words(level, example=example)]
    length = length_in_words(job, attempt)
    return " ".join([*lines, f"Write it again as one sentence{length}, and nothing else."])


def _held_to_bans(found: Proposal, attempt: Attempt) -> Proposal:
    """A prompt's own plan may ban words that the request knows nothing of."""
    word = attempt.rules.banned.first(found.sentence)
    if not word or found.checked.shortfall:
        return found
    return replace(found, checked=with_miss(found.checked, f'uses "{word}"', _COST_OF_A_MISS))


def _as_one(sentences: Sequence[str]) -> Iterator[str]:
    """The first sentence, and the same with the next as clauses, in case it is too short."""
    return accumulate(sentences[:_MOST_CLAUSES], lambda text, it: f"{text}; {uncapitalised(it)}")


def _repaired(job: Job, texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        whole = repairs.neutral(text) if job.request.neutral else text
        yield whole
        yield from repairs.shortened(whole) if job.request.is_english else ()


def _proposal(job: Job, text: str, score: float, lexicon: Lexicon, is_last: bool) -> Proposal:
    """A sentence that will not begin with the user's subject follows it, after a colon."""
    opening, stop = job.frame.stand_in, full_stop_of(job.request.language)
    if opened := repairs.opened_with(opening, text) if opening else text:
        return job.proposal(opened + stop, score, lexicon)
    after = job.proposal(f"{opening}: {uncapitalised(text)}{stop}", score + _REPAIRED, lexicon)
    if is_last:
        return after
    miss = f'does not begin with "{opening}"'
    return replace(after, checked=with_miss(after.checked, miss, _COST_OF_A_MISS))
