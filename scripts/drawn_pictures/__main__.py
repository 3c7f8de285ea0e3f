"""Write OUT/NNN.png and OUT/metadata.jsonl."""

import argparse
import json
from itertools import chain
from pathlib import Path
from random import Random

from . import charts, diagrams, drawings, patterns, screens, signs
from .captions import captions


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.drawn_pictures", description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    # Separate streams: editing one family leaves the other pictures unchanged.
    pictures = chain.from_iterable(
        family.pictures(Random(f"{args.seed} {family.__name__}"))
        for family in (signs, charts, screens, diagrams, drawings, patterns)
    )
    lines = []
    for index, (image, facts) in enumerate(pictures):
        name = f"{index:03}.png"
        image.save(args.out / name, compress_level=3)
        for level, text in captions(facts, index, Random(f"{args.seed} {name}")):
            lines.append(json.dumps({"file_name": name, "text": text, "level": level}) + "\n")
    (args.out / "metadata.jsonl").write_text("".join(lines), encoding="utf-8")
    print(f"Wrote {index + 1} pictures and {len(lines)} captions to {args.out}")


if __name__ == "__main__":
    main()
