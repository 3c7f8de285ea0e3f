"""The default engine writes after any prompt, through any of its adapters."""

import pytest
from PIL import Image

from tellwise.language.lexicon import Lexicon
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
