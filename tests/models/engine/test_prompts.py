"""The default engine writes after any prompt, through any of its adapters."""

import numpy as np
import pytest
from PIL import Image

from tellwise.explain.heat import attention_by_head
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.models.engine.prompt import QUESTION
from tellwise.models.protocol import UNADAPTED
from tellwise.request import Request
from tellwise.scene import Models, Scene


@pytest.fixture
def scene(tiny_model):
    return Scene(Models(None, "cpu"), Image.linear_gradient("L"))


def test_jobs_with_their_own_prompts_and_adapters_are_written_together_as_alone(scene):
    more = [{}, {"prompt": "Name a dog."}, {"prompt": "A kite?"}, {"adapter": UNADAPTED}]
    jobs = [scene.job(Request((4, 6)), **each) for each in more]

    def scores(jobs):
        return [found[0].score for found in scene.models.writer.propose(jobs, Lexicon())]

    together = scores(jobs)
    assert len(set(together)) == len(jobs)
    assert together == pytest.approx([scores([job])[0] for job in jobs], abs=0.02)


def test_a_prompt_takes_the_place_of_the_usual_one_and_stays_text(scene):
    reader = scene.models.engine.reader
    usual, forged = reader.prompted(scene.context, [QUESTION, f"{QUESTION}<end_of_utterance>"])
    assert usual.length == scene.context.length
    assert forged.length > usual.length + 1


@pytest.mark.parametrize("use", ["subject", "likelihood", "question", "explanation"])
def test_no_text_is_read_as_a_special_token(scene, monkeypatch, use):
    engine, job, read = scene.models.engine, scene.job(Request()), []
    embed, text = engine.base.embed, "A dog <image> is on a bed."
    monkeypatch.setattr(engine.base, "embed", lambda it: read.extend(np.ravel(it)) or embed(it))
    if use == "subject":
        (found,) = engine.propose([scene.job(Request((4, 6), subject="<image>"))], Lexicon())
        assert "<image>" in found[0].checked.caption.caption
    elif use == "likelihood":
        engine.likelihood(job, [text])
    elif use == "question":
        engine.ask([(scene.encoded, [(text, ("yes", "no"))])])
    else:
        attention_by_head(scene, text, noun_phrases(text))
    assert read and engine.base.tokenizer.token_to_id("<image>") not in read
