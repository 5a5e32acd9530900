"""Arranging the tree, and that undoing any correction restores what was there."""

import json
import random
from contextlib import suppress
from importlib.resources import files

import pytest
from django.core.exceptions import ValidationError

from phrasemine_app.models import FormerLabel, Resource, UncorrectedTree
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.topics import arranging, curate
from phrasemine_app.services.topics.descriptions import described

SAMPLE = files("elearning_site") / "sample_course"


def tree(course, staff=True):
    """Each topic in order, with all that a correction can change."""
    topics = Viewer(course, is_staff=staff).topics()
    addresses = dict(course.topics.values_list("pk", "address"))
    return [
        (t.address, addresses.get(t.parent_id), t.title, t.written_summary, t.concealed, keys(t))
        for t in topics
    ]


def keys(topic):
    return set(topic.placements.values_list("resource__key", flat=True))


def lesson(course, name):
    return course.resources.get(key__contains=name)


def home_of(course, name):
    return lesson(course, name).placement.topic


def top_of(course, name):
    home = home_of(course, name)
    return course.topics.get(pk=[*home.ancestor_ids, home.pk][0])


def rebuild(course):
    work.rebuild(course)
    work.mine(course)


def own_topic(course):
    made = arranging.create(course, "Revision", top_of(course, "organelles"))
    curate.pin(lesson(course, "inflation"), made.topic)
    return made


CORRECTIONS = {
    "broader": lambda c: arranging.regrain(c, finer=False),
    "finer": lambda c: arranging.regrain(c, finer=True),
    "ban": lambda c: curate.ban(c, home_of(c, "kinetic-energy").label.split()[-1]),
    "merge": lambda c: curate.merge(home_of(c, "organelles"), home_of(c, "inflation")),
    "move": lambda c: arranging.move(home_of(c, "organelles"), home_of(c, "inflation")),
    "reorder": lambda c: arranging.reorder(top_of(c, "organelles"), None),
    "summarise": lambda c: curate.summarise(home_of(c, "organelles"), "What cells are made of."),
    "create": own_topic,
}


@pytest.mark.parametrize("kind", CORRECTIONS)
def test_a_correction_outlasts_a_rebuild_and_a_copy_and_undo_restores_all(
    sample_course, mine, kind
):
    course, before = sample_course, tree(sample_course)
    correction = CORRECTIONS[kind](course)
    mine(course)
    corrected = tree(course)
    assert corrected != before
    copy = copy_course(course, "next", "Science")
    rebuild(course)
    mine(copy)
    assert tree(course) == tree(copy) == corrected

    curate.undo(correction)
    curate.undo(copy.corrections.first())
    work.rebuild(copy)
    for each in (course, copy):
        mine(each)
        assert tree(each) == before
        assert not each.corrections.exists()
        assert integrity.faults(each) == []
    assert not UncorrectedTree.objects.exists()


@pytest.mark.parametrize("seed", range(3))
def test_undoing_a_run_of_corrections_in_any_order_restores_the_tree(sample_course, mine, seed):
    course, chance, before = sample_course, random.Random(seed), tree(sample_course)

    def topic():
        return chance.choice(list(course.topics.filter(retired=False).order_by("number")))

    actions = [
        lambda: arranging.create(course, f"Extra {chance.random()}", topic()),
        lambda: arranging.move(topic(), chance.choice([topic(), None])),
        lambda: arranging.reorder(topic(), None),
        lambda: arranging.regrain(course, finer=chance.random() < 0.5),
        lambda: curate.rename(topic(), f"Week {chance.random()}"),
        lambda: curate.merge(topic(), topic()),
        lambda: curate.hide(topic()),
        lambda: curate.ban(course, topic().label),
        lambda: curate.pin(chance.choice(list(course.resources.order_by("pk"))), topic()),
    ]
    for action in chance.choices(actions, k=10):
        with suppress(ValidationError):
            action()
        if chance.random() < 0.6:
            mine(course)
    mine(course)
    corrected = tree(course)
    rebuild(course)
    assert tree(course) == corrected
    for correction in chance.sample(list(course.corrections.all()), course.corrections.count()):
        curate.undo(correction)
        mine(course)
    assert tree(course) == before
    assert integrity.faults(course) == []


def test_finer_never_gives_fewer_topics_nor_broader_more_and_the_last_step_says_so(
    sample_course, mine
):
    for finer in (True, False):
        counts = [len(tree(sample_course))]
        with pytest.raises(ValidationError, match="cannot be made"):  # noqa: PT012
            for _ in range(10):
                arranging.regrain(sample_course, finer=finer)
                mine(sample_course)
                counts.append(len(tree(sample_course)))
        assert len(counts) > 1
        assert counts == sorted(set(counts), reverse=not finer)
        assert not sample_course.placements.filter(topic=None).exists()


@pytest.mark.parametrize("correct", [curate.hide, lambda topic: curate.rename(topic, "Mine")])
def test_broader_keeps_later_uploads_in_a_corrected_topic(sample_course, mine, correct):
    course, late = sample_course, lesson(sample_course, "kinetic-energy")
    Resource.objects.filter(pk=late.pk).unpublish()
    mine(course)
    topic = home_of(course, "potential-energy")
    correct(topic)
    Resource.objects.filter(pk=late.pk).update(published=True)
    mine(course)
    held = keys(topic)
    assert late.key in held
    arranging.regrain(course, finer=False)
    mine(course)
    assert keys(topic) == held


@pytest.mark.parametrize("finer", [True, False])
def test_an_upload_after_a_step_has_its_place_once_that_is_undone(sample_course, mine, finer):
    course, late = sample_course, Resource.objects.filter(key__contains="kinetic-energy")
    late.unpublish()
    mine(course)
    before = [row[:3] for row in tree(course)]
    step = arranging.regrain(course, finer=finer)
    mine(course)
    late.update(published=True)
    mine(course)
    rebuild(course)
    curate.undo(step)
    mine(course)
    assert sorted(row[:3] for row in tree(course)) == sorted(before)
    assert home_of(course, "kinetic-energy") == home_of(course, "potential-energy")


def test_a_finer_step_that_a_broader_one_has_taken_back_has_lapsed(sample_course, mine):
    finer = arranging.regrain(sample_course, finer=True)
    for standing in (True, False):
        mine(sample_course)
        finer.refresh_from_db()
        assert (not described([finer])[0].lapse) == standing
        arranging.regrain(sample_course, finer=False)


def test_corrections_apply_again_after_delete_and_upload(sample_course, mine):
    course = sample_course
    for kind in ("move", "reorder", "summarise", "create"):
        CORRECTIONS[kind](course)
    mine(course)
    corrected = [row[:2] + row[3:] for row in tree(course)]
    course.resources.all().delete()
    mine(course)
    assert [title for _, _, title, *_ in tree(course)] == ["Revision"]
    import_paths(course, [SAMPLE], publish=True, restore_deleted=True)
    mine(course)
    assert [row[:2] + row[3:] for row in tree(course)] == corrected


def test_broader_does_not_merge_the_units_of_an_outline(course, add_lesson, mine):
    for number in range(12):
        add_lesson("cells", number, section=[["Membranes"], ["Organelles"]][number % 2])
    mine(course)
    course.placements.update(topic=None)
    for name in ("Membranes", "Organelles"):
        unit = course.topics.create(number=100 + len(name), label=name)
        course.placements.filter(resource__section=[name]).update(topic=unit)
    course.topics.filter(number__lt=100).delete()
    with pytest.raises(ValidationError, match="cannot be made broader"):
        arranging.regrain(course, finer=False)
    course.resources.update(section=[])
    assert len(arranging.regrain(course, finer=False).instruction.groups) == 1


@pytest.mark.usefixtures("mined_course")
class TestInASmallCourse:
    def test_an_own_topic_is_for_staff_until_it_has_resources(self, course, mine):
        topic = arranging.create(course, "Revision").topic
        for _ in ("before mining", "after"):
            assert Viewer(course, is_staff=True).topic_at(topic.address) == topic
            assert Viewer(course).topic_at(topic.address) is None
            mine(course)
        curate.pin(course.resources.get(key="cells-0"), topic)
        for _ in ("before mining", "after"):
            assert Viewer(course).topic_at(topic.address).count == 1
            mine(course)

    def test_a_move_is_undone_though_later_corrections_saw_its_result(self, course, home, mine):
        group, cells = arranging.create(course, "Science").topic, home("cells-0")
        moves = [arranging.move(home(key), group) for key in ("cells-0", "motion-0")]
        moves.append(arranging.move(home("markets-0"), home("motion-0")))
        curate.rename(home("motion-0"), "Mechanics")
        mine(course)
        curate.undo(moves[0])
        curate.undo(moves[2])
        mine(course)
        assert (home("cells-0"), home("cells-0").parent) == (cells, None)
        assert (home("markets-0").parent, home("motion-0").parent) == (None, group)

    def test_an_earlier_change_of_order_is_undone_by_itself(self, course):
        a, b, c = Viewer(course).topics()
        first = arranging.reorder(c, a)
        arranging.reorder(a, None)
        assert list(Viewer(course).topics()) == [c, b, a]
        curate.undo(first)
        assert list(Viewer(course).topics()) == [b, c, a]

    def test_nothing_moves_out_of_hiding(self, course, home, mine, pages):
        shelf = arranging.create(course, "Later").topic
        arranging.move(home("cells-0"), shelf)
        hides = [curate.hide(shelf), curate.hide(home("motion-0"))]
        with pytest.raises(ValidationError, match="would show it"):
            arranging.move(home("cells-0"), None)
        arranging.create(course, "Secret", shelf)
        arranging.move(home("cells-0"), home("motion-0"))
        mine(course)
        curate.undo(hides[1])
        for _ in ("before mining", "after"):
            assert home("cells-0").concealed
            assert "Secret" not in json.dumps(pages(course))
            mine(course)
        assert not home("motion-0").concealed

    def test_a_repeated_request_makes_one_correction(self, course, home):
        for ask in (
            lambda: arranging.create(course, "Revision"),
            lambda: arranging.reorder(home("cells-0"), None),
            lambda: arranging.move(home("cells-0"), home("motion-0")),
            lambda: curate.summarise(home("cells-0"), "Life."),
        ):
            assert ask() == ask()
        assert course.corrections.count() == 4

    def test_senseless_requests_are_refused(self, course, home):
        arranging.move(home("cells-0"), home("motion-0"))
        for refused in (
            lambda: arranging.move(home("motion-0"), home("cells-0")),
            lambda: arranging.reorder(home("markets-0"), home("cells-0")),
            lambda: arranging.create(course, " "),
            lambda: curate.summarise(home("cells-0"), "x" * 2000),
            lambda: curate.distinguish(course.resources.first()),
        ):
            with pytest.raises(ValidationError):
                refused()
        assert course.corrections.count() == 1

    def test_not_a_duplicate_holds_until_it_is_undone(self, course, add_lesson, mine):
        def flagged(course):
            return course.placements.exclude(duplicate_of=None).count()

        others = flagged(course)
        twin = add_lesson("cells", 0, key="twin")
        mine(course)
        assert flagged(course) == others + 1
        correction = curate.distinguish(twin)
        assert curate.distinguish(twin) == correction
        copy = copy_course(course, "next", "Next")
        for step in (lambda course: None, mine, rebuild):
            for each in (course, copy):
                step(each)
                assert flagged(each) == others
        curate.undo(correction)
        mine(course)
        assert flagged(course) == others + 1

    def test_the_list_names_topics_as_they_were_and_marks_what_has_lapsed(self, course, home, mine):
        cells, motion = home("cells-0").title, home("motion-0").title
        curate.rename(home("cells-0"), "Life")
        curate.rename(home("cells-0"), "Living things")
        curate.merge(home("cells-0"), home("motion-0"))
        curate.pin(course.resources.get(key="markets-1"), home("motion-0"))
        curate.rename(home("motion-0"), "Science")
        course.resources.filter(key="markets-1").delete()
        mine(course)
        assert [each[1:] for each in described(course.corrections.all())] == [
            (f"Renamed “{cells}” to “Life”", "A later correction has replaced it."),
            ("Renamed “Life” to “Living things”", "Its topic has since been merged or emptied."),
            (f"Merged “Living things” into “{motion}”", ""),
            (f"Put a deleted resource in “{motion}”", "What it applied to is no longer published."),
            (f"Renamed “{motion}” to “Science”", ""),
        ]

    def test_a_former_labels_words_go_with_their_resource(self, course, home):
        label = home("cells-0").label
        merge = curate.merge(home("cells-0"), home("motion-0"))
        course.resources.filter(key__startswith="cells").delete()
        assert not FormerLabel.objects.filter(label=label).exists()
        assert described([merge])[0].sentence.startswith("Merged a topic of 5 resources into")
