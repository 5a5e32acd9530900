"""Nothing that is concealed shows again until an instructor unhides it."""

import random
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError

from phrasemine_app.engine.contract.corrections import Merge, Regrain
from phrasemine_app.models import Resource
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.mining import batches, mine_batch
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.topics import arranging, curate, recording
from tests.services import actions


def concealed(course):
    return set(course.placements.filter(topic__concealed=True).values_list("pk", flat=True))


def on_the_map(course):
    """The resources that some topic lists for learners."""
    viewer = Viewer(course)
    lists = (rows for t in viewer.topics() for rows in (viewer.members(t), viewer.overlapping(t)))
    return {row.pk for rows in lists for row in rows}


@pytest.fixture
def stays_hidden(course, mine):
    """Check at once, after a worker has run, and after a rebuild."""

    def check(resources, *, exactly=True):
        for step in (
            lambda: None,
            lambda: mine(course),
            lambda: (work.rebuild(course), mine(course)),
        ):
            step()
            assert concealed(course) >= resources
            assert not on_the_map(course) & resources
        assert concealed(course) == resources or not exactly
        assert integrity.faults(course) == []

    return check


def leaves(course):
    return list(course.topics.filter(own_size__gt=2).exclude(parent=None).order_by("number"))


def resources_of(topic):
    return list(Resource.objects.filter(placement__topic=topic).order_by("pk"))


def test_what_would_show_a_hidden_topic_is_refused(sample_course):
    leaf = leaves(sample_course)[0]
    elsewhere = next(t for t in leaves(sample_course) if t.ancestor_ids[0] != leaf.ancestor_ids[0])
    curate.hide(leaf)
    curate.hide(elsewhere.parent)
    shown = next(t for t in leaves(sample_course) if not t.concealed)
    for refused in (
        lambda: curate.merge(leaf, shown),
        lambda: curate.merge(leaf, leaf.parent),
        lambda: curate.merge(elsewhere, shown),
        lambda: curate.pin(resources_of(leaf)[0], shown),
        lambda: curate.split(leaf.parent, resources_of(leaf)),
    ):
        with pytest.raises(ValidationError, match="hidden"):
            refused()
    assert sample_course.corrections.count() == 2


def test_a_merge_into_a_hidden_topic_is_hidden_until_it_is_undone(
    mined_course, home, stays_hidden, mine
):
    curate.hide(home("cells-0"))
    hidden = concealed(mined_course)
    merge = curate.merge(home("motion-0"), home("cells-0"))
    assert len(concealed(mined_course)) == 10
    stays_hidden(concealed(mined_course))
    curate.undo(merge)
    stays_hidden(hidden)


def test_a_hidden_subtopic_stays_hidden_when_its_parent_is_merged(sample_course, stays_hidden):
    leaf = leaves(sample_course)[0]
    curate.hide(leaf)
    hidden = concealed(sample_course)
    curate.merge(leaf.parent, next(t for t in leaves(sample_course) if t.parent != leaf.parent))
    stays_hidden(hidden)


def test_a_merge_that_an_earlier_release_allowed_no_longer_shows_it(mined_course, home, mine):
    topic, into = home("cells-0"), home("motion-0")
    curate.hide(topic)
    hidden = concealed(mined_course)
    recording.record(
        mined_course.pk, Merge(recording.reference(topic), recording.reference(into)), None, into
    )
    work.rebuild(mined_course)
    mine(mined_course)
    assert concealed(mined_course) == hidden


@pytest.mark.parametrize("how", ["merge", "move"])
def test_unhiding_one_topic_does_not_show_what_came_from_another(
    mined_course, home, stays_hidden, mine, how
):
    curate.hide(home("cells-0"))
    hidden = concealed(mined_course)
    other = curate.hide(home("motion-0"))
    if how == "merge":
        curate.merge(home("cells-0"), home("motion-0"))
    else:
        curate.pin(mined_course.resources.get(key="cells-0"), home("motion-0"))
    mine(mined_course)
    curate.undo(other)
    stays_hidden(hidden)


def test_unhiding_a_topic_shows_all_that_was_merged_into_it(mined_course, home):
    for key in ("cells-0", "motion-0"):
        curate.hide(home(key))
    curate.merge(home("cells-0"), home("motion-0"))
    actions.unhide(home("motion-0"))
    assert not concealed(mined_course)


def test_a_hidden_part_outlasts_the_undoing_of_its_split(mined_course, home, stays_hidden, mine):
    split = curate.split(home("cells-0"), resources_of(home("cells-0"))[:2])
    mine(mined_course)
    curate.hide(home("cells-0"))
    hidden = concealed(mined_course)
    curate.undo(split)
    stays_hidden(hidden)


def cluster_anew(course, finer):
    """Store the step that an earlier release did, which regroups every resource."""
    return recording.record(course.pk, Regrain(1 if finer else -1), None)


@pytest.mark.parametrize("finer", [False, True], ids=["broader", "finer"])
@pytest.mark.parametrize("broad", [False, True], ids=["leaf", "subject"])
def test_another_grain_neither_shows_nor_hides_anything(sample_course, stays_hidden, finer, broad):
    leaf = leaves(sample_course)[1]
    curate.hide(leaf.parent if broad else leaf)
    hidden = concealed(sample_course)
    addresses = list(sample_course.topics.filter(concealed=True).values_list("address", flat=True))
    steps = [arranging.regrain(sample_course, finer=finer)]
    stays_hidden(hidden)
    for _ in range(3):
        steps.append(cluster_anew(sample_course, finer))
        stays_hidden(hidden)
        assert not Viewer(sample_course).topics().filter(address__in=addresses)
    for step in steps:
        curate.undo(step)
    stays_hidden(hidden)


def test_one_that_joined_later_stays_hidden_too(sample_course, stays_hidden, mine):
    leaf = leaves(sample_course)[0]
    late = resources_of(leaf)[0]
    ingest.unpublish(late)
    mine(sample_course)
    curate.hide(leaf)
    ingest.publish(late)
    mine(sample_course)
    hidden = concealed(sample_course)
    assert late.pk in hidden
    for finer in (True, True, False, False, False, False):
        cluster_anew(sample_course, finer)
        stays_hidden(hidden)


def test_a_topic_hidden_while_a_worker_regroups_never_shows(sample_course, monkeypatch, mine):
    def overtaken(*args):
        monkeypatch.setattr(batches, "_commit", commit)
        for leaf in leaves(sample_course)[::2]:
            curate.hide(leaf)
        hidden.update(concealed(sample_course))
        return commit(*args)

    commit, hidden = batches._commit, set()
    for _ in range(2):
        cluster_anew(sample_course, finer=False)
    monkeypatch.setattr(batches, "_commit", overtaken)
    mine_batch(sample_course.pk)
    assert concealed(sample_course) == hidden
    mine(sample_course)
    assert concealed(sample_course) == hidden


def test_hiding_can_unpublish_too(mined_course, home, mine):
    topic = home("cells-0")
    correction = curate.hide(topic, unpublish=True)
    assert not Viewer(mined_course).resources().filter(key__startswith="cells")
    assert Viewer(mined_course).resources().count() == 10
    mine(mined_course)
    assert curate.hide(topic, unpublish=True) == correction
    ingest.publish(mined_course.resources.all())
    mine(mined_course)
    assert (home("cells-0"), home("cells-0").hidden) == (topic, True)


def test_hiding_does_not_claim_to_unpublish_a_hosts_rows(mined_course, home):
    mined_course.resources.filter(key="cells-1").update(origin="school.lesson:1")
    with pytest.raises(ValidationError, match="elsewhere"):
        curate.hide(home("cells-0"), unpublish=True)
    assert not mined_course.corrections.exists()


@pytest.mark.parametrize("seed", range(4))
def test_no_run_of_other_corrections_shows_what_is_hidden(sample_course, mine, caplog, seed):
    course, chance, hidden, others = sample_course, random.Random(seed), set(), []

    def topic():
        return chance.choice(list(course.topics.filter(retired=False).order_by("number")))

    def resource():
        return chance.choice(list(course.resources.order_by("pk")))

    def hide():
        subject = curate.hide(topic()).instruction.topic
        hidden.update(subject.members)

    def split():
        chosen = topic()
        others.append(curate.split(chosen, resources_of(chosen)[:2]))

    actions = [
        hide,
        split,
        lambda: others.append(curate.rename(topic(), f"Week {len(others)}")),
        lambda: others.append(curate.merge(topic(), topic())),
        lambda: others.append(curate.pin(resource(), topic())),
        lambda: others.append(arranging.regrain(course, finer=chance.random() < 0.3)),
        lambda: others.append(arranging.move(topic(), chance.choice([topic(), None]))),
        lambda: others.append(arranging.create(course, f"Extra {len(others)}", topic())),
        lambda: others and curate.undo(others.pop(chance.randrange(len(others)))),
        lambda: work.rebuild(course),
        lambda: course.resources.filter(pk=resource().pk).update(title=f"Tides {chance.random()}"),
    ]
    for action in [split, hide, *chance.choices(actions, k=25)]:
        with suppress(ValidationError):
            action()
        assert concealed(course) >= hidden
        if chance.random() < 0.7:
            mine(course)
            assert concealed(course) >= hidden
    mine(course)
    assert not on_the_map(course) & hidden
    assert integrity.faults(course) == []
    assert not caplog.records


def test_hiding_can_unpublish_some_parts_of_a_book(course, add_lesson, mine, book):
    add_lesson("cells", 0, body="", file=book())
    mine(course)
    topic = course.topics.filter(own_size__gt=0).first()
    parts = {part.pk for part in resources_of(topic)}
    curate.hide(topic, unpublish=True)
    mine(course)
    assert set(course.resources.filter(published=False).values_list("pk", flat=True)) == parts
