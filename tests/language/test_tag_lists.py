import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise import RequestError
from tellwise.language.tag_lists import one_tag, tags_in, with_tag, with_tag_renamed, without_tag

WORDS = ["dog", "red hat", "st. bernard", "1girl", "long_hair", ":d", "猫", "the beatles", "u.s."]
tags = st.sampled_from(WORDS)
captions = st.lists(tags, min_size=1, max_size=5, unique=True).map(", ".join) | st.sampled_from(
    ["A dog sits.", "ohwx, a man wears a red, white, and blue hat. It is a close-up."]
)


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("dog,red hat ,\n outdoors,", ["dog", "red hat", "outdoors"]),
        ("A man wears a red, white, and blue hat.", []),
        ("Cats, dogs, and birds.", []),
        ("ohwx, zwx style, a dog runs, wearing a hat.", ["ohwx", "zwx style"]),
        ("Rex, a dog runs.", ["Rex"]),
        ("the beatles, A band plays., 35mm", ["the beatles", "35mm"]),
        ("st. bernard, St. Paul, u.s., !?", ["st. bernard", "St. Paul", "u.s.", "!?"]),
        ("dog, a long run of words that is no tag at all", ["dog"]),
    ],
)
def test_a_sentences_commas_part_no_tags(caption, expected):
    assert tags_in(caption) == expected


@given(captions, tags)
def test_an_added_tag_is_there_once_and_can_be_removed(caption, tag):
    added = with_tag(caption, tag)
    assert tags_in(added).count(tag) == 1
    assert with_tag(added, tag.upper()) == added
    assert tags_in(without_tag(added, tag)) == [it for it in tags_in(caption) if it != tag]


def test_a_trigger_word_moves_to_the_front():
    assert with_tag("dog, OHWX, hat", "ohwx", first=True) == "ohwx, dog, hat"
    assert with_tag("A dog sits.", "ohwx", first=True) == "ohwx, A dog sits."


def test_only_whole_tags_change_and_the_rest_keeps_its_spacing():
    assert without_tag("hot dog,dog,  dog bed", "Dog") == "hot dog,  dog bed"
    assert with_tag_renamed("cafe\u0301,hot dog , dog", "café", "bar") == "bar,hot dog , dog"
    assert with_tag_renamed("puppy, hat, dog", "dog", "puppy") == "puppy, hat"
    assert without_tag("A dog, a cat, a hen.", "a cat") == "A dog, a cat, a hen."


@pytest.mark.parametrize("typed", [" ", "dog, cat", "A dog sits.", "a b c d e f g"])
def test_what_would_not_be_read_back_as_a_tag_is_refused(typed):
    with pytest.raises(RequestError, match="a tag"):
        one_tag(typed)
