import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellwise import RequestError
from tellwise.language.clip_tokens import VOCABULARY, count_tokens
from tellwise.language.scoring import open_lexicon
from tellwise.request import Request
from tellwise.search.attempts import plan
from tellwise.search.frame import Frame
from tellwise.search.limits import measure, require_room

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def reference():
    from transformers import CLIPTokenizer

    return CLIPTokenizer.from_pretrained(VOCABULARY.folder())


def test_the_vocabulary_is_clips(reference):
    """These are the ids in CLIP's own documentation."""
    assert reference("a photo of a cat").input_ids == [49406, 320, 1125, 539, 320, 2368, 49407]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("abcdeST ohwx,.'-_\"()019éñß猫🙂\n", max_size=40))
def test_the_count_is_that_of_transformers(reference, text):
    assert count_tokens(text) == len(reference(text, add_special_tokens=False).input_ids)


def test_a_caption_over_the_limit_says_so():
    text, lexicon = "ohwx, a dog sits on a couch.", open_lexicon(None)
    tokens = count_tokens(text)
    assert measure(text, Request.of(max_tokens=tokens), lexicon).caption.met
    unmet = measure(text, Request.of(max_tokens=tokens - 1), lexicon).caption.unmet
    assert unmet == (f"{tokens} tokens, over {tokens - 1}",)


def test_the_search_leaves_room_for_the_prefix_the_suffix_and_the_full_stop():
    text = "ohwx style, a dog sits on grass. 4k"
    request = Request.of(max_tokens=count_tokens(text), prefix="ohwx style,", suffix="4k")
    rules = plan(request, Frame.of(request))[0].rules
    assert rules.allows("A dog sits on", " grass", 0.0)
    assert not rules.allows("A dog sits on green", " grass", 0.0)


def test_a_limit_too_small_for_the_prefix_is_refused():
    with pytest.raises(RequestError, match=r"limit of 5 is too small for the prefix \(5 tokens\)"):
        require_room(Request.of(max_tokens=5, prefix="a photo of my own"))
    require_room(Request.of(max_tokens=7, prefix="a photo of my own"))
