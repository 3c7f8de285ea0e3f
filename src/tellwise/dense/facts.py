"""What the fusion adapter is told about an image: a line that lists its regions."""

from collections.abc import Sequence
from dataclasses import dataclass

from tellwise.models.engine import prompt
from tellwise.models.engine.context import Context, Passage
from tellwise.models.engine.reader import Reader

_COUNTS = {2: "two", 3: "three", 4: "four"}
MANY = 5


@dataclass(frozen=True)
class Fact:
    name: str
    """In the plural if there are several."""
    attributes: tuple[str, ...] = ()
    count: int = 1

    def __str__(self) -> str:
        number = [count_word(self.count)] if self.count > 1 else []
        return " ".join([*number, *self.attributes, self.name])


def count_word(count: int) -> str:
    return _COUNTS.get(count, "several")


def counted(word: str) -> int:
    """How many a phrase that opens with this word names."""
    numbers = {name: count for count, name in _COUNTS.items()}
    return numbers.get(word, MANY if word in ("several", "many", "five", "six") else 1)


def fusion_prompt(reader: Reader, image: Context, facts: Sequence[Fact]) -> Passage:
    # Changing this wording would break every trained fusion adapter.
    question = f"Describe it, naming: {', '.join(map(str, facts))}."
    return reader.after_image(image, reader.embed(prompt.asking(question)))
