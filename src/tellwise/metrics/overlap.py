"""BLEU, METEOR, ROUGE-L and CIDEr-D, by the scorers of COCO's caption evaluation."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import islice

import numpy as np

from tellwise.errors import DataError, ModelError
from tellwise.metrics.measure import Array, Measure, corpus_measure, mean_measure, recentred
from tellwise.metrics.pairing import check_paired
from tellwise.metrics.spice import spice_measure
from tellwise.metrics.tokens import ptb_tokens, simple_tokens

logger = logging.getLogger(__name__)

# The scorers' input: each photo's tokenized texts, by its position.
Texts = dict[int, list[str]]

_ORDERS = 4
# pycocoevalcap's guards against dividing by zero, kept so that BLEU equals its own.
_TINY, _SMALL = 1e-15, 1e-9


def require_scorers() -> None:
    try:
        import_module("pycocoevalcap.cider.cider")
    except ImportError:
        raise ModelError('scoring captions needs pycocoevalcap: pip install ".[eval]"') from None


def overlap_scores(
    captions: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    meteor: bool = True,
    spice: bool = False,
) -> dict[str, Measure]:
    """Score one caption a photo: "bleu_1" to "bleu_4", "meteor", "rouge_l", "cider_d", "spice".

    Scores are fractions, not percentages. Without Java, METEOR is left out and the rest may differ
    slightly from the standard figures.
    """
    check_paired(captions, references=references)
    require_scorers()
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    texts = [*captions, *(text for own in references for text in own)]
    if (tokenized := ptb_tokens(texts)) is None:
        if spice:
            raise ModelError("SPICE needs Java, which is missing or does not run")
        logger.warning(
            "Java is missing or does not run: METEOR is left out, and a simpler tokenizer "
            "makes the other scores differ slightly from the standard ones"
        )
        tokenized, meteor = simple_tokens(texts), False
    remaining = iter(tokenized)
    proposed = {photo: [next(remaining)] for photo in range(len(captions))}
    expected = {photo: list(islice(remaining, len(own))) for photo, own in enumerate(references)}
    for photo, own in expected.items():
        if not any(own):
            raise DataError(f"photo {photo + 1} has no reference caption with a word in it")

    scores = _bleu(expected, proposed)
    if meteor:
        scores["meteor"] = _meteor(expected, proposed)
    # CIDEr-D's intervals keep the whole set's document frequencies.
    for name, scorer in (("rouge_l", Rouge()), ("cider_d", Cider())):
        scores[name] = mean_measure(scorer.compute_score(expected, proposed)[1].tolist())
    if spice:
        scores["spice"] = spice_measure(expected, proposed)
    return scores


def _bleu(expected: Texts, proposed: Texts) -> dict[str, Measure]:
    from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test

    counts = []
    for photo, [caption] in proposed.items():
        found = cook_test(caption, cook_refs(expected[photo]), eff="closest")
        counts.append([*found["correct"], *found["guess"], found["testlen"], found["reflen"]])
    scores = {}
    for order in range(1, _ORDERS + 1):
        bleu = partial(_bleu_of_counts, order=order)
        scores[f"bleu_{order}"] = corpus_measure(counts, bleu, bleu(np.array(counts, dtype=float)))
    return scores


def _bleu_of_counts(counts: Array, order: int) -> Array:
    """Each row: matched n-grams, proposed n-grams, the captions' length, the references'."""
    precisions = (counts[:, :order] + _TINY) / (counts[:, _ORDERS : _ORDERS + order] + _SMALL)
    brevity = np.exp(np.minimum(0, 1 - (counts[:, -1] + _SMALL) / (counts[:, -2] + _TINY)))
    bleu: Array = brevity * precisions.prod(axis=1) ** (1 / order)
    return bleu


def _meteor(expected: Texts, proposed: Texts) -> Measure:
    corpus_score, photo_scores = meteor_scores(expected, proposed)
    # The corpus score pools match counts inside Java, so it cannot be resampled cheaply. Its
    # interval is that of the mean of the photos' scores, moved to the corpus score.
    return recentred(mean_measure(photo_scores), corpus_score)


def meteor_scores(expected: Texts, proposed: Texts) -> tuple[float, list[float]]:
    """The corpus's score and each text's, from one Java process."""
    from pycocoevalcap.meteor.meteor import Meteor

    scorer = Meteor()
    try:
        corpus_score, photo_scores = scorer.compute_score(expected, proposed)
    except (OSError, ValueError):
        raise ModelError("METEOR's Java process stopped: it needs 2 GB of free memory") from None
    finally:
        # A failed call keeps the lock, on which the scorer's destructor would wait for ever.
        if scorer.lock.locked():
            scorer.lock.release()
        scorer.meteor_p.kill()
        with suppress(OSError), scorer.meteor_p:
            pass  # Leaving the block closes the process's pipes and waits for it.
    return corpus_score, photo_scores
