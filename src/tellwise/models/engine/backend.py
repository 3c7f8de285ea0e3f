"""What the engine needs from a back end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from tellwise.arrays import Floats, Ints, Pixels
from tellwise.models.engine.adapter import Adapter
from tellwise.models.engine.base import Features
from tellwise.models.engine.selection import Selected, Selection

HIDDEN = -1e4
"""The attention bias of a token that may not be seen."""

Memory = Any
"""Keys and values, [layers, 2, groups, key heads, tokens, head width], in the back end's arrays."""

BatchEncoder = Callable[[Sequence[Pixels]], list[Features]]


@dataclass(frozen=True)
class Tokens:
    """New tokens for the decoder. The tokens of a group share one memory."""

    embeddings: Floats  # [groups, tokens, width]
    positions: Ints  # [groups, tokens]
    controls: Floats  # [groups, tokens, controls.WIDTH]
    bias: Floats  # [groups, tokens, remembered + tokens], added to the attention scores


class Backend(Protocol):
    """Runs the decoder."""

    description: str
    streams: int
    """How many threads it can serve at the same time."""
    batch_size: int
    """How many photos one pass should take. It falls if the device's memory runs out."""

    def set_adapter(self, adapter: Adapter) -> None:
        """Use this adapter from now on."""

    def zeros(self, shape: tuple[int, ...]) -> Memory: ...

    def fetch(self, memory: Memory) -> Floats: ...

    def decode(self, tokens: Tokens, memory: Memory) -> tuple[Floats, Memory]:
        """The new tokens' final states, [groups, tokens, width], and their keys and values."""

    def queries(self, tokens: Tokens, memory: Memory) -> Floats:
        """What each head looks for: [layers, groups, heads, tokens, head width]."""

    def logits(self, states: Floats, tokens: Ints | None = None) -> Floats:
        """[rows, width] to [rows, vocabulary], or to the logits of these tokens alone."""

    def step(
        self, tokens: Tokens, memory: Memory, selection: Selection
    ) -> tuple[Callable[[], Selected], Memory]:
        """`decode` for beams. A GPU returns at once, and the function waits for its result."""

    def release(self) -> None:
        """Free the memory that is held only for speed."""
