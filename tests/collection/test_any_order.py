"""In any order of edits, picks, outside edits, exports, undos and restarts, no text is lost."""

import itertools
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchmarks.collection_fake import draw
from tellwise.collection.export import clashes
from tellwise.collection.export.outputs import Outputs
from tellwise.collection.export.restore import restore
from tellwise.collection.export.run import export
from tellwise.collection.export.sync import sync
from tellwise.collection.review import actions, steering
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.store import edits, history, lessons, replacements
from tellwise.collection.store.collection import Collection
from tellwise.errors import RequestError
from tellwise.results import Candidate, Caption

EVIDENCE = {"learned": 0, "match": 0, "coverage": 0}
OFFERED = tuple(
    Candidate(f"A {name} sits.", 3, 0.5, 3, True, score=0, evidence=EVIDENCE)
    for name in ("cat", "dog", "fox")
)
KINDS = st.sampled_from(["txt", "txt", "caption"])


class Review(RuleBasedStateMachine):
    def __init__(self, top):
        super().__init__()
        self.top, self.numbers = top, itertools.count()
        draw(top / "a.png", 1)
        self.collection = Collection(top)
        refresh(self.collection)
        edits.save_result(self.collection, self.photo, Caption("A cat sits.", 3, 0.5, 3, True), {})
        self.written, self.before, self.after = set(), [], []

    @property
    def photo(self):
        return self.collection.get(1)

    def teardown(self):
        self.collection.close()

    def new_text(self, where):
        # Of a new length, since a clock may not tick between two writes.
        self.written.add(text := f"{where} {'i' * next(self.numbers)}x")
        return text

    def in_file(self, kind):
        file = self.top / f"a.{kind}"
        return file.read_text("utf-8-sig").strip() if file.exists() else None

    def stored(self):
        earlier = history.earlier_texts(self.collection, 1)
        return {self.photo.caption, *(each.caption for each in earlier)}

    def state(self):
        photo = self.photo
        parts = photo.caption, photo.author, photo.approved, photo.imported, photo.rejected
        return parts, self.collection.feedback()

    def act(self, action, *arguments):
        before, revision = self.state(), self.photo.revision
        with suppress(RequestError):
            action(self.collection, self.photo, *arguments)
        if self.photo.revision != revision:
            self.before, self.after = [*self.before, before], []

    def at_the_files(self, work):
        revision = self.photo.revision
        work()
        if self.photo.revision != revision:  # It took in a file's text, where Undo stops.
            self.before, self.after = [], []

    @rule()
    def type(self):
        def spell(collection, photo, text):
            photo = actions.type_text(collection, photo, text, text[:3], None)
            actions.type_text(collection, photo, text, text, None)

        self.act(spell, self.new_text("Inside"))

    @rule(choice=st.integers(0, 2), likes=st.booleans())
    def judge(self, choice, likes):
        self.act(
            *(actions.pick, OFFERED, choice) if likes else (actions.reject, OFFERED, choice, {})
        )

    @rule(action=st.sampled_from([actions.approve, actions.mark_decorative]), value=st.booleans())
    def mark(self, action, value):
        self.act(action, value)

    @rule()
    def turn(self):
        controls = {"style": {"words": next(self.numbers)}, "boxes": []}
        self.act(steering.steer, steering.Turn(controls, controls, controls["style"]), OFFERED[1])

    @rule()
    def replace(self):
        self.act(lambda collection, _: replacements.replace_everywhere(collection, "x", "xy"))
        self.written |= {self.photo.caption} - {""}

    @rule(kind=KINDS, encoding=st.sampled_from(["utf-8", "utf-8-sig"]), is_seen=st.booleans())
    def edit_outside(self, kind, encoding, is_seen):
        # What only that file held, the person has now replaced themselves.
        self.written -= {self.in_file(kind)} - self.stored()
        text = self.new_text("Outside")
        (self.top / f"a.{kind}").write_text(f"{text}\r\n", encoding)
        if is_seen:
            self.at_the_files(lambda: sync(self.collection, [self.photo], write=False))

    @rule(kind=KINDS, is_live=st.booleans())
    def write_files(self, kind, is_live):
        if is_live:
            self.at_the_files(lambda: sync(self.collection, [self.photo], write=True))
            return
        self.at_the_files(lambda: export(self.collection, Outputs((kind,))))
        clashing = [file.kind for _, file in clashes.troubled(self.collection)]
        assert kind in clashing or self.in_file(kind) == (self.photo.caption or None)

    @rule(kind=KINDS)
    def edit_on_both_sides(self, kind):
        self.type()
        self.edit_outside(kind, "utf-8", is_seen=True)
        assert kind in [file.kind for _, file in clashes.troubled(self.collection)]

    @precondition(lambda self: clashes.troubled(self.collection))
    @rule(use_file=st.booleans())
    def settle(self, use_file):
        def choose(collection, photo, text):
            clashes.settle(collection, photo, text, use_file=use_file)

        _, file = clashes.troubled(self.collection)[0]
        self.act(choose, file.text)
        self.write_files(file.kind, is_live=False)

    @rule()
    def restore(self):
        self.at_the_files(lambda: restore(self.collection))

    @rule(steps=st.integers(1, 3))
    def undo(self, steps):
        for _ in self.before[-steps:]:
            self.after.append(self.state())
            edits.undo(self.collection, 1, self.photo.revision)
            assert self.state() == self.before.pop()
        last = history.to_undo(self.collection, 1)
        assert bool(self.before) == bool(last and not last.is_first_draft)

    @rule()
    def redo(self):
        assert bool(history.to_redo(self.collection, 1)) == bool(self.after)
        if self.after:
            self.before.append(self.state())
            edits.redo(self.collection, 1, self.photo.revision)
            assert self.state() == self.after.pop()

    @rule()
    def restart(self):
        self.collection.close()
        self.collection = Collection(self.top)

    @invariant()
    def every_text_of_a_persons_can_be_got_back(self):
        assert self.written <= self.stored() | {self.in_file("txt"), self.in_file("caption")}

    @invariant()
    def at_most_one_pick_teaches(self):
        kinds = [each.event.kind for each in lessons.latest(self.collection, 0, 1000)]
        assert kinds.count("pick") <= 1


def test_every_text_that_a_person_wrote_can_always_be_got_back(tmp_path_factory):
    run_state_machine_as_test(
        lambda: Review(tmp_path_factory.mktemp("review")),
        settings=settings(max_examples=40, stateful_step_count=30),
    )
