"""An image's regions: its objects, one kind a region, and its background; or a user's boxes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from tellwise.boxes import Box, around, widened
from tellwise.claims.asking import log_odds_of_yes
from tellwise.claims.checking import thing_verdicts
from tellwise.claims.clues import class_of
from tellwise.claims.questions import presence
from tellwise.claims.rewriting import without_doubts
from tellwise.dense.attributes import attributes_of
from tellwise.dense.facts import Fact
from tellwise.dense.phrases import Asked, lowered, written
from tellwise.explain.extent import extent
from tellwise.explain.heat import attention_heat
from tellwise.language.grammar import capitalised, indefinite_article, plural
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.models.engine.adapter import Role
from tellwise.models.protocol import Job
from tellwise.request import Request
from tellwise.results import Region
from tellwise.scene import Scene
from tellwise.vision.detection import Detection, distinct, filling

# Between the first and the last, the captioning model must agree that there is such a thing.
_POSSIBLE, _SURE, BEYOND_DOUBT = 0.75, 0.85, 0.96
_LEAST_AGREEMENT = 1.0  # log-odds of its yes
_SMALLEST = 0.0008  # of the image
_MOST_KINDS = 7
# People far behind a player do not make "eight people" of them.
_COMPARABLE = 0.12
# A smaller box holds too few patches to tell a colour by.
_CLEAR = 0.015
_MARGIN = 0.1

_BACKGROUNDS = (
    "the sky, the water, the grass, the trees, the snow, the sand, the mountains, the buildings, "
    "the street"
)
_SURE_OF_BACKGROUND = 0.85
_MOST_BACKGROUNDS = 2


def objects_in(scene: Scene, least_score: float = _SURE) -> list[Detection]:
    """The largest first."""
    sure = (it for it in scene.detections if it.score >= least_score and it.box.area >= _SMALLEST)
    return sorted(distinct(sure), key=lambda it: -it.box.area)


def _agreed(scene: Scene, found: Iterable[Detection]) -> dict[str, float]:
    """Each label's best score, but for the doubtful ones that the captioning model does not see."""
    best = {it.label: it.score for it in sorted(found, key=lambda it: it.score)}
    doubtful = [label for label, score in best.items() if score < BEYOND_DOUBT]
    questions = [presence(label, plural=plural(label) == label) for label in doubtful]
    for label, answer in zip(doubtful, log_odds_of_yes(scene, questions), strict=True):
        if answer < _LEAST_AGREEMENT:
            del best[label]
    return best


def _confirmed(scene: Scene) -> list[Detection]:
    best = _agreed(scene, found := objects_in(scene, _POSSIBLE))
    return [it for it in found if it.label in best and it.score >= min(best[it.label], _SURE)]


def object_regions(scene: Scene, request: Request, lexicon: Lexicon) -> list[Region]:
    by_kind = defaultdict(list)
    for each in _confirmed(scene):
        by_kind[each.label].append(each)
    kinds = [
        [it for it in alike if it.box.area >= _COMPARABLE * alike[0].box.area]
        for alike in list(by_kind.values())[:_MOST_KINDS]
    ]
    asked = [
        Asked(
            around(it.box for it in kind),
            kind[0].label,
            str(Fact(plural(kind[0].label), count=len(kind))) if len(kind) > 1 else "",
        )
        for kind in kinds
    ]
    phrases = list(written(scene, asked, request, lexicon))
    # Of a table's box, the adapter tends to describe what stands on it.
    again = {
        at: replace(one, opening=kind[0].label)
        for at, (one, kind) in enumerate(zip(asked, kinds, strict=True))
        if not one.opening and not _is_about(phrases[at][0], kind[0].label)
    }
    for at, anew in zip(again, written(scene, [*again.values()], request, lexicon), strict=True):
        phrases[at] = anew
    regions = []
    for one, kind, (phrase, job) in zip(asked, kinds, phrases, strict=True):
        label, score = kind[0].label, round(max(it.score for it in kind), 4)
        plain = one.opening or f"{indefinite_article(label)} {label}"
        phrase = _checked(scene, job, phrase, request, lexicon) or plain
        attributes = attributes_of(scene, phrase, label)
        regions.append(Region(one.box, label, score, phrase, attributes, len(kind)))
    return regions


def _checked(
    scene: Scene,
    job: Job,
    phrase: str,
    request: Request,
    lexicon: Lexicon,
    *,
    detector: bool = True,
) -> str | None:
    job = replace(job, request=replace(job.request, effort=request.effort))
    is_users = scene.models.engine.has_own(Role.REGION)
    sound = without_doubts(
        scene, job, f"{capitalised(phrase)}.", lexicon, is_users=is_users, detector=detector
    )
    return sound and lowered(sound.removesuffix("."))


def _bare(thing: NounPhrase) -> str:
    return thing.name if thing.is_plural else f"{indefinite_article(thing.name)} {thing.name}"


def _is_about(phrase: str, label: str) -> bool:
    """Of a pizza, "a slice of pizza" is, but "a table with a pizza" is not."""
    things = noun_phrases(phrase)
    leading = 2 if things and f"{things[0].text} of " in phrase else 1
    return label in map(class_of, things[:leading])


def background_regions(scene: Scene) -> list[Region]:
    """Common stuff that no detector boxes. Rarer things get a region once they are named."""
    asked = noun_phrases(_BACKGROUNDS)
    scored = zip((it.support for it in thing_verdicts(scene, asked)), asked, strict=True)
    best = sorted(scored, key=lambda pair: -pair[0])[:_MOST_BACKGROUNDS]
    sure = [(support, phrase) for support, phrase in best if support >= _SURE_OF_BACKGROUND]
    if not sure:
        return []
    text = f"There is {' and '.join(phrase.text for _, phrase in sure)}."
    heats = attention_heat(scene, text, noun_phrases(text))
    return [
        Region(extent(phrase, heat), phrase.name, score, phrase.text, (), source="attention")
        for (score, phrase), heat in zip(sure, heats, strict=True)
    ]


def given_regions(
    scene: Scene, boxes: Sequence[Box], request: Request, lexicon: Lexicon
) -> list[Region]:
    objects = [filling(box, scene.detections) for box in boxes]
    agreed = _agreed(scene, filter(None, objects))
    asked = [
        Asked(box, it.label if it and it.label in agreed else None)
        for box, it in zip(boxes, objects, strict=True)
    ]
    regions = []
    for one, (draft, job) in zip(asked, written(scene, asked, request, lexicon), strict=True):
        # Asked of the whole picture, "the man's shirt" might be another man's.
        crop = scene.cropped(widened(one.box, _MARGIN))
        names = [_bare(it) for it in noun_phrases(draft)[:1]]
        checked = (
            _checked(crop, job, it, request, lexicon, detector=False) for it in (draft, *names)
        )
        phrase = next(filter(None, checked), None)
        # A small crop may not show what the whole picture does.
        if one.label and (not phrase or _loses(draft, phrase, one.label)):
            phrase = f"{indefinite_article(one.label)} {one.label}"
        in_whole = (_checked(scene, job, it, request, lexicon) for it in names)
        phrase = phrase or next(filter(None, in_whole), "an object")
        label = one.label or next((class_of(it) or it.name for it in noun_phrases(phrase)), phrase)
        attributes = attributes_of(crop, phrase, label)
        regions.append(Region(one.box, label, 1.0, phrase, attributes, 1, "user"))
    return regions


def _loses(draft: str, mended: str, label: str) -> bool:
    return _is_about(draft, label) and not _is_about(mended, label)


def fact_of(region: Region, request: Request) -> Fact:
    """A region as fusion is told of it: by its phrase's name for it, where that fits."""
    if region.count > 1:
        return Fact(plural(region.label), count=region.count)
    phrases = noun_phrases(region.phrase)
    named = next(
        compress(phrases, (region.label in (class_of(it), it.name) for it in phrases)), None
    )
    if not named or region.box.area < _CLEAR:
        return Fact(region.label)
    is_detailed = request.level is None or request.level >= 4
    looks = tuple(word for word in named.attributes if is_detailed and word in region.attributes)
    return Fact(named.name, looks)
