"""Caption tokenizers: the standard one, which needs Java, and a stand-in."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tellwise.errors import ModelError

_SIMPLE_TOKEN = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|\w+(?:[-/]\w+|[.,:]\d+)*")


def simple_tokens(texts: Sequence[str]) -> list[str]:
    """Lower-case words between spaces, close to what `ptb_tokens` gives for ordinary captions."""
    return [" ".join(_SIMPLE_TOKEN.findall(t.lower().replace("\u2019", "'"))) for t in texts]


def ptb_tokens(texts: Sequence[str]) -> list[str] | None:
    """The texts as COCO's evaluation tokenizes them, or None if Java does not run."""
    from pycocoevalcap.tokenizer import ptbtokenizer

    # The jar is called directly: its wrapper writes into site-packages and prints.
    jar = Path(ptbtokenizer.__file__).with_name(ptbtokenizer.STANFORD_CORENLP_3_4_1_JAR)
    command = ["java", "-cp", str(jar), "edu.stanford.nlp.process.PTBTokenizer"]
    try:
        output = subprocess.run(
            [*command, "-preserveLines", "-lowerCase", "-encoding", "utf-8"],
            input="".join(f"{_one_line(text)}\n" for text in texts).encode(errors="replace"),
            capture_output=True,
            check=True,  # Without Java, macOS still has a `java` that only fails.
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    lines = [line.decode(errors="replace") for line in output.splitlines()]
    if len(lines) != len(texts):
        raise ModelError(f"the PTB tokenizer returned {len(lines)} lines for {len(texts)} captions")
    return [
        " ".join(word for word in line.rstrip().split(" ") if word not in ptbtokenizer.PUNCTUATIONS)
        for line in lines
    ]


def _one_line(text: str) -> str:
    # "|||" separates METEOR's fields, and the tokenizer follows a "<" across lines to its ">".
    # A tag such as "<unk>" stays one token.
    return " ".join(re.sub(r"<(?!\w+>)", " < ", re.sub(r"\|{3,}", " ", text)).split())
