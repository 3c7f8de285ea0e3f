"""A model's own chat template and tokenizer, as the search needs them."""

import re
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from jinja2 import TemplateError
from PIL import Image
from transformers.convert_slow_tokenizer import bytes_to_unicode

from tellwise.errors import ModelError
from tellwise.language.languages import FULL_STOPS

_PLACE = "TELLWISE"
_BYTE = re.compile("<0x([0-9A-F]{2})>")


class Chat:
    """One turn: a picture, a text, and the start of the reply.

    All before the text is the prefix, which the model reads once for each picture.
    """

    def __init__(self, processor: Any, ends: list[int]) -> None:
        """ends: the tokens with which the model ends its turn."""
        self._processor, self._tokenizer, self._ends = processor, processor.tokenizer, ends
        self._head, _, tail = _rendered(processor).partition(_PLACE)
        # A model that would think first is told that it has done so.
        self._tail = f"{tail}</think>\n\n" if tail.rstrip().endswith("<think>") else tail
        self.lead = "" if self._tail[-1:].isspace() else " "
        """What stands before the reply's first word."""
        self.piece = cache(self._piece)

    def prefix(self, picture: Image.Image) -> Any:
        """The network's inputs, with the processor's own tiling."""
        start = self._tokenizer.bos_token
        has_start = bool(start) and self._head.startswith(start)
        return self._processor(
            text=[self._head],
            images=[[picture]],
            add_special_tokens=not has_start,
            return_tensors="pt",
        )

    def asking(self, text: str) -> list[int]:
        """What follows the prefix, up to the reply."""
        return self._after(self._head, text + self._tail)

    def tokens(self, text: str) -> list[int]:
        """In the middle of a text, where no tokenizer adds a space of its own."""
        return self._after("\n", text)

    @cached_property
    def other_stops(self) -> list[int]:
        """The tokens that count as a full stop: other scripts', ".\\n", and the turn's end."""
        spelled = (self.tokens(text) for text in (*FULL_STOPS[1:], ".\n", ".\n\n"))
        return [*self._ends, *(tokens[0] for tokens in spelled if len(tokens) == 1)]

    def _piece(self, token: int) -> str:
        """A token's text, with its space. It is empty for a special one."""
        name = self._tokenizer.convert_ids_to_tokens(token)
        if name is None:  # the output layer is padded past the vocabulary
            return ""
        before = self._encode("a")
        text: str = self._decode([*before, token])[len(self._decode(before)) :]
        if "\ufffd" not in text:
            return text
        if byte := _BYTE.fullmatch(name):
            return bytes.fromhex(byte[1]).decode(errors="surrogateescape")
        raw = bytes(_bytes().get(character, 0) for character in name)
        return raw.decode(errors="surrogateescape")

    def _after(self, before: str, text: str) -> list[int]:
        known, whole = self._encode(before), self._encode(before + text)
        return whole[len(known) :] if whole[: len(known)] == known else self._encode(text)

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _decode(self, tokens: list[int]) -> str:
        plainly = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self._tokenizer.decode(tokens, **plainly))


def _rendered(processor: Any) -> str:
    def render(content: object) -> str:
        turn = [{"role": "user", "content": content}]
        return str(processor.apply_chat_template(turn, add_generation_prompt=True, tokenize=False))

    try:
        with suppress(TemplateError, TypeError):
            return render([{"type": "image"}, {"type": "text", "text": _PLACE}])
        return render(_PLACE)  # JoyCaption's takes a plain text, and adds the image itself
    except (TemplateError, TypeError) as error:
        raise ModelError(f"the model's chat template fails: {error}") from error


@cache
def _bytes() -> dict[str, int]:
    """How a byte-level tokenizer spells each byte."""
    return {character: byte for byte, character in bytes_to_unicode().items()}  # type: ignore[no-untyped-call]
