"""Fit the weights by which claims are judged, and report how they do on held-out photos.

Usage: python -m scripts.fit_claims DATA_FOLDER

It learns from Tellwise's own mistakes (data/mistakes.jsonl.gz, model-labelled), and from people's
labels in coco/labels on the same photos. They are of coco/ranker, which no adapter learns from.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.marked import Marked, read_marked
from scripts.answer_cache import answered
from scripts.peoples_labels import peoples_labels
from scripts.tuning.labels import LABELS
from tellwise.claims import weights
from tellwise.claims.clues import detector_clue, model_clues
from tellwise.claims.parsing import Form, statements

# The share of true claims that passes. A check that tells little may doubt only the clearest cases.
_TRUE_KEPT = defaultdict(lambda: 0.95, {Form.THING: 0.88, Form.COLOUR: 0.85, Form.COUNT: 0.9})
_ENOUGH_CASES = 40
_FOLDS = 5
_WEIGHT_OF_LABELS = 0.3
# These have too few mistakes to be fitted alone, so they are pooled with the others.
_POOLED = (Form.QUALITY, Form.MATERIAL, Form.RELATION, Form.QUOTE)


@dataclass(frozen=True)
class Case:
    photo: Path
    form: Form
    clues: list[float]
    detector: float | None
    is_true: bool
    is_own: bool


def cases_of(marked: list[Marked], *, is_own: bool) -> Iterator[Case]:
    by_photo = defaultdict(list)
    for each in marked:
        by_photo[each.photo].append(each)
    texts = {path: [it.text for it in own] for path, own in by_photo.items()}
    for path, scene in answered(texts, detect=is_own):
        for caption in by_photo[path]:
            said = statements(caption.text)
            for each, is_true in caption.judged(said):
                seen = detector_clue(scene, each) if is_own else None
                clues = model_clues(scene, each, said)
                yield Case(path, each.form, clues, seen, is_true, is_own)


def fit(cases: list[Case]) -> weights.Weights:
    own = [it for it in cases if it.is_own]

    def logistic(form: Form, some: list[Case], *, detector: bool = False) -> list[float]:
        rows = [[*[it.detector] * detector, *it.clues] for it in some]
        truth = np.array([it.is_true for it in some])
        weight = np.array([1.0 if it.is_own else _WEIGHT_OF_LABELS for it in some])
        weight *= np.where(truth, weight[~truth].sum() / weight[truth].sum(), 1)
        model = LogisticRegression(C=1.0).fit(rows, truth, sample_weight=weight)
        # Fitted as if half were false; then given the odds of Tellwise's own claims of this form.
        mine = [it.is_true for it in own if it.form is form]
        prior = np.log((sum(mine) + 18) / (len(mine) - sum(mine) + 2))
        return [round(float(it), 3) for it in (*model.coef_[0], model.intercept_[0] + prior)]

    by_model = {
        form: logistic(
            form, [it for it in cases if it.form in (_POOLED if form in _POOLED else [form])]
        )
        for form in Form
    }
    boxed = [it for it in own if it.form is Form.THING and it.detector is not None]
    with_detector = {Form.THING: logistic(Form.THING, boxed, detector=True)}
    fitted = weights.Weights(by_model, with_detector, {})
    for form in Form:
        true = [it for it in cases if it.form is form and it.is_true]
        mine = [it for it in true if it.is_own]
        chosen = mine if len(mine) >= _ENOUGH_CASES else true
        # With no case to go by, as for quotations, yes must merely be likelier than no.
        odds = [fitted.log_odds(form, it.clues) for it in chosen] or [by_model[form][-1]]
        fitted.cutoffs[form] = round(float(np.quantile(odds, 1 - _TRUE_KEPT[form])), 3)
    return fitted


def report(cases: list[Case]) -> None:
    photos = sorted({it.photo for it in cases})
    scored = []
    for fold in range(_FOLDS):
        held = set(photos[fold::_FOLDS])
        fitted = fit([it for it in cases if it.photo not in held])
        for it in (it for it in cases if it.photo in held and it.is_own):
            margins = (fitted.log_odds(it.form, it.clues, seen) for seen in (None, it.detector))
            scored.append(
                (it.form, it.is_true, *(each - fitted.cutoffs[it.form] for each in margins))
            )
    for form in ("all", *Form):
        truth, *columns = np.array(
            [it[1:] for it in scored if form in ("all", it[0])] or [[1] * 3]
        ).T
        for name, margin in zip(("model", "with detector"), columns, strict=True):
            if not truth.all() and (name == "model" or form in ("all", Form.THING)):
                print(
                    f"{form}, {name}: AUC {roc_auc_score(truth, margin):.3f};"
                    f" flagged {np.mean(margin[truth == 0] < 0):.0%} of {(truth == 0).sum()} false;"
                    f" kept {np.mean(margin[truth == 1] >= 0):.0%} of {(truth == 1).sum()} true"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    own = read_marked(LABELS / "mistakes.jsonl.gz", options.data)
    photos = {it.photo for it in own}
    labelled = [it for it in peoples_labels(options.data, "ranker") if it.photo in photos]
    cases = [*cases_of(own, is_own=True), *cases_of(labelled, is_own=False)]
    report(cases)
    stored = {"version": weights.VERSION} | asdict(fit(cases))
    weights.FILE.write_text(json.dumps(stored) + "\n", "utf-8")


if __name__ == "__main__":
    main()
