"""Asks the models for images' candidates, and for as much evidence as a ranker needs."""

from collections.abc import Collection, Sequence

import numpy as np

from tellwise.claims.rewriting import truest, with_claims
from tellwise.language.lexicon import Lexicon
from tellwise.models.protocol import Ability, Job
from tellwise.ranking.pool import Entry, Pool
from tellwise.scene import Scene
from tellwise.search.beams import Proposal

POOL_SIZE = 20
"""The least that a ranker chooses from, however few the user wants to see."""


def gather(
    jobs: Sequence[tuple[Scene, Job]], size: int, needs: Collection[str], lexicon: Lexicon
) -> list[Pool]:
    """Each job's pool, led by the sentence that it would get without a ranker."""
    models = jobs[0][0].models
    found = models.writer.propose_many([job for _, job in jobs], size, lexicon)
    found = [
        with_claims(scene, job, _led_by(first, proposals)[:size], lexicon)
        for (scene, job), first, proposals in zip(
            jobs, truest(jobs, found, lexicon), found, strict=True
        )
    ]
    pools = []
    for (scene, job), proposals in zip(jobs, found, strict=True):
        sentences = [each.sentence for each in proposals]
        chances = (
            models.writer.likelihood(job, sentences)
            if models.can(Ability.LIKELIHOOD)
            else [np.full(it.checked.caption.words, it.score, np.float32) for it in proposals]
        )
        matches = scene.match(sentences).tolist() if "match" in needs else [None] * len(sentences)
        entries = (
            Entry(proposal.checked.caption, float(by_token.sum()), len(by_token), match)
            for proposal, by_token, match in zip(proposals, chances, matches, strict=True)
        )
        pools.append(Pool(tuple(entries), scene.detections if "detections" in needs else None))
    return pools


def _led_by(first: Proposal, proposals: Sequence[Proposal]) -> list[Proposal]:
    others = (it for it in proposals if it.sentence != first.sentence and not it.checked.shortfall)
    return [first, *others]
