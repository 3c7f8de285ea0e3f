"""Turns a pool into candidates that carry every figure that a ranker goes by."""

from tellwise.ranking.consensus import consensus
from tellwise.ranking.learned import learned_score
from tellwise.ranking.objects import object_evidence
from tellwise.ranking.phrases import idiom, words_of
from tellwise.ranking.pool import Entry, Pool
from tellwise.results import Candidate

DIGITS = 4
_USUAL_WORDS = 9.5  # of COCO's captions


def candidates_of(pool: Pool) -> list[Candidate]:
    """In the pool's order and not yet scored, with the figures that the pool allows."""
    complete = pool.detections is not None and all(it.match is not None for it in pool.entries)
    candidates = []
    for entry, evidence in zip(pool.entries, evidence_of(pool), strict=True):
        if complete:
            evidence["learned"] = round(learned_score(evidence), DIGITS)
        candidates.append(Candidate(**vars(entry.caption), score=0.0, evidence=evidence))
    return candidates


def evidence_of(pool: Pool) -> list[dict[str, float]]:
    sentences = [words_of(entry.caption.caption) for entry in pool.entries]
    evidence = []
    for entry, words, agreed in zip(pool.entries, sentences, consensus(sentences), strict=True):
        figures = {
            "likelihood": likelihood(entry),
            "log_probability": entry.logprob,
            "consensus": agreed,
            "idiom": idiom(words),
            "length_gap": abs(entry.caption.words - _USUAL_WORDS),
        }
        if entry.match is not None:
            figures["match"] = entry.match
        if pool.detections is not None:
            figures |= object_evidence(entry.caption.caption, pool.detections)
        evidence.append({name: round(float(figure), DIGITS) for name, figure in figures.items()})
    return evidence


def likelihood(entry: Entry) -> float:
    """The mean log-probability of a token."""
    return entry.logprob / max(entry.tokens, 1)
