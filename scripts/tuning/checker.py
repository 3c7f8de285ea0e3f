"""Teach the checker: the adapter through which the base model answers questions about claims.

It is asked about a caption adapter's own samples, each photo's captions and those of photos like
it. `quiz.py` has the answers. It is held near the base model on pictures unlike COCO's.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from multiprocessing import Pool
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.marked import Marked
from scripts.tuning import quiz, run
from scripts.tuning.labels import Labels, marked_in
from scripts.tuning.network import DEVICE, Network, Row, image_tokens
from scripts.tuning.reward import Reward
from tellwise.claims.parsing import statements
from tellwise.claims.questions import Question, questions_for
from tellwise.models.engine import prompt
from tellwise.models.engine.adapter import DEFAULT_LAYOUT, Adapter
from tellwise.models.engine.controls import Controls

_DRAFTED = [Controls((10, 14), level) for level in (1, 2, 3, 3, 4, 4, 5, 5)]
_DRAFTED += [Controls(), Controls((15, 19), 4)]
_NEIGHBOURS, _MOST_A_PHOTO, _AT_ONCE = 3, 18, 256
_SNAPSHOTS = 2

_known: Reward  # the pool's processes inherit it


def answers(
    network: Network,
    images: Sequence[Tensor],
    asked: Sequence[Sequence[Question]],
    steering: Controls | None,
) -> Tensor:
    """[questions, most answers] log-probabilities; those past a question's own answers are tiny."""
    groups = [[Row(_tokens(network, it), steering) for it in own] for own in asked]
    ends = torch.tensor([len(it.tokens) for own in groups for it in own], device=DEVICE).cumsum(0)
    logits = network.logits(network.states(network.prefixes(images, None), groups)[ends - 1])
    spelled = [_spellings(network, it.answers) for own in asked for it in own]
    table = torch.nn.utils.rnn.pad_sequence(spelled, batch_first=True, padding_value=-1).to(DEVICE)
    chosen = logits.gather(1, table.clamp_min(0).flatten(1)).view(table.shape)
    return chosen.masked_fill(table < 0, -1e4).logsumexp(2).log_softmax(1)


@cache
def _tokens(network: Network, question: Question) -> list[int]:
    return network.base.tokens(prompt.questioning(*question))


@cache
def _spellings(network: Network, words: tuple[str, ...]) -> Tensor:
    return torch.tensor([[*prompt.first_tokens(network.base, it), -1][:2] for it in words])


def _exercises(
    photo: Path, drafts: list[str], alike: list[Path], marked: list[Marked]
) -> list[quiz.Exercise]:
    by_marks = [each for caption in marked for each in quiz.by_marks(caption)]
    if photo not in _known.evidence:
        return list({each.question: each for each in by_marks}.values())
    labels, evidence, chance = _known.labels, _known.evidence[photo], random.Random(str(photo))

    def texts(path: Path) -> list[str]:
        every = [*labels[path].people, *(it.text for it in labels[path].ladder)]
        return chance.sample(every, min(len(every), 3 if path == photo else 1))

    found = [
        each
        for is_own, some in ((False, [it for path in alike for it in texts(path)]), (True, drafts))
        for text in some + texts(photo) * is_own
        for each in quiz.by_labels(text, evidence, _known.risks, is_own=is_own)
    ]
    absent = {name for path in alike for name in labels[path].objects} - evidence.objects.keys()
    found += quiz.by_boxes(evidence, sorted(absent) if evidence.objects else [])
    found += by_marks
    if "wild" in photo.parts:  # its labels are too few to say what is absent
        said = [it for path in (photo, *alike) for text in texts(path) for it in statements(text)]
        return [quiz.Exercise(it, ()) for it in {it for each in said for it in questions_for(each)}]
    return list({each.question: each for each in found}.values())


def _loss(network: Network, images: list[Tensor], groups: list[list[quiz.Exercise]]) -> Tensor:
    logprobs = answers(network, images, [[it.question for it in own] for own in groups], Controls())
    flat, width = [it for own in groups for it in own], logprobs.shape[1]
    shares = torch.tensor([[*it.shares, *[0.0] * width][:width] for it in flat], device=DEVICE)
    if free := [at for at, own in enumerate(groups) if not own[0].shares]:
        with torch.no_grad():
            asked = [[it.question for it in groups[at]] for at in free]
            plain = answers(network, [images[at] for at in free], asked, None).exp()
        shares[[at for at, it in enumerate(flat) if not it.shares], : plain.shape[1]] = plain
    right = shares.clamp_min(0)
    losses = -(right / right.sum(1, keepdim=True).clamp_min(1e-9) * logprobs).sum(1)
    losses = losses - logprobs.masked_fill(shares < 0, -1e4).logsumexp(1)
    return (losses * torch.tensor([it.weight for it in flat], device=DEVICE)).mean()


def main() -> None:
    global _known
    parser = run.parser(__doc__)
    parser.add_argument("--writer", type=Path, required=True, help="the caption adapter's folder")
    options = parser.parse_args()
    base, _known, marked = run.base_of(options), Reward(options.data), defaultdict(list)
    for each in (
        *marked_in(options.data, "corrections"),
        *quiz.people_s_labels(options.data, "train"),
    ):
        marked[each.photo].append(each)
    for path in marked.keys() - _known.labels.keys():  # only its marks are to be learned
        _known.labels[path] = Labels()
    paths = [it for it, own in _known.labels.items() if own.ladder or it in marked]
    with Pool() as pool:
        images = image_tokens(base, paths, options.cache / "images.pt")
        means = torch.stack([images[it].float().mean(0) for it in paths])
        means = torch.nn.functional.normalize(means - means.mean(0), dim=1)
        nearest = (means @ means.T).topk(_NEIGHBOURS + 1).indices[:, 1:].tolist()
        network, pending = Network(base, Adapter.load(options.writer, base)), []
        for at in range(0, len(paths), _AT_ONCE):
            some = paths[at : at + _AT_ONCE]
            read = network.prefixes([images[it] for it in some], [prompt.QUESTION] * len(some))
            drafted = network.sample(read, [_DRAFTED] * len(some), 0.8, 24)
            for path, rows, alike in zip(some, drafted, nearest[at:], strict=False):
                texts = [it for it in map(network.text, rows) if it.endswith(".")]
                task = (path, texts, [paths[it] for it in alike], marked[path])
                pending.append(pool.apply_async(_exercises, task))
        course = [(it, own) for it, each in zip(paths, pending, strict=True) if (own := each.get())]
    print(f"{sum(len(own) for _, own in course)} questions about {len(course)} pictures")
    network.set_adapter(Adapter.untrained(base.decoder, DEFAULT_LAYOUT))
    trainer, chance, saved = run.Trainer(network, options, 5e-4, 5e-4), random.Random(0), 0
    for done in trainer:
        if done * _SNAPSHOTS >= saved + 1:
            saved += 1
            trainer.save(f"checker-{saved}")
        batch = chance.sample(course, options.batch)
        groups = [chance.sample(own, min(len(own), _MOST_A_PHOTO)) for _, own in batch]
        trainer.step(_loss(network, [images[it] for it, _ in batch], groups))
    trainer.save(f"checker-{_SNAPSHOTS}")


if __name__ == "__main__":
    main()
