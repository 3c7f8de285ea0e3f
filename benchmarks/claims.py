"""How well the checks tell false claims from true ones.

Usage: python -m benchmarks.claims DATA_FOLDER [--split test] [--verdicts FILE --version NAME]

Without --verdicts: SugarCrepe's `replace` pairs, ordered by each caption's least supported claim. A
tie counts as wrong. With them: the claims of that version's captions in a blind reading.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from sklearn.metrics import roc_auc_score

from benchmarks import results
from benchmarks.marked import overlaps, read_marked
from scripts.answer_cache import answered
from tellwise.claims.checking import verdicts

EFFORTS = {
    "`--effort normal`": {},
    "With the detector, as in `explain`": {"detector": True},
    "`--effort careful`, with crops too": {"detector": True, "crops": True},
}
_REPLACED = {"replace_obj": "Objects", "replace_att": "Attributes", "replace_rel": "Relations"}


def sugarcrepe(data: Path, split: str) -> None:
    pairs = defaultdict(list)
    for line in (data / "coco/labels/sugarcrepe.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        if row["folder"] == f"coco/{split}" and row["type"].startswith("replace"):
            pairs[data / row["folder"] / f"{row['image_id']:012}.webp"].append(row)
    texts = {
        path: [it[side] for it in own for side in ("true", "false")] for path, own in pairs.items()
    }
    right = defaultdict(lambda: defaultdict(list))
    for path, scene in answered(texts):
        for row in pairs[path]:
            true, false = (
                sorted(it.support for it in verdicts(scene, row[side]))
                for side in ("true", "false")
            )
            for kind in ("All", _REPLACED[row["type"]]):
                right["The weakest claim"][kind].append(true[:1] > false[:1])
                right["And, in a tie, the next"][kind].append([*true, 1] > [*false, 1])
    rows = [
        {"Ordered by": order}
        | {f"{kind}, of {len(it)}": f"{sum(it) / len(it):.0%}" for kind, it in sorted(own.items())}
        for order, own in right.items()
    ]
    results.store("sugarcrepe", rows)


def own_claims(data: Path, file: Path, version: str) -> None:
    by_photo = defaultdict(list)
    for each in read_marked(file, data, version):
        by_photo[each.photo].append(each)
    scored, covered = defaultdict(list), []
    texts = {path: [it.text for it in own] for path, own in by_photo.items()}
    for path, scene in answered(texts, detect=True):
        for caption in by_photo[path]:
            for effort, options in EFFORTS.items():
                found = {it.statement: it for it in verdicts(scene, caption.text, **options)}
                scored[effort] += [
                    (true, found[it].support) for it, true in caption.judged([*found])
                ]
            covered += [overlaps(span, [it.span for it in found]) for span in caption.false]
    print(f"{sum(covered)} of {len(covered)} false spans lie in a claim")
    rows = []
    for effort, pairs in scored.items():
        false, true = ([it for is_true, it in pairs if is_true == side] for side in (False, True))
        flagged, kept = mean(it < 0.5 for it in false), mean(it >= 0.5 for it in true)
        rows.append(
            {
                "": effort,
                f"False claims flagged, of {len(false):,}": f"{flagged:.0%}",
                f"True claims kept, of {len(true):,}": f"{kept:.0%}",
                "AUC": f"{roc_auc_score(*zip(*pairs, strict=True)):.2f}",
            }
        )
    results.store("checks", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--verdicts", type=Path)
    parser.add_argument("--version", default="d19c110")
    options = parser.parse_args()
    if options.verdicts:
        own_claims(options.data, options.verdicts, options.version)
    else:
        sugarcrepe(options.data, options.split)


if __name__ == "__main__":
    main()
