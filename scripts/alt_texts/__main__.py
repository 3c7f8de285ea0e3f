"""Makes the rows that teach the engine to use text and context.

    python -m scripts.alt_texts DATA OUT

DATA holds wild/ and coco/. OUT/extra must hold the pictures that data/alt-texts.jsonl.gz names,
on white: each lesson's figure from its `source`, at most 900 pixels a side, and the logos of
github.com/gilbarbara/logos (CC0) at 400. What was read is kept in OUT/read.jsonl.
"""

import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path

from PIL import Image

from benchmarks.wild import context_of, pictures
from scripts.alt_texts import rows
from scripts.alt_texts.charts import retitled
from scripts.alt_texts.lettering import MAKERS
from scripts.alt_texts.rows import Row
from scripts.alt_texts.selection import selected
from scripts.alt_texts.words import DATA, LISTS, labels, records
from tellwise.boxes import Box
from tellwise.images import load_image
from tellwise.language.word_classes import LINKS
from tellwise.models.brief import Brief
from tellwise.vision.ocr import Line, TextReader
from tellwise.vision.printed import blocks_of

_COCO_PHOTOS = 900
_MEDIUM = re.compile(
    r"^An? (?:[\w-]+ ){0,4}?(?:photo|painting|illustration|cartoon|sprite|print|drawing) of "
)
# The model cannot tell these apart, so it would learn to guess.
_SORT_OF_CHART = re.compile(r"^(?:Stacked|Horizontal|Grouped) (\w)(?=\w+ chart)")
_OUTDOORS = re.compile(r"\b(street|beach|park|station|harbor|sidewalk|market)\.$")


class Maker:
    def __init__(self, data: Path, out: Path) -> None:
        self.data, self.out, self.chance = data, out, random.Random(0)
        self.reader = TextReader()
        self.kept = out / "read.jsonl"
        self.kept.touch()
        self.read = {it["f"]: it["lines"] for it in records(self.kept)}
        self.labels = labels()
        self.ladders = defaultdict(list)
        for record in records(DATA / "plain-ladders.jsonl.gz"):
            self.ladders[record["file_name"]].append(record)
        self.contexts = {
            f"wild/train/{it['file_name']}": context_of(it) for it in pictures(data, "train")
        }
        self.contexts |= {k: it["context"] for k, it in self.labels.items() if "context" in it}
        self.pages = sorted(filter(None, self.contexts.values()))
        lists = " ".join(it for name in ("books", "findings", "shops") for it in LISTS[name])
        found = re.findall(r"\b[a-z]{4,11}\b", f"{' '.join(self.pages)} {lists}".lower())
        self.pool = sorted(it for it in set(found) - LINKS if not it.endswith(("ed", "ly", "s")))

    def brief(self, image: str, genre: str, context: str = "", *, reads: bool = True) -> Brief:
        if not reads and image not in self.read:
            return Brief.of(genre, (), context)
        path = (self.out if image.startswith("extra/") else self.data) / image
        if image not in self.read:
            found = self.reader.read(load_image(path))
            read = [[it.text, it.box, it.size, it.confidence] for it in found]
            self.read[image] = read
            with self.kept.open("a") as file:
                file.write(json.dumps({"f": image, "lines": read}) + "\n")
        lines = [Line(text, Box(*box), *rest) for text, box, *rest in self.read[image]]
        with Image.open(path) as picture:
            return Brief.of(genre, blocks_of(lines, picture.size), context)

    def distraction(self) -> str:
        """A context that says nothing of the picture."""
        page, order = self.chance.choice(self.pages), self.chance.choice(LISTS["instructions"])
        other = self.ladders[self.chance.choice(list(self.ladders))][-1]["text"]
        heading = page.split("\n")[0][:80]
        return self.chance.choice(
            [page, page, heading, other, f"{order}.", f"{heading}\n\n{order}."]
        )

    def varied(self, image: str, brief: Brief, marked: list[str], count: int) -> Iterator[Row]:
        marked = [_SORT_OF_CHART.sub(lambda it: it[1].upper(), each) for each in marked]
        marked = [rows.as_printed(it, brief) for it in marked]
        yield from rows.labelled(image, brief, marked, self.chance)
        for _ in range(count):
            other, texts = rows.swapped(brief, marked, self.pool, self.chance)
            if other != brief:
                yield from rows.labelled(image, other, texts, self.chance)

    def from_labels(self) -> Iterator[Row]:
        for image, label in self.labels.items():
            genre, count = label["genre"], 2 if label["genre"] in ("photo", "artwork") else 4
            if label["texts"]:
                brief = self.brief(image, genre)
                yield from self.varied(image, brief, label["texts"], count)
                distracted = self.brief(image, genre, self.distraction())
                yield from self.varied(image, distracted, label["texts"], 0)
            if label["with_context"]:
                context = self.contexts[image]
                brief = self.brief(image, genre, context)
                yield from self.varied(image, brief, label["with_context"], count + 1)
                ordered = f"{context[:300]} {self.chance.choice(LISTS['instructions'])}."
                brief = self.brief(image, genre, ordered)
                yield from self.varied(image, brief, label["with_context"], 0)
            if label["genre"].endswith((" chart", " plot")) and label["texts"]:
                # Where the probe is unsure which chart it is, the caption must not guess.
                vague = re.sub(r"^[\w ]*?(chart|plot|gram)\b", "Chart", label["texts"][0])
                if vague.startswith("Chart"):
                    yield from self.varied(image, self.brief(image, "chart"), [vague], 1)
            if "/chart-" in image or (image.startswith("extra/python") and genre == "bar chart"):
                for _ in range(8):
                    brief, texts = retitled(genre, self.chance)
                    if self.chance.random() < 0.25:
                        page = self.chance.choice([brief.large[0], self.distraction()])
                        brief = replace(brief, page=Brief.of(genre, (), page).page)
                    if self.chance.random() < 0.5:
                        brief, texts = rows.swapped(brief, texts, self.pool, self.chance)
                    yield from rows.labelled(image, brief, texts, self.chance)

    def lettered(self) -> Iterator[Row]:
        chance = random.Random(1)
        art = [it for it in self.ladders if "/art-" in it and not self.read.get(it)]
        photos = [it for it in self.ladders if "/place-" in it and not self.read.get(it)]
        for genre, make, count in MAKERS:
            for number in range(count):
                source = chance.choice(art if genre == "book cover" else art + photos)
                subject = self.ladders[source][0]["text"].rstrip(".")
                subject = _MEDIUM.sub("", subject)  # a real poster is seldom an oil painting
                subject = subject[0].lower() + subject[1:]
                sheet, text = make(load_image(self.data / source), subject, chance)
                image = f"extra/{genre.replace(' ', '-')}-{number}.webp"
                sheet.picture.save(self.out / image, quality=45, method=1)
                self.read[image] = [astuple(it) for it in sheet.lines]
                yield from self.varied(image, self.brief(image, genre), [text], 1)
                if chance.random() < 0.3:
                    brief = self.brief(image, genre, self.distraction())
                    yield from self.varied(image, brief, [text], 0)
                if genre in ("book cover", "poster"):
                    yield from self.half_read(image, self.brief(image, genre), text, subject)
                if genre != "meme" and chance.random() < 0.3:
                    yield from self.varied(image, self.brief(image, "document"), [text], 0)

    def half_read(self, image: str, brief: Brief, text: str, subject: str) -> Iterator[Row]:
        """Ornate lettering often goes unread, and what is missing must not be made up."""
        title, name = text.split('"')[1], brief.genre.capitalize()
        in_title = [it for it in brief.text if it.lower() in title.lower()]
        rest = [it for it in brief.text if it not in in_title]
        kept = self.chance.choice([in_title, rest[:1], [], None, None])
        if kept is not None:
            said = re.sub(r"\^ by .*~", "^", text) if kept == in_title and kept else ""
            words = f'^, and the words "{kept[0]}"' if kept else ""
            large = tuple(it for it in brief.large if it in kept)
            partial = replace(brief, text=tuple(kept), large=large)
            yield from self.varied(image, partial, [said or f"{name} with {subject}{words}"], 0)

    def from_ladders(self) -> Iterator[Row]:
        """Levels and lengths; and photos, whose words a context should mostly leave alone."""
        coco = [it for it in self.ladders if it.startswith("coco/")]
        with_text = [it for it in coco if self.read.get(it)]
        wild = [it for it in self.ladders if it.startswith("wild/")]
        for image in dict.fromkeys([*wild, *with_text, *self.chance.sample(coco, _COCO_PHOTOS)]):
            label = self.labels.get(image, {})
            genre = label.get("genre") or ("artwork" if "/art-" in image else "photo")
            ladder = self.ladders[image]
            if genre != "photo":
                ladder = [it | {"text": _without_article(it["text"])} for it in ladder]
            if genre == "photo" and not self.read.get(image):
                variants = [self.in_context(ladder)]
            elif genre in ("photo", "artwork"):
                variants = [("", ladder), (self.distraction(), ladder)]
            else:
                variants = [(self.chance.choice(["", self.contexts[image]]), ladder)]
            for context, texts in variants:
                brief = self.brief(image, genre, context, reads=False)
                texts = [it for it in texts if rows.has_sources(it["text"], brief)]
                plain = [it for it in texts if it.get("level") in (None, 3, 4)]
                if genre not in ("photo", "artwork"):
                    texts = [it for it in texts if it.get("level")]
                elif plain and not label.get("texts"):
                    yield rows.uncontrolled(image, brief, plain[0]["text"]) | {"weight": 1.5}
                for each in texts:
                    is_levelled = each.get("level") in (1, 2, 5) or self.chance.random() < 0.5
                    is_levelled |= genre not in ("photo", "artwork")
                    yield rows.controlled(
                        image, brief, each["text"], self.chance, is_levelled=is_levelled
                    )

    def in_context(self, ladder: list[Row]) -> tuple[str, list[Row]]:
        """A context for a photo without text, and its captions given that context."""
        chance, main = self.chance, ladder[:3][-1]["text"]
        name, noun = chance.choice(LISTS["names"]).split("|")
        place = chance.choice(LISTS["places"])
        for entry in chance.sample(LISTS["names"], len(LISTS["names"])):
            if main.startswith(f"A {entry.split('|')[1]} "):
                name, noun = entry.split("|")
        if main.startswith(f"A {noun} ") and chance.random() < 0.35:
            is_pet = noun in ("dog", "cat")
            caption = f"Our {noun} {name}" if is_pet else f"{name}, photographed last spring"
            named = f"{name} the {noun}" if is_pet else name
            texts = [it | {"text": _named(it["text"], noun, named)} for it in ladder]
            heading = chance.choice(["News", "About us", "This week", f"Meet {name}"])
            return f"{heading}\n\n{caption}", texts
        if _OUTDOORS.search(main) and chance.random() < 0.6:
            context = chance.choice([f"A weekend in {place}", f"Photos\n\nTaken in {place}"])
            return context, [
                it | {"text": _OUTDOORS.sub(rf"\1 in {place}.", it["text"])} for it in ladder
            ]
        if chance.random() < 0.2:
            nouns = re.findall(r"\b(?:an?|the) (\w+)", main.lower()) or ["photo"]
            return f"More about the {chance.choice(nouns)}\n\n{self.distraction()[-150:]}", ladder
        return self.distraction(), ladder


def _named(text: str, noun: str, name: str) -> str:
    text = re.sub(f"^A {noun} (in .*?) is ", rf"{name}, \1, is ", text)
    return re.sub(f"^A {noun} is ", f"{name} is ", text)


def _without_article(text: str) -> str:
    """ "Oil painting of", as alt text has it; but "A picture shows" is a sentence."""
    found = re.match(r"An? ((?:[\w-]+ ){1,5}?of )", text)
    return text[found.start(1)].upper() + text[found.start(1) + 1 :] if found else text


def main(data: Path, out: Path) -> None:
    maker = Maker(data, out)
    made = [*maker.from_labels(), *maker.lettered(), *maker.from_ladders()]
    (out / "train.jsonl").write_text("".join(json.dumps(it) + "\n" for it in made))
    few = selected(made, maker.contexts)
    (out / "selected.jsonl").write_text("".join(json.dumps(it) + "\n" for it in few))
    print(f"{len(made)} rows, {len({(it['image'], it['prompt']) for it in made})} prompts")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
