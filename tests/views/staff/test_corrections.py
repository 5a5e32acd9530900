"""The correction tools. What the engine makes of a correction is tested with the engine."""

import re

from phrasemine_app.models import Correction, Topic
from tests.views.filled import address, filled_course


def latest():
    return Correction.objects.last()


def test_a_rename_shows_at_once_and_can_be_undone(it, as_staff):
    url = address("rename", it.course, it.cells.address)
    renamed = as_staff.post(url, {"text": "Life"}, follow=True)
    assert renamed.context["topic"].title == "Life"
    undo = address("undo", it.course, latest().pk)
    assert undo in renamed.text
    undone = as_staff.post(undo, {"topic": it.cells.address}, follow=True)
    assert undone.context["topic"].title == "Cells"


def test_a_hidden_topic_is_gone_for_learners_and_marked_for_staff(it, as_staff, as_learner):
    response = as_staff.post(address("hide", it.course, it.cells.address), follow=True)
    assert "Hidden from learners" in response.text
    assert as_learner.get(address("topic", it.course, it.cells.address)).status_code == 404


def test_a_merge_offers_near_topics_finds_others_and_ends_on_the_survivor(it, as_staff):
    url = address("merge", it.course, it.mechanics.address)
    assert as_staff.get(url).context["choices"] == [it.energy, it.physics]
    assert as_staff.get(url, {"q": "cel"}).context["choices"] == [it.cells]
    assert as_staff.get(url, {"q": "forces"}).context["choices"] == []
    response = as_staff.post(url, {"topic": it.cells.address}, follow=True)
    assert response.context["topic"] == it.cells
    assert "Merged “Mechanics” into “Cells”" in response.text


def test_a_split_takes_some_resources_but_not_all(it, as_staff):
    url = address("split", it.course, it.energy.address)
    assert "but not all" in as_staff.post(url, {"resource": [it.work.pk, it.copy.pk]}).text
    as_staff.post(url, {"resource": [it.copy.pk]})
    assert latest().instruction.part.members == (it.copy.pk,)


def test_a_resource_in_no_topic_can_be_moved_to_one(it, as_staff):
    url = address("move", it.course, it.stray.pk)
    assert it.cells in as_staff.get(url).context["choices"]
    as_staff.post(url, {"topic": it.cells.address})
    assert (latest().kind, latest().resource, latest().topic) == ("pin", it.stray, it.cells)


def test_course_wide_corrections_are_listed(it, as_staff):
    as_staff.post(address("ban", it.course), {"text": "net force"})
    as_staff.post(address("regrain", it.course), {"grain": "broader"})
    listed = as_staff.get(address("corrections", it.course)).context["corrections"]
    assert [each.sentence for each in listed[:2]] == [
        "Made the topics broader, with 1 fewer",
        "Banned the phrase “net force”",
    ]


def test_a_step_that_can_change_nothing_says_so(it, as_staff):
    response = as_staff.post(address("regrain", it.course), {"grain": "finer"}, follow=True)
    assert "cannot be made finer" in response.text
    assert latest() == it.correction


def test_a_correction_that_cannot_be_made_says_why(it, as_staff):
    url = address("rename", it.course, it.cells.address)
    assert "Type some words" in as_staff.post(url, {"text": " "}, follow=True).text
    Topic.objects.filter(pk=it.cells.pk).update(retired=True, successor=it.energy)
    assert "since been merged" in as_staff.post(url, {"text": "Life"}, follow=True).text
    assert latest() == it.correction


def test_another_courses_corrections_and_topics_are_out_of_reach(it, as_staff):
    other = filled_course("other")
    as_staff.post(address("undo", it.course, other.correction.pk))
    as_staff.post(address("move", it.course, it.stray.pk), {"topic": other.cells.address})
    assert list(Correction.objects.filter(undone=False)) == [it.correction, other.correction]


def test_a_double_click_on_broader_is_one_step_and_the_next_page_takes_another(it, as_staff):
    def form():
        page = as_staff.get(address("corrections", it.course)).text
        return {"grain": "broader", "after": re.search(r'name="after" value="(\d+)"', page)[1]}

    steps, url, first = (
        Correction.objects.filter(kind="regrain"),
        address("regrain", it.course),
        form(),
    )
    as_staff.post(url, first)
    steps.update(mined=True)
    assert "Already done" in as_staff.post(url, first, follow=True).text
    assert steps.count() == 1
    as_staff.post(url, form())
    assert steps.count() == 2


def test_a_double_click_on_merge_is_no_error(it, as_staff):
    url = address("merge", it.course, it.mechanics.address)
    for _ in range(2):
        response = as_staff.post(url, {"topic": it.cells.address}, follow=True)
    assert response.context["topic"] == it.cells
    assert Correction.objects.filter(kind="merge").count() == 1


def test_the_hide_form_says_what_stays_readable_and_can_unpublish(it, as_staff):
    assert "can still read" in as_staff.get(address("topic", it.course, it.energy.address)).text
    as_staff.post(address("hide", it.course, it.energy.address), {"unpublish": "on"})
    it.work.refresh_from_db()
    assert not it.work.published


def test_choosers_and_the_staff_map_mark_a_hidden_topic(it, as_staff):
    def marks():
        return [as_staff.get(url).text.count(">Hidden</span>") for url in urls]

    urls = [
        address("course", it.course),
        address("merge", it.course, it.mechanics.address) + "?q=cells",
        address("move", it.course, it.stray.pk),
    ]
    before = marks()
    as_staff.post(address("hide", it.course, it.cells.address))
    assert all(now > was for now, was in zip(marks(), before, strict=True))
