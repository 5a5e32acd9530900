"""What holds after every step of any run of saves, corrections, mining and restarts."""

import json
from unittest import mock

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from phrasemine_app.models import Course
from phrasemine_app.services import work
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.mining import batches, engines
from phrasemine_app.services.resources import reading
from tests.editor import Editor, own_word

numbers = st.integers(0, 999)
actions = st.sampled_from(
    ["add", "edit", "edit", "delete", "publish", "restrict", "correct", "correct", "undo"]
)


class Editing(RuleBasedStateMachine):
    def __init__(self, pages):
        super().__init__()
        self.pages = pages
        self.savepoint = transaction.savepoint()
        self.course = Course.objects.create(slug="science", title="Science", language="en")
        self.editor = Editor(self.course)

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)
        engines.store.forget_all()

    @initialize(size=st.sampled_from([12, 4, 0]))
    def fill(self, size):
        for number in range(size):
            self.editor.add(number)
        for number in range(2, size, 3):
            self.editor.edit(number)
        self.mine()

    @rule(action=actions, number=numbers)
    def act(self, action, number):
        getattr(self.editor, action)(number)

    @rule(action=actions, number=numbers)
    def act_and_mine(self, action, number):
        self.act(action, number)
        self.mine()

    @rule(before=actions, meanwhile=actions, number=numbers)
    def act_while_a_worker_computes(self, before, meanwhile, number):
        commit = batches._commit

        def interrupted(*args):
            self.act(meanwhile, number)
            return commit(*args)

        self.act(before, number)
        reading.read_batch(self.course.pk)
        with mock.patch.object(batches, "_commit", interrupted):
            batches.mine_batch(self.course.pk)

    @rule(rebuild=st.booleans())
    def restart(self, rebuild):
        engines.store.forget_all()
        if rebuild:
            work.rebuild(self.course)

    def mine(self):
        work.mine(self.course)
        self.editor.assert_all_mined()

    @invariant()
    def derived_state_matches_the_resources(self):
        assert [str(fault) for fault in integrity.faults(self.course)] == []

    @invariant()
    def nothing_is_lost(self):
        self.editor.assert_nothing_lost()

    @invariant()
    def learners_see_no_word_of_what_is_kept_from_them(self):
        shown = json.dumps(self.pages(self.course)).lower()
        saved = self.editor.saved
        kept = [pk for pk, each in saved.items() if each.restricted or not each.published]
        assert [pk for pk in (*kept, *self.editor.deleted) if own_word(pk) in shown] == []


def test_any_run_of_changes_leaves_the_course_whole(db, pages, caplog):
    run_state_machine_as_test(
        lambda: Editing(pages),
        settings=settings(derandomize=True, max_examples=12, stateful_step_count=20, deadline=None),
    )
    # A batch that raises is logged and tried again, which would hide the error.
    assert not caplog.records
