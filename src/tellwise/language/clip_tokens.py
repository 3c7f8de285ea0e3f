"""Counts tokens as CLIP does, since the trainers of image models cut a caption after 75 of them."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from tellwise.hub import Pinned

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# OWL-ViT's text side is CLIP's, with the same vocabulary and merges.
VOCABULARY = Pinned(
    "google/owlvit-base-patch32",
    "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    ("vocab.json", "merges.txt"),
    "2 MB",
)

_PIECES = r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"


def count_tokens(text: str) -> int:
    """Without the start and end tokens, which bring the 75 to CLIP's 77."""
    return sum(map(_tokens_in, text.split()))


@lru_cache(maxsize=16384)
def _tokens_in(word: str) -> int:
    return len(clip_tokenizer().encode(word).ids)


@cache
def clip_tokenizer() -> "Tokenizer":
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    folder = VOCABULARY.folder()
    files = (str(folder / name) for name in VOCABULARY.files)
    tokenizer = Tokenizer(models.BPE.from_file(*files, end_of_word_suffix="</w>"))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_PIECES), "removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    return tokenizer
