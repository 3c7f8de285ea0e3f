"""The papers' equations, on values worked out apart from the code that is tested."""

import math
import random

import numpy as np
import pytest
import torch
from torch.nn import functional

from tellwise.language.lexicon import Lexicon
from tellwise.language.paper_score import paper_score
from tellwise.models.papers import bert
from tellwise.models.papers.attend import recipe as attend
from tellwise.models.papers.attend.network import Attend
from tellwise.models.papers.backbones import coverage
from tellwise.models.papers.densecaptionnet import geometry, text
from tellwise.models.papers.densecaptionnet import recipe as dense
from tellwise.models.papers.densecaptionnet.fusion import FusionNetwork, Source
from tellwise.models.papers.densecaptionnet.network import DenseCaptionNet
from tellwise.models.papers.maskpredict import recipe as maskpredict
from tellwise.models.papers.maskpredict.network import Canvas, MaskPredict, band_of, masked_loss
from tellwise.models.papers.maskpredict.refinement import end_damping, refine
from tellwise.models.papers.maskpredict.text import levelled
from tellwise.models.papers.network import IGNORED, Reduction
from tellwise.models.papers.vocabulary import END, MASK, SPECIAL, UNKNOWN, Vocabulary
from tellwise.training.maskpredict import masked

WORDS = Vocabulary([*SPECIAL, *"abcdefghijklmno"])
WIDTHS = {"grid": 6, "summary": 6, "regions": 6, "classes": 3}


def inputs(objects=2):
    torch.manual_seed(0)
    shapes = {"grid": (14, 14, 6), "summary": (6,), "regions": (objects, 6)}
    shapes |= {"classes": (objects, 3), "boxes": (objects, 4)}
    return {name: torch.rand(1, *shape) for name, shape in shapes.items()}


def test_word_vectors_are_those_of_transformers(tiny_bert):
    reference, ours = tiny_bert
    pretrained, words = bert.Pretrained(ours), ["kite", "kites", "zebra", "boat"]
    with torch.no_grad():
        states = [
            reference(torch.tensor([it])).last_hidden_state for it in pretrained.pieces(words)
        ]
    expected = functional.normalize(torch.cat([each.mean(1) for each in states]))
    assert torch.allclose(pretrained.word_vectors(words), expected, atol=1e-5)


def test_region_embedding_is_equation_4():
    network, given = MaskPredict(maskpredict.Recipe(), WIDTHS, [WORDS]), inputs(1)
    given["boxes"] = torch.tensor([[[0.1, 0.2, 0.5, 0.4]]])
    network.visual.data.normal_()

    def normal(values, epsilon):
        return (values - values.mean()) / np.sqrt(values.var() + epsilon)

    known = np.concatenate(
        [
            normal(given["classes"][0, 0].numpy(), 1e-3),
            normal(np.array([0.1, 0.2, 0.6, 0.6, 0.2]), 1e-5),
        ]
    )
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    expected = weights["regions.weight"] @ given["regions"][0, 0].numpy()
    expected += weights["class_and_place.weight"] @ known + weights["visual"]
    assert network.see(given)[0, 1].detach().numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("has_length", [True, False])
def test_word_embedding_is_equation_5(has_length):
    network = MaskPredict(maskpredict.Recipe(length_embedding=has_length), WIDTHS, [WORDS])
    expected = network.words.weight[7] + network.positions.weight[2] + network.levels.weight[4]
    if has_length:
        expected = expected + network.lengths.weight[1]
    assert torch.allclose(network.embed(*torch.tensor([7, 2, 1, 5])), expected)
    assert network.top_of(band_of(11)) == (14 if has_length else 24)


def test_masked_loss_smooths_labels_and_halves_the_end():
    chances = [[0.5, 0.25, 0.25], [0.1, 0.1, 0.8], [0.9, 0.05, 0.05]]

    def smoothed(row, wanted):
        return -0.9 * math.log(row[wanted]) - 0.1 * sum(map(math.log, row)) / 3

    expected = (0.5 * smoothed(chances[0], END) + smoothed(chances[1], 2)) / 1.5
    wanted = torch.tensor([END, 2, IGNORED])
    loss = masked_loss(torch.tensor(chances).log(), wanted, maskpredict.Recipe())
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_from_a_tenth_to_all_positions_are_masked():
    chance, canvas = random.Random(0), Canvas([9] * 14, 1, 3)
    assert {masked(canvas, chance).tokens.count(MASK) for _ in range(300)} == set(range(2, 15))


def test_captions_that_share_a_row_do_not_see_each_other():
    network = MaskPredict(maskpredict.Recipe(), WIDTHS, [WORDS]).eval()
    one, other = Canvas([5, MASK, 7], 0, 1), Canvas([8, 9, MASK, END], 1, 5)
    together = network.read(inputs(), [[one, other]])
    assert torch.allclose(together[0, 3:], network.read(inputs(), [[other]])[0], atol=1e-5)


def test_each_pass_masks_the_least_confident_share():
    seen = []

    def predict(tokens):
        seen.append((tokens[0] == MASK).nonzero()[:, 0].tolist())
        logprobs = torch.full((1, 8, 20), -9.0)
        logprobs[0, range(8), range(5, 13)] = -torch.tensor([1, 8, 2, 7, 3, 6, 4, 5]) / 10
        return logprobs

    tokens, _ = refine(predict, torch.full((1, 8), MASK), passes=4)
    assert seen == [list(range(8)), [1, 3, 4, 5, 6, 7], [1, 3, 5, 7], [1, 3]]
    assert tokens.tolist() == [list(range(5, 13))]
    assert end_damping(3).exp().tolist() == pytest.approx([0.88**3, 0.88**2, 0.88])


def test_augmented_captions_fill_the_levels_that_a_photo_lacks():
    captions = ["A brown dog is lying on a beach.", "A dog rests on the sand near a surfboard."]
    found = levelled(captions, 12)
    assert [caption for caption, _ in found[:2]] == captions
    assert len(set(found)) == 12
    assert len({level for _, level in found}) > len({level for _, level in found[:2]})
    assert all(abs(paper_score(it, Lexicon()).level - level) <= 1 for it, level in found)


@pytest.mark.parametrize(("objects", "places"), [(10, 206), (0, 196)])
def test_attention_is_one_softmax_over_cells_and_objects(objects, places):
    network = Attend(attend.Recipe(objects=objects), WIDTHS, [WORDS]).eval().requires_grad_(False)
    given = inputs(10)
    memory, state = network.look(given)
    _, context, attention = network.step(memory, state, torch.zeros(1, 256))
    query = network.query.weight @ state[0][0]
    energies = [math.exp(network.energy.weight[0] @ (key + query).tanh()) for key in memory.keys[0]]
    assert len(energies) == places
    assert attention[0].tolist() == pytest.approx([it / sum(energies) for it in energies], rel=1e-4)
    cells = attention[0, :196] @ given["grid"].reshape(196, 6) * network.gate(state[0]).sigmoid()
    assert torch.allclose(context[:, :6], cells, atol=1e-6)


def test_bilinear_pooling_is_torch_s_sampler_and_has_a_gradient_for_the_box():
    grid, box = inputs()["grid"], torch.tensor([[[0.4, 0.7, 0.3, 0.8]]], requires_grad=True)
    affine = torch.tensor([[[0.3, 0, 2 * 0.4 - 1], [0, 0.8, 2 * 0.7 - 1]]])
    points = functional.affine_grid(affine, [1, 6, 7, 7], align_corners=False)
    expected = functional.grid_sample(grid.permute(0, 3, 1, 2), points, "bilinear", "border", False)
    pooled = geometry.bilinear_pool(grid, box, 7)
    assert torch.allclose(pooled[0, 0], expected[0].flatten(1).T, atol=1e-5)
    pooled.sum().backward()
    assert box.grad.all()


def test_anchors_offsets_and_overlaps():
    anchors = geometry.anchors(14)
    assert anchors.shape == (14 * 14 * 9, 4)
    assert anchors[9 + 4].tolist() == pytest.approx([1.5 / 14, 0.5 / 14, 0.36, 0.36])
    start, target = torch.tensor([[0.5, 0.5, 0.2, 0.4]]), torch.tensor([[0.6, 0.4, 0.4, 0.4]])
    offsets = geometry.offsets_to(target, start)
    assert offsets[0].tolist() == pytest.approx([0.5, -0.25, math.log(2), 0], abs=1e-6)
    assert torch.allclose(geometry.moved(start, offsets), target)
    assert geometry.overlaps(start, target).item() == pytest.approx(0.06 / 0.18)
    boxes = torch.cat([start, target, start])
    assert geometry.suppress(boxes, torch.tensor([1.0, 2, 3]), 0.5, 9) == [2, 1]


def test_sampling_takes_half_positive_and_nothing_between_the_thresholds():
    widths = torch.tensor([0.75] * 200 + [0.5] * 200 + [0.25] * 200)  # each is its overlap
    proposals = torch.tensor([0.5, 0.5, 1, 1]).repeat(600, 1)
    proposals[:, 2] = widths
    drawn, owners = geometry.sample(proposals, torch.tensor([[0.5, 0.5, 1, 1]]), 256)
    assert widths[drawn].tolist() == [0.75] * 128 + [0.25] * 128
    assert len(owners) == 128


def test_fusion_attention_is_equations_3_to_5():
    fusion = FusionNetwork(dense.Recipe(fusion_width=2), 9)
    fusion.combine.weight.data = torch.tensor([[1.0, 0, 0, 0], [0, 1, 1, 0]])
    states = torch.tensor([[[9.0, 9], [1, 0], [0, 1]]])
    source = Source(states, states, torch.tensor([[[True, False, False]]]))
    vector = fusion.attend(source, torch.tensor([[math.log(3), 0]]))  # weights 3/4 and 1/4
    assert vector[0].tolist() == pytest.approx([math.tanh(0.75), math.tanh(0.25 + math.log(3))])


def test_adjectives_become_tags_and_can_be_put_back():
    sentence = "A black and white dog sits on an old wooden bench"
    assert " ".join(text.tagged(sentence)) == "a <adjective> dog sits on a <adjective> bench"
    assert text.attribute_texts(sentence) == ["black and white dog", "old wooden bench"]
    pairs = [("black-and-white", "dog"), ("old", "bench"), ("wooden", "bench")]
    assert text.restorable([sentence]) == pairs


def test_iapr_s_clauses_and_attributes_make_one_source():
    description = "a yellow building in the background; two cars;"
    source = text.source_of(text.clauses_of(description), text.attribute_texts(description))
    expected = "a <adjective> building in the background . two cars . <adjective> building ."
    assert " ".join(source) == expected


def test_the_caption_most_like_the_regions_is_the_target():
    vectors = dict(
        zip(
            ["dog", "puppy", "bus", "a"],
            np.float32([[1, 0], [1, 0.2], [0, 1], [0, 9]]),
            strict=True,
        )
    )
    assert text.most_alike(["A bus.", "A puppy.", "Zzz."], ["a dog"], vectors, 1) == ["A puppy."]


def test_published_recipes_have_the_published_sizes():
    widths = dict.fromkeys(WIDTHS, 2048) | {"classes": 91}
    with torch.device("meta"):
        bert_base = MaskPredict(maskpredict.RECIPES["paper"], widths, [WORDS])
        lstm = Attend(attend.RECIPES["paper"], widths, [WORDS])
        regions = DenseCaptionNet(dense.RECIPES["paper"], widths, [WORDS, WORDS])
    assert sum(it.numel() for it in bert_base.layers.parameters()) == 85_054_464
    assert lstm.cell.hidden_size == lstm.query.out_features == 512
    assert regions.regions.recognition[0].weight.shape == (4096, 512 * 7 * 7)
    assert (regions.fusion.encoder.num_layers, regions.fusion.encoder.hidden_size) == (2, 200)
    assert dense.RECIPES["paper"].samples == 256


def test_reduction_keeps_the_axis_that_varies():
    rows = torch.tensor([[1.0, 5, 7], [3, 5, 7], [5, 5, 7]])
    reduction = Reduction(3, 1)
    reduction.fit(rows)
    assert reduction(rows)[:, 0].tolist() == pytest.approx([-(1.5**0.5), 0, 1.5**0.5], abs=1e-5)


def test_a_box_is_spread_over_the_cells_that_it_covers():
    cells = coverage(np.float32([[1 / 14, 0, 1.5 / 14, 1 / 14], [1, 1, 0, 0]]))
    assert cells[0, :4] == pytest.approx([0, 2 / 3, 1 / 3, 0], abs=1e-5)
    assert cells[1, -1] == pytest.approx(1)


def test_rare_words_are_dropped_only_where_there_is_enough_text():
    assert Vocabulary.of([["a"] * 99, ["b"]], 5).numbers("ab") == [len(SPECIAL), UNKNOWN]
    assert UNKNOWN not in Vocabulary.of([["a", "b"]], 5).numbers("ab")
