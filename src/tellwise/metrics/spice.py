"""SPICE (Anderson et al. 2016), by pycocoevalcap's scorer, which needs Stanford CoreNLP."""

import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from zipfile import BadZipFile

from tellwise.errors import ModelError
from tellwise.metrics.measure import Measure, mean_measure

DOWNLOAD = (
    "SPICE needs Stanford CoreNLP 3.6.0 (about 400 MB, under the GPL). pycocoevalcap fetches it "
    "from nlp.stanford.edu over plain HTTP, into its own folder"
)


def is_installed() -> bool:
    from pycocoevalcap.spice import get_stanford_models as stanford

    return Path(stanford.SPICEDIR, stanford.SPICELIB, f"{stanford.JAR}.jar").is_file()


def install() -> None:
    from pycocoevalcap.spice import get_stanford_models as stanford

    try:
        with redirect_stdout(sys.stderr):
            stanford.get_stanford_models()
    except (OSError, BadZipFile) as error:
        raise ModelError(f"cannot fetch Stanford CoreNLP for SPICE: {error}") from error


def spice_measure(expected: dict[int, list[str]], proposed: dict[int, list[str]]) -> Measure:
    """Of tokenized texts, by photo."""
    if not is_installed():  # the scorer would start its download unasked
        raise ModelError(f"{DOWNLOAD}; `tellwise evaluate --spice` offers to do that")
    from pycocoevalcap.spice.spice import Spice

    try:
        _, by_photo = Spice().compute_score(expected, proposed)
    except (OSError, subprocess.CalledProcessError) as error:
        raise ModelError("SPICE's Java process failed; it was written for Java 8") from error
    return mean_measure([scores["All"]["f"] for scores in by_photo])
