"""A whole model in one file: it says what it is named, as in `parrot:A dog sleeps.`"""

from tellwise.models.protocol import Model, Spec

ABILITIES = {"a parrot": frozenset()}


class Parrot(Model):
    def __init__(self, sentence):
        self._sentence = sentence

    def encode(self, picture):
        return picture

    def propose(self, jobs, lexicon):
        return [[job.proposal(self._sentence, 0.0, lexicon)] for job in jobs]


def find(name):
    if not name.startswith("parrot:"):
        return None
    return Spec(name, "a parrot", frozenset(), lambda device: Parrot(name.partition(":")[2]))
