"""Gather what the shipped adapter is trained on into one metadata file.

Usage: python -m scripts.assemble_training_set DATA_FOLDER OUT.jsonl [--photos 1200] [--others 260]

DATA_FOLDER has coco/ and wild/, as docs/training.md lays them out. A caption is kept only if the
base model confirms each of its claims, since the adapter can only guess at what that cannot see.
"""

import argparse
import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from scripts.answer_cache import answered
from scripts.tuning.captions import is_tidy, most_agreed
from tellwise.claims.checking import verdicts
from tellwise.datasets import Reference, read_captions
from tellwise.language.grammar import as_sentence
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text

LADDERS = Path(__file__).parents[1] / "data" / "plain-ladders.jsonl.gz"

_PEOPLES_CAPTIONS = 2
PHOTOS, OTHERS = 1200, 260


def peoples_best(references: tuple[Reference, ...]) -> list[Reference]:
    texts = map(as_sentence, most_agreed([each.text for each in references]))
    best = [Reference(it) for it in texts if is_tidy(it) and '"' not in it][:_PEOPLES_CAPTIONS]
    return best[:1] + best  # the first counts twice, to hold its own against a ladder


def offered(data: Path, photos: int, others: int) -> dict[Path, list[Reference]]:
    """The captions to be checked: of the first `photos` of COCO, and the first `others`."""
    coco = data / "coco"
    by_people = {
        photo.path: photo.captions
        for photo in read_captions(coco / "captions_train.json", coco / "train")
    }
    labelled = read_captions(LADDERS, data)
    chosen = [it for it in labelled if coco in it.path.parents][:photos]
    chosen += [it for it in labelled if coco not in it.path.parents][:others]
    # A picture's sixth caption is often long, and costs as much to check as the other five.
    return {
        photo.path: [
            *(
                it
                for it in photo.captions[: 5 if at % 3 else 6]
                if is_tidy(it.text) and _is_near_level(it)
            ),
            *(peoples_best(by_people[photo.path]) if photo.path in by_people else ()),
        ]
        for at, photo in enumerate(chosen)
    }


def texts_of(captions: dict[Path, list[Reference]]) -> dict[Path, list[str]]:
    return {path: [each.text for each in own] for path, own in captions.items()}


def confirmed(captions: dict[Path, list[Reference]]) -> list[tuple[Path, Reference]]:
    return [
        (path, caption)
        for path, scene in answered(texts_of(captions))
        for caption in captions[path]
        if all(verdict.supported for verdict in verdicts(scene, caption.text))
    ]


def write_rows(rows: list[tuple[Path, Reference]], out: Path) -> None:
    lines = (json.dumps({"file_name": str(path.resolve()), **asdict(each)}) for path, each in rows)
    out.write_text("\n".join(lines) + "\n", "utf-8")


def _is_near_level(caption: Reference) -> bool:
    """The adapter is shown the measured level, so a caption may be one off."""
    return not caption.level or abs(score_text(caption.text, Lexicon()).level - caption.level) <= 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--photos", type=int, default=PHOTOS)
    parser.add_argument("--others", type=int, default=OTHERS)
    options = parser.parse_args()
    captions = offered(options.data, options.photos, options.others)
    rows = confirmed(captions)
    write_rows(rows, options.out)
    kinds = Counter("model-labelled" if each.model_labelled else "human" for _, each in rows)
    print(f"{len({path for path, _ in rows})} pictures; of {sum(map(len, captions.values()))}")
    print(f"captions, kept {dict(kinds)}")


if __name__ == "__main__":
    main()
