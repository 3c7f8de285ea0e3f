import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from tellwise.cli import main
from tellwise.models.papers import bert
from tellwise.models.papers.backbones import BACKBONES, SIDE, coverage

# colour: where its square is in a grey picture of 56 pixels, its phrase, and the caption
PHOTOS = {
    "red": ((4, 4, 24, 24), "a red kite", "A man is holding a red kite on the beach today."),
    "blue": ((28, 28, 24, 24), "a blue boat", "Two people are sitting in a blue boat on a lake."),
    "lime": (
        (28, 4, 24, 24),
        "a green apple",
        "A person is eating a green apple at the kitchen table.",
    ),
}
RECIPES = {
    "attend": "word_width = 32\nstate_width = 32\ndropout = 0\nlearning_rate = 0.01",
    "maskpredict": "augmented_captions = 1\nlearning_rate = 0.005",
    "densecaptionnet": (
        "proposal_width = 16\ncode_width = 32\nphrase_width = 32\nfusion_width = 32\nsamples = 16\n"
        "regions_fused = 1\nregion_dropout = 0\nfusion_dropout = 0\nfusion_layers = 1\n"
        "region_learning_rate = 0.01\nfusion_learning_rate = 0.02\nregions_from_captions = false"
    ),
}
STEPS = {"attend": 60, "maskpredict": 150, "densecaptionnet": 200}


class Colours:
    """A backbone that sees each cell's colour."""

    def grid(self, image):
        colours = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BOX), np.float32) / 255
        return np.concatenate([colours, colours**2], -1)

    def pool(self, grid, boxes):
        return coverage(boxes) @ grid.reshape(SIDE * SIDE, -1)


def halves(image, count, cells):
    boxes = np.array([[0, 0, 0.5, 1], [0.5, 0, 0.5, 1]], np.float32)
    return np.resize(boxes, (count, 4)), np.resize(np.eye(3, dtype=np.float32), (count, 3))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random BERT in transformers' own implementation, and our name for it."""
    from safetensors.torch import save_file
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    words = sorted({word for *_, text in PHOTOS.values() for word in text[:-1].lower().split()})
    pieces = {
        piece: at for at, piece in enumerate(["[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *words])
    }
    tokenizer = Tokenizer(models.WordPiece(pieces, unk_token="[UNK]"))
    tokenizer.add_special_tokens(list(pieces)[:4])
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    sizes = {"hidden_size": 32, "intermediate_size": 128, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=2, initializer_range=0.1, **sizes)
    reference, folder = BertModel(config).eval(), tmp_path_factory.mktemp("bert")
    save_file(reference.state_dict(), folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    return reference, bert.Bert(SimpleNamespace(folder=lambda: folder), 32, layers=2, heads=2)


@pytest.fixture(scope="module", autouse=True)
def _tiny_parts(tiny_bert, tmp_path_factory):
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TELLWISE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setitem(BACKBONES, "siglip", Colours)
        patch.setitem(bert.BERTS, "minilm", tiny_bert[1])
        detector = SimpleNamespace(surest=halves, labels={0: "person", 1: "kite"})
        patch.setattr("tellwise.models.papers.features.default_detector", lambda: detector)
        yield


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder, regions = tmp_path_factory.mktemp("squares"), []
    for number, (colour, ((x, y, width, height), phrase, caption)) in enumerate(PHOTOS.items(), 1):
        picture = Image.new("RGB", (56, 56), "grey")
        picture.paste(colour, (x, y, x + width, y + height))
        picture.save(folder / f"{number}.png")
        (folder / f"{number}.txt").write_text(caption)
        region = {"phrase": phrase, "x": x, "y": y, "width": width, "height": height}
        regions.append({"id": number, "regions": [region]})
    file = tmp_path_factory.mktemp("regions") / "regions.json"
    file.write_text(json.dumps(regions))
    boxes, phrases, captions = map(list, zip(*PHOTOS.values(), strict=True))
    paths = sorted(folder.glob("*.png"))
    return SimpleNamespace(
        folder=folder, regions=file, paths=paths, boxes=boxes, phrases=phrases, captions=captions
    )


@pytest.fixture(scope="session")
def arguments(dataset):
    """Of `tellwise train`, with a tiny recipe that is written beside `out`."""

    def of(name, out, *more, recipe=""):
        file = out.with_suffix(".toml")
        file.write_text(f"bf16 = false\n{RECIPES[name]}\n{recipe}")
        regions = ["--regions", dataset.regions] if name == "densecaptionnet" else []
        given = [name, "--images", dataset.folder, *regions, "--recipe", file, "--out", out, *more]
        return ["train", *map(str, given)]

    return of


@pytest.fixture(scope="session")
def trained(arguments, tmp_path_factory):
    """The folder of a model that has learned the three photos."""
    runs = tmp_path_factory.mktemp("runs")

    def folder(name):
        if not (runs / name).exists():
            with pytest.raises(SystemExit, match="0"):
                main(arguments(name, runs / name, "--steps", STEPS[name]))
        return runs / name

    return folder
