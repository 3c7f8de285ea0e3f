import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise.models.server import repairs
from tellwise.models.server.answers import logprobs_of
from tellwise.models.server.client import Reply
from tellwise.models.server.replies import is_blind, sentences_in

DOG = "A dog runs on a beach"


@pytest.mark.parametrize(
    "reply",
    [
        f"{DOG}.",
        f'"{DOG}."',
        f"\u201c{DOG}.\u201d (6 words)",
        f"Sure! Here's a caption for the image:\n\n**{DOG}.**\n\nLet me know if you want more!",
        f"Here is a one-sentence description: {DOG}.",
        f"**Caption:** {DOG}. \U0001f436",
        f"# Image Description\n\n{DOG}.",
        f"Here are some options:\n\n1. {DOG}.\n2. A puppy plays.",
        f"The image has these parts:\n\n1. **Main subject**: {DOG}.\n2. **Sky**: It is blue.",
        f"* {DOG}\n* A puppy plays",
        f"```text\n{DOG}.\n```",
        f"<think>\nIt is a dog. Or a fox?\n</think>\n\n{DOG}.",
        f"It is a dog, I think.\n</think>\n{DOG}.",
        f"\u25c1think\u25b7It is a dog.\u25c1/think\u25b7{DOG}.",
        f"<|channel|>analysis<|message|>A dog.<|end|><|channel|>final<|message|>{DOG}.",
        f"<|begin_of_box|>{DOG}.<|end_of_box|>",
        f"<answer>{DOG}.</answer>",
        f"<p>{DOG}.</p>",
        f'{{"caption": "{DOG}."}}',
        f'```json\n{{"caption": "{DOG}."}}\n```',
        f"You're right, I apologize. {DOG}.",
        f"Assistant: {DOG}.",
        "The image shows a dog runs on a beach.",
        "In this picture we can see a dog runs on a beach.",
    ],
)
def test_the_caption_is_found_among_whatever_surrounds_it(reply):
    assert sentences_in(reply) == [DOG]


@pytest.mark.parametrize(
    "text",
    [
        'A sign says "Stop. Look" in St. Louis',
        "A U.S. flag flies 3.5 metres up",
        "This image viewer shows a cat",
        "A tag with the price $5 * 2",
        "A sign reads: The road is closed",
        "Okay signs are made by two divers",
    ],
)
def test_a_plain_sentence_is_left_alone(text):
    assert sentences_in(f"{text}.") == [text]


@pytest.mark.parametrize("reply", ["", "<think>It is", "I'm sorry, I can't help.", "...", "Sure!"])
def test_a_reply_may_hold_no_caption(reply):
    assert sentences_in(reply) == []


def test_a_sentence_that_the_token_limit_cut_is_dropped():
    assert sentences_in(f"{DOG}. Behind it is a", is_cut=True) == [DOG]


@given(st.text())
def test_any_reply_gives_lines_of_plain_text(reply):
    assert all(it.isprintable() and it.strip() for it in sentences_in(reply))


def test_a_model_that_sees_nothing_is_told_from_one_that_sees_no_dog():
    assert is_blind("I'm sorry, but I cannot see any image in your message.")
    assert not is_blind("No, I don't see a dog in the image.")


@pytest.mark.parametrize(
    ("answers", "text", "likeliest", "expected"),
    [
        (("yes", "no"), "No, there is no dog.", None, "no"),
        (("yes", "no"), "**Yes**, there is no doubt.", None, "yes"),
        (("yes", "no"), "It is hard to tell.", None, "no"),
        (("yes", "no"), "<think>No wait.</think>Yes", None, "yes"),
        (tuple("0123456789"), "There are three cows.", None, "3"),
        (tuple("0123456789"), "12", {"1": -0.1, "2": -3.0}, "9"),
        (("red", "purple"), "Purple", {"Pur": -0.1, "Red": -3.0}, "purple"),
    ],
)
def test_the_likeliest_answer_is_the_one_given(answers, text, likeliest, expected):
    tokens = [(next(iter(likeliest)), likeliest)] if likeliest else []
    logprobs = logprobs_of(answers, Reply(text, False, False, tokens))
    assert answers[logprobs.argmax()] == expected
    assert np.exp(logprobs).sum() == pytest.approx(1, abs=1e-5)


def test_a_sentence_is_shortened_only_where_it_stays_whole():
    text = "A man stands next to a bunch of bananas in a market, holding a bag"
    assert repairs.shortened(text) == [
        "A man stands next to a bunch of bananas in a market",
        "A man stands next to a bunch of bananas",
        "A man stands",
    ]
    assert (
        repairs.shortened("A sink, a fan, a mirror, and a bin")[0] == "A sink, a fan and a mirror"
    )
