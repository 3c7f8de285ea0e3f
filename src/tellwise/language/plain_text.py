"""Keeps a user's words from being read as a chat template's own tokens."""

import re

# "<|im_end|>", "<end_of_turn>", "<image>", "[INST]"
_OPENS_TOKEN = re.compile(r"<(?=[^\s<>]{1,40}>)|\[(?=/?[A-Z_]{3,20}\])")


def as_plain_text(text: str) -> str:
    return _OPENS_TOKEN.sub(r"\g<0> ", text)
