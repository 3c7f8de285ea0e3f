"""Turns a pool into candidates that carry every figure that a ranker goes by."""

from tellwise.ranking.consensus import consensus
from tellwise.ranking.learned import learned_score
from tellwise.ranking.objects import object_evidence
from tellwise.ranking.phrases import words_of
from tellwise.ranking.pool import Entry, Pool
from tellwise.results import Candidate

DIGITS = 4


def candidates_of(pool: Pool) -> list[Candidate]:
    """In the pool's order and not yet scored, with the figures that the pool allows."""
    sentences = [words_of(entry.caption.caption) for entry in pool.entries]
    complete = pool.detections is not None and all(it.match is not None for it in pool.entries)
    candidates = []
    for entry, agreed in zip(pool.entries, consensus(sentences), strict=True):
        figures = {"likelihood": likelihood(entry), "consensus": agreed}
        if entry.match is not None:
            figures["match"] = entry.match
        if pool.detections is not None:
            figures |= object_evidence(entry.caption.caption, pool.detections)
        evidence = {name: round(float(figure), DIGITS) for name, figure in figures.items()}
        if complete:
            evidence["learned"] = round(learned_score(evidence), DIGITS)
        candidates.append(Candidate(**vars(entry.caption), score=0.0, evidence=evidence))
    return candidates


def likelihood(entry: Entry) -> float:
    """The mean log-probability of a token."""
    return entry.log_chance / max(entry.tokens, 1)
