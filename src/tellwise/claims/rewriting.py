"""From a search's sentences to the one that the image bears out best.

Most drafts pass. For one that does not, the search's other sentences and small edits of it are
checked, and only if all of those are doubted too is it written again without the doubted words.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tellwise.claims.checking import Verdict, prepare, verdicts
from tellwise.claims.edits import edits, is_alone
from tellwise.claims.naming import with_best_name
from tellwise.claims.parsing import Form, Statement, statements
from tellwise.language.lexicon import Lexicon
from tellwise.language.tagging import Part, tag
from tellwise.models.protocol import Ability, Job
from tellwise.request import Effort, Request
from tellwise.results import Caption
from tellwise.scene import Scene
from tellwise.search.beams import Proposal

_PLAIN_TO_SEE = (Form.COLOUR, Form.COUNT)
_RUNNERS_UP = 3
_ROUNDS_OF_EDITS = 3
_EDITED_A_ROUND = 2
# A sentence that is less likely by this much a token must be sure to have one fault fewer.
_WORTH_OF_A_FAULT = 0.6
_COST_OF_A_DOUBT = 0.3
# A writer's second guess is worse than its first, though the checks cannot tell.
_COST_OF_A_NEW_CLAIM, _COST_OF_A_NEW_COLOUR = 0.03, 0.25


@dataclass(frozen=True)
class Option:
    """A sentence that may become the caption."""

    proposal: Proposal
    verdicts: list[Verdict]
    cost: float
    """Of preferring it to the draft."""
    novelty: float
    """The risk of what it says and the draft did not."""

    @property
    def doubted(self) -> list[Statement]:
        """The most doubtful first."""
        ordered = sorted(self.verdicts, key=lambda it: it.margin)
        return [it.statement for it in ordered if not it.supported]

    @property
    def rank(self) -> tuple[float, float]:
        """The user's limits come first, and then the number of faults to be expected."""
        risk = sum(it.risk for it in self.verdicts) + _COST_OF_A_DOUBT * len(self.doubted)
        return self.proposal.checked.shortfall, risk + self.cost + self.novelty


@dataclass(eq=False)
class Draft:
    """One caption in the making, with every sentence that has been checked for it."""

    scene: Scene
    job: Job
    lexicon: Lexicon
    detector: bool = False
    is_users: bool = False
    """Written by a user's own adapter, whose words the base model may simply not know."""
    options: dict[str, Option] = field(default_factory=dict)

    @property
    def first(self) -> Option:
        """The search's own choice."""
        return next(iter(self.options.values()))

    @property
    def best(self) -> Option:
        return min(self.options.values(), key=lambda it: it.rank)

    def consider(self, proposal: Proposal, cost: float = 0.0) -> Option:
        is_careful = self.job.request.effort is Effort.CAREFUL
        found = verdicts(
            self.scene,
            proposal.sentence,
            start=len(self.job.frame.stand_in),
            detector=self.detector or is_careful,
            crops=is_careful,
            context=self.job.request.context,
        )
        caption = proposal.checked.caption
        claims = tuple(it.claim(caption.caption, self.job.frame.shift) for it in found)
        checked = replace(proposal.checked, caption=replace(caption, claims=claims))
        option = Option(replace(proposal, checked=checked), found, cost, self._novelty(found))
        return self.options.setdefault(proposal.sentence, option)

    def _novelty(self, found: Sequence[Verdict]) -> float:
        if not self.options:
            return 0.0
        said = {_gist(it.statement) for it in self.first.verdicts}
        disputed = {_gist(it)[1] for it in self.first.doubted if it.form is Form.COLOUR}
        return sum(
            _COST_OF_A_NEW_COLOUR
            if it.statement.form is Form.COLOUR and _gist(it.statement)[1] in disputed
            else _COST_OF_A_NEW_CLAIM
            for it in found
            if _gist(it.statement) not in said
        )

    def proposal(self, sentence: str, score: float) -> Proposal:
        return self.job.proposal(sentence, score, self.lexicon)

    def runners_up(self, proposals: Iterable[Proposal]) -> list[tuple[Proposal, float]]:
        """The likeliest that are as near to the limits, and repeat nothing that is doubted."""
        if self.is_users:
            return []
        first = self.first.proposal
        known = {_gist(it) for option in self.options.values() for it in option.doubted}
        fresh = [
            (it, max(first.score - it.score, 0) / _WORTH_OF_A_FAULT)
            for it in proposals
            if it.checked.shortfall <= first.checked.shortfall
            and known.isdisjoint(map(_gist, statements(it.sentence)))
        ]
        return fresh[:_RUNNERS_UP]

    def edited(self, option: Option) -> Iterator[tuple[Proposal, float]]:
        """Its edits, but for those that further edits could not bring within the limits."""
        fewest, _ = self.job.request.words or (0, 0)
        doubted = [it for it in option.doubted if not self.is_users or it.form in _PLAIN_TO_SEE]
        for edit in edits(self.scene, option.proposal.sentence, doubted[0]) if doubted else ():
            proposal = self.proposal(edit.sentence, option.proposal.score)
            is_long_enough = proposal.checked.caption.words >= min(
                fewest, option.proposal.checked.caption.words
            )
            if is_long_enough and edit.sentence.startswith(self.job.frame.stand_in):
                yield proposal, option.cost + edit.cost


def best_captions(jobs: Sequence[tuple[Scene, Job]], lexicon: Lexicon) -> list[Caption]:
    found = jobs[0][0].models.writer.propose([job for _, job in jobs], lexicon)
    return [it.checked.caption for it in truest(jobs, found, lexicon)]


def is_checked(scene: Scene, request: Request) -> bool:
    """Claims are found in English only, and put to a writer that can answer questions."""
    is_wanted = request.effort is not Effort.QUICK and request.is_english
    return is_wanted and scene.models.can(Ability.ASK)


def truest(
    jobs: Sequence[tuple[Scene, Job]],
    found: Sequence[Sequence[Proposal]],
    lexicon: Lexicon,
    *,
    detector: bool = False,
) -> list[Proposal]:
    """For each job, given the writer's sentences, the best after checking, with its claims."""
    writer = jobs[0][0].models.writer
    drafts = {
        at: Draft(scene, job, lexicon, detector, writer.is_fine_tuned(job))
        for at, (scene, job) in enumerate(jobs)
        if is_checked(scene, job.request)
    }
    found = list(found)
    for at, draft in drafts.items():
        if not draft.is_users:
            found[at] = [*with_best_name(draft.scene, draft.job, found[at][0], lexicon), *found[at]]
    _consider({draft: [(found[at][0], 0.0)] for at, draft in drafts.items()})
    doubted = {draft: found[at] for at, draft in drafts.items() if draft.best.doubted}
    _mend(doubted)
    if stubborn := [it for it in doubted if it.best.doubted and not it.is_users]:
        again = writer.search_once(list(map(_avoiding_doubts, stubborn)), lexicon)
        _mend(
            {
                draft: [draft.proposal(it.sentence, it.score) for it in proposals]
                for draft, proposals in zip(stubborn, again, strict=True)
            }
        )
    return [drafts[at].best.proposal if at in drafts else own[0] for at, own in enumerate(found)]


def without_doubts(
    scene: Scene,
    job: Job,
    sentence: str,
    lexicon: Lexicon,
    *,
    is_users: bool,
    detector: bool = True,
) -> str | None:
    """The sentence or an edit of it in which nothing is doubted; None if there is none."""
    if job.request.effort is Effort.QUICK:
        return sentence
    draft = Draft(
        scene, replace(job, request=replace(job.request, subject="")), lexicon, detector, is_users
    )
    draft.consider(draft.proposal(sentence, 0.0))
    _mend({draft: ()})
    return None if draft.best.doubted and not is_users else draft.best.proposal.sentence


def with_claims(
    scene: Scene, job: Job, proposals: Sequence[Proposal], lexicon: Lexicon
) -> list[Proposal]:
    """The same sentences, checked but not changed."""
    if not is_checked(scene, job.request):
        return list(proposals)
    draft = Draft(scene, job, lexicon)
    _consider({draft: [(each, 0.0) for each in proposals]})
    return [draft.options[each.sentence].proposal for each in proposals]


def _consider(offered: dict[Draft, list[tuple[Proposal, float]]]) -> None:
    texts = ((draft.scene, it.sentence) for draft, own in offered.items() for it, _ in own)
    prepare(texts, next((draft.job.request.context for draft in offered), ""))
    for draft, own in offered.items():
        for proposal, cost in own:
            draft.consider(proposal, cost)


def _mend(found: dict[Draft, Sequence[Proposal]]) -> None:
    offered = {draft: draft.runners_up(proposals) for draft, proposals in found.items()}
    done: set[tuple[Draft, str]] = set()
    for _ in range(_ROUNDS_OF_EDITS):
        for draft in found:
            if not draft.best.doubted:
                continue
            waiting = [
                it for it in draft.options.values() if (draft, it.proposal.sentence) not in done
            ]
            doubted = sorted((it for it in waiting if it.doubted), key=lambda it: it.rank)
            for option in doubted[:_EDITED_A_ROUND]:
                done.add((draft, option.proposal.sentence))
                offered.setdefault(draft, []).extend(draft.edited(option))
        _consider(offered)
        offered = {}


def _avoiding_doubts(draft: Draft) -> Job:
    """An avoided noun passes its probability to a general one: "woman" to "person"."""
    doubted = [*draft.first.doubted, *draft.best.doubted]
    # "Holding a kite" is doubted where there is no kite, through no fault of the verb.
    absent = {it.about for it in doubted if it.form is Form.THING}
    own = [it for it in doubted if it.form is Form.THING or not absent & {it.about, it.target}]
    words = {word for each in own for word in _telling_words(each)}
    words -= {word.lower for word in tag(draft.job.frame.stand_in)}
    request = draft.job.request
    request = replace(request, avoid=(*request.avoid, *sorted(words)))
    for each in draft.first.doubted:
        opens = each.form is Form.COUNT and not each.span[0] and not draft.job.frame.stand_in
        if opens and each.about and is_alone(draft.scene, each):
            request = replace(request, subject=each.about.singular)
    return replace(draft.job, request=request)


def _telling_words(doubted: Statement) -> list[str]:
    if doubted.form is Form.THING or (doubted.form is Form.RELATION and doubted.target):
        thing = doubted.about if doubted.form is Form.THING else doubted.target
        return [thing.head.lower] if thing else []
    words = [it.lower for it in tag(doubted.value) if it.part is not Part.FUNCTION]
    return words if doubted.form is Form.COLOUR else (words or doubted.value.split())[:1]


def _gist(statement: Statement) -> tuple[str, ...]:
    names = (it.name if it else "" for it in (statement.about, statement.target))
    return statement.value, *names
