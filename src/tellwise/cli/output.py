"""Results go to standard output; everything else goes to standard error."""

import json
import re
import sys

WRONG_CALL = 2


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def print_json(record: object) -> None:
    print(json.dumps(record))


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)
