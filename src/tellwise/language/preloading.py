"""Loads the language tables on a spare core, while a model reads its first picture."""

import threading
from functools import cache

from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text


@cache
def preload() -> None:
    """Returns at once. Scoring one sentence touches the tagger, the lexicon and WordNet."""
    threading.Thread(target=score_text, args=("A red bus.", Lexicon()), daemon=True).start()
