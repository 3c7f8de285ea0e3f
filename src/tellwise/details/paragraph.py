"""A paragraph: the caption, then appearance, surroundings, printed text and how it was taken."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tellwise.claims.rewriting import is_checked
from tellwise.contents import is_read
from tellwise.details import prompts
from tellwise.details.assembling import Slot, adds_to, assembled, content_of
from tellwise.details.printed import printed_sentences
from tellwise.details.view import view_of, view_sentences
from tellwise.details.writing import (
    Prompt,
    Sentence,
    ban_of,
    is_sound,
    lists_for,
    present,
    sentences_for,
    thing_named,
)
from tellwise.errors import RequestError
from tellwise.language import wordnet
from tellwise.language.clip_tokens import count_tokens
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import NounPhrase, is_alive, is_worn, noun_phrases
from tellwise.language.score import is_general
from tellwise.language.tagging import count_words, tag
from tellwise.models.protocol import Ability
from tellwise.request import MOST_WORDS, Request
from tellwise.results import Caption
from tellwise.scene import Scene
from tellwise.search.frame import Frame
from tellwise.vision.kinds import GRAPHIC_KINDS

_USUAL_WORDS = 40, 90
_WORDS_A_SENTENCE = 6
# With a few words to spare, the riskiest sentence can be left out.
_SPARE_WORDS = 4
_FEWEST_THINGS, _MOST_THINGS = 6, 12
_MAIN_SUBJECT = "main subject"
_ONE_MORE = "Add one other thing that is plain to see."
_HOW_TAKEN = "What are the medium, the framing and the light?"


def require_prompts(scene: Scene, what: str) -> None:
    if not scene.models.can(Ability.PROMPT):
        label = scene.models.spec.label
        raise RequestError(f"{label} writes one sentence of up to {MOST_WORDS} words, not {what}")


def opening_request(request: Request) -> Request:
    """For the first sentence, which leaves the suffix its room."""
    suffix, chars, tokens = request.suffix, request.max_chars, request.max_tokens
    return replace(
        request,
        words=None,
        suffix="",
        preset="",
        max_chars=chars and max(chars - len(suffix) - bool(suffix), 1),
        max_tokens=tokens and max(tokens - count_tokens(suffix), 1),
    )


def beside_a_caption(request: Request) -> Request:
    """For a paragraph that is kept with a caption, and so shares its wording but not its limits."""
    unlimited = replace(request, max_chars=None, max_tokens=None, level=None, preset="")
    return replace(unlimited, words=_USUAL_WORDS, prefix="", suffix="")


@dataclass
class Notes:
    """The sound sentences about one picture, none of which repeats another."""

    scene: Scene
    request: Request
    lexicon: Lexicon
    said: list[str] = field(default_factory=list)

    @property
    def lacking(self) -> int:
        """Words, to the fewest that were asked for."""
        fewest, _ = self.request.words or (0, 0)
        return fewest - count_words(" ".join([*self.said, self.request.suffix]))

    def write(self, asked: Sequence[Prompt | None]) -> list[Slot]:
        """A slot for each prompt, which is empty if nothing sound and new came of it."""
        real = [it for it in asked if it]
        found = iter(sentences_for(self.scene, real, self.request, self.lexicon))
        return [self.keep(next(found)) if it else [] for it in asked]

    def keep(self, answers: Sequence[Sentence]) -> Slot:
        new = [it for it in answers if is_sound(it) and adds_to(self.said, it.text)][:1]
        self.said += [it.text for it in new]
        return new

    def things_left(self, count: int) -> list[str]:
        """Those in the picture that no sentence has named yet."""
        fewest = min(max(count + len(self.said), _FEWEST_THINGS), _MOST_THINGS)
        (things,) = lists_for(self.scene, [(prompts.THINGS, fewest)], self.request, self.lexicon)
        named, banned = content_of(" ".join(self.said)), ban_of(self.request)
        named |= {kind for noun in named for kind in wordnet.hypernyms(noun)}
        new = [it for it in things if content_of(it) and tag(it)[-1].lemma not in named]
        # "A tennis player" would be the man of the first sentence over again.
        new = [it for it in new if not banned.first(it) and not _is_one_person(it)]
        if any(prompts.WEARS.search(it) for it in self.said):
            new = [it for it in new if " " in it or not is_worn(thing_named(it))]
        return present(self.scene, new) if is_checked(self.scene, self.request) else new

    def merely_named(self, opening: Caption) -> list[str]:
        """The first sentence's checked things whose looks no sentence has told."""
        ends = {it.span[1] for it in opening.claims if it.kind == "object" and it.supported}
        told = {
            thing.head.lemma
            for text in self.said
            for at, thing in enumerate(noun_phrases(text))
            if thing.attributes or not at
        }
        return [
            it.name
            for it in noun_phrases(opening.caption)
            if it.span[1] in ends
            and it.head.lemma not in told | prompts.MEDIUM_NOUNS
            and not (it.is_proper or is_alive(it) or is_worn(it))
            and not is_general(it.head.lower, it.head.lemma)
        ]


def paragraph(scene: Scene, opening: Caption, request: Request, lexicon: Lexicon) -> Caption:
    """`opening` is the picture's caption for `opening_request`."""
    notes = Notes(scene, request, lexicon, [opening.caption])
    subject = subject_in(opening, request)
    looks, clothes, besides, background = notes.write(about_subject(subject))
    view = _view(notes, opening)
    printed = printed_sentences(scene, opening.caption, request)
    notes.said += [it.text for it in printed[-1:]]
    others = [besides, *_other_things(notes, opening)]
    first = Sentence(opening.caption, opening.claims)
    slots = [looks, clothes, *others, background, printed, view]
    return assembled([first], slots, request, lexicon)


def about_subject(subject: NounPhrase | None) -> list[Prompt | None]:
    """The prompts for its looks, its clothes, what is near it and what is behind it."""
    name = subject.name if subject else _MAIN_SUBJECT
    may_wear = not subject or is_alive(subject)
    return [
        Prompt(prompts.LOOKS.format(name), f"The {name}" if subject else "", may_pass=not subject),
        Prompt(prompts.CLOTHES.format(name), may_pass=True) if may_wear else None,
        Prompt(prompts.BESIDES.format(name), may_pass=True),
        Prompt(prompts.BACKGROUND),
    ]


def subject_in(opening: Caption, request: Request) -> NounPhrase | None:
    """By a word that the model knows, so not by a trigger word or a name."""
    if not request.is_english:
        return None
    frame = Frame.of(request)
    own = opening.caption[frame.shift + len(frame.stand_in) :]
    subject = prompts.subject_of(frame.stand_in + own)
    return subject if subject and wordnet.is_noun(subject.head.lemma) else None


def _is_one_person(name: str) -> bool:
    thing = thing_named(name)
    return not thing.is_plural and "person" in (name, *wordnet.hypernyms(thing.head.lemma))


def _view(notes: Notes, opening: Caption) -> Slot:
    if not notes.scene.models.can(Ability.ADAPTERS):
        return notes.write([Prompt(_HOW_TAKEN)])[0]
    view = view_of(notes.scene, notes.request).without(ban_of(notes.request))
    media = prompts.MEDIUM_NOUNS | content_of(view.medium.tag if view.medium else "")
    is_named = content_of(opening.caption) & media
    ways = view_sentences(view) if view.is_photo or not is_named else []
    notes.said += [it.text for it in ways[:1]]
    return ways


def _other_things(notes: Notes, opening: Caption) -> list[Slot]:
    """A sentence each, until there are words enough or the things run out."""

    def wanted() -> int:
        return -(-(notes.lacking + _SPARE_WORDS) // _WORDS_A_SENTENCE)

    genre = notes.scene.genre if is_read(notes.scene, notes.request) else None
    # What a chart or a screenshot holds is its text.
    if wanted() <= 0 or (genre and genre.kind in GRAPHIC_KINDS):
        return []
    if not notes.scene.models.can(Ability.ADAPTERS):
        return _further_details(notes)
    slots: list[Slot] = []
    things = notes.things_left(wanted()) + notes.merely_named(opening)
    while things and (count := wanted()) > 0:
        some, things = things[: count + 2], things[count + 2 :]
        slots += notes.write([Prompt(prompts.ABOUT.format(it)) for it in some])
    return slots


def _further_details(notes: Notes) -> list[Slot]:
    """A model with no adapter can be told what has been said."""
    slots: list[Slot] = []
    while notes.lacking > 0 and all(slots):
        slots += notes.write([Prompt(f"{' '.join(notes.said)}\n{_ONE_MORE}", may_pass=True)])
    return slots
