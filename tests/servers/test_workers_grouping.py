"""Workers that die or stall while they group learners."""

import os
import signal

import pytest
from django.utils import timezone

from phrasemine_app.formats.activity.events import Event, Person
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.learners import activity, privacy, schedule
from testkit.processes import eventually
from tests.conftest import SUBJECTS
from tests.servers.conftest import ending_its_turn


class Readers:
    """Six of each subject, with keys such as `cells0`, and the groups that they must be in."""

    def __init__(self, course):
        self.course = course
        self.arrive(*(f"{subject}{number}" for subject in SUBJECTS for number in range(6)))
        self.wait()
        self.numbers = {s: course.learners.get(key=f"{s}0").group.number for s in SUBJECTS}
        assert len(set(self.numbers.values())) == len(SUBJECTS)

    def arrive(self, *keys):
        events = [
            ("", Event(Person.known_as(key), resource.key, timezone.now()))
            for key in keys
            for resource in self.course.resources.filter(title=key[:-1])
        ]
        assert activity.record_rows(self.course, events).added == len(events)
        # A few views would wait for the next batch.
        arrived = self.course.learners.filter(key__in=keys).values_list("pk", flat=True)
        schedule.changed(self.course.pk, list(arrived))

    def wait(self):
        eventually(lambda: not schedule.is_behind(self.course), "the groups")

    def assert_grouped(self, count):
        self.wait()
        assert [str(fault) for fault in integrity.faults(self.course)] == []
        learners = self.course.learners.filter(opted_out=False)
        found = dict(learners.values_list("key", "group__number"))
        assert found == {key: self.numbers[key[:-1]] for key in found}
        assert len(found) == count


@pytest.fixture
def readers(site):
    return Readers(site.course)


@pytest.mark.parametrize("point", ["grouping", "in-grouping-commit"])
@pytest.mark.parametrize("anew", [False, True], ids=["update", "regrouping"])
def test_a_process_is_killed_while_it_groups(readers, trap, point, anew):
    held = trap(point)
    if anew:
        schedule.start_afresh(readers.course.pk)
    else:
        readers.arrive("cells6")
    os.kill(held.caught(), signal.SIGKILL)
    readers.arrive("motion6")
    readers.assert_grouped(19 if anew else 20)


def test_a_paused_process_does_not_bring_back_a_learner_who_was_erased(readers, workers, trap):
    held = trap("grouping")
    readers.arrive("cells6")
    pid, erased = held.caught(), readers.course.learners.get(key="cells6")
    os.kill(pid, signal.SIGSTOP)
    try:
        privacy.erase(erased)
        readers.assert_grouped(18)
    finally:
        with ending_its_turn(workers, pid):
            held.release()
            os.kill(pid, signal.SIGCONT)
    readers.assert_grouped(18)
    assert readers.course.learners.filter(pk=erased.pk, shares=[], group=None).exists()
