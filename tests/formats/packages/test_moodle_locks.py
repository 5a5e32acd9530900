import json
from html import escape

import pytest

from phrasemine_app.formats.document import ReadError
from testkit.samples import items, zipped
from tests.formats.packages.locks import CLOSED, CLOSES, LATER, OPEN, OPENS, states, tags
from tests.formats.packages.test_exports import lesson_pages, moodle_backup

PAST, FUTURE = 1_000_000_000, int(LATER.timestamp())
GROUP = {"type": "group", "id": 1}


def activity(kind="page", fields="<content>Text.</content>", module="", stored=(), more=None):
    """The items of a backup's one activity. `stored` has each file's area, name and fields."""
    files = moodle_backup() | (more or {})
    files["moodle_backup.xml"] = files["moodle_backup.xml"].replace("name>page<", f"name>{kind}<")
    files["activities/page_1/module.xml"] = tags(module=module)
    files[f"activities/page_1/{kind}.xml"] = (
        f'<activity contextid="9"><{kind}>{fields}</{kind}></activity>'
    )
    common = tags(contenthash="resource", contextid=9, component=f"mod_{kind}", filepath="/")
    listed = (
        tags(file=common + tags(filearea=area, filename=name) + rest) for area, name, rest in stored
    )
    files["files.xml"] = tags(files="".join(listed))
    return [item for item in items("a.mbz", zipped(files)) if item.key.startswith("page_1")]


def since(time):
    return {"type": "date", "d": ">=", "t": time}


def until(time):
    return {"type": "date", "d": "<", "t": time}


def tree(operator, *parts):
    return {"op": operator, "c": parts}


@pytest.mark.parametrize(
    ("rule", "state"),
    [
        (tree("&"), OPEN),
        (tree("&", since(PAST), since(PAST + 1)), OPEN),
        (tree("&", since(PAST), since(FUTURE)), OPENS),
        (tree("&", since(PAST), until(FUTURE)), CLOSES),
        (tree("&", until(PAST)), CLOSED),
        (tree("&", since(FUTURE), GROUP), CLOSED),
        (tree("|", since(FUTURE), GROUP), OPENS),
        (tree("|", since(PAST), GROUP), OPEN),
        (tree("|", until(FUTURE), since(FUTURE)), OPEN),
        (tree("!&", GROUP), CLOSED),
        (tree("!&", since(PAST)), CLOSED),
        (tree("!&", since(PAST), since(FUTURE)), CLOSES),
        (tree("!|", since(PAST), since(FUTURE)), CLOSED),
        (tree("!|", tree("!&", since(FUTURE), since(PAST))), OPENS),
        (tree("&", since("soon")), CLOSED),
        (tree("?", since(PAST)), CLOSED),
        (tree("&", {"type": "date"}), CLOSED),
        ("text", CLOSED),
    ],
)
def test_an_availability_rule_is_open_when_it_lets_every_learner_in(rule, state):
    module = tags(availability=escape(json.dumps(rule)))
    assert states(activity(module=module)) == {"page_1": state}


@pytest.mark.parametrize(
    ("settings", "state"),
    [
        (tags(availablefrom=FUTURE, availableuntil=0), OPENS),
        (tags(availablefrom=PAST, availableuntil=FUTURE, availability_info=""), CLOSES),
        (tags(availableuntil=PAST), CLOSED),
        (tags(availability_info=tags(availability=tags(sourcecmid=9))), CLOSED),
        (tags(availability=tags(sourcecmid=9)), CLOSED),
        (tags(availability_field=tags(userfield="city")), CLOSED),
        (tags(availability="{cut"), CLOSED),
        (tags(availability="$@NULL@$", visible=1), OPEN),
        (tags(visibleoncoursepage=0), CLOSED),
        (tags(visible="?"), CLOSED),
    ],
)
def test_an_activity_and_a_section_are_closed_in_the_same_ways(settings, state):
    assert states(activity(module=settings)) == {"page_1": state}
    section = {"sections/1/section.xml": tags(section=settings)}
    assert states(activity(more=section)) == {"page_1": state}


def barred(role):
    override = tags(roleid=role, capability="mod/page:view", permission=-1000)
    return {
        "roles.xml": f'<roles><role id="4">{tags(archetype="guest")}</role></roles>',
        "activities/page_1/roles.xml": tags(roles=tags(override=override)),
    }


@pytest.mark.parametrize(
    ("more", "state"),
    [
        (barred(5), CLOSED),
        (barred(4), OPEN),
        ({"course/course.xml": tags(course=tags(visible=0))}, CLOSED),
        ({"sections/1/section.xml": tags(section=tags(groupingid=3))}, CLOSED),
        (
            {
                "course/course.xml": tags(course=tags(numsections=4)),
                "sections/1/section.xml": tags(section=tags(number=5)),
            },
            CLOSED,
        ),
    ],
)
def test_an_activity_is_closed_by_what_is_around_it(more, state):
    assert states(activity(more=more)) == {"page_1": state}


@pytest.mark.parametrize(
    ("kind", "settings", "state"),
    [
        ("lesson", tags(deadline=PAST), CLOSED),
        ("lesson", tags(available=PAST, deadline=FUTURE), CLOSES),
        ("lesson", tags(overrides=tags(override=tags(available=FUTURE))), OPENS),
        ("scorm", tags(timeopen=FUTURE, timeclose=0), OPENS),
        ("scorm", tags(timeclose=PAST), CLOSED),
        ("data", tags(timeavailablefrom=FUTURE), OPENS),
        ("assign", tags(allowsubmissionsfromdate=FUTURE, alwaysshowdescription=0), OPENS),
        ("assign", tags(allowsubmissionsfromdate=FUTURE, alwaysshowdescription=1), OPEN),
        ("forum", tags(cutoffdate=PAST), OPEN),
    ],
)
def test_an_activitys_own_dates_close_it(kind, settings, state):
    found = activity(kind, tags(intro="Task.") + settings + lesson_pages())
    assert set(states(found).values()) == {state}


def test_a_lesson_needs_no_intro():
    assert len(activity("lesson", lesson_pages())) == 2


@pytest.mark.parametrize(("setting", "state"), [(1, CLOSED), (0, OPEN)])
def test_files_shown_only_during_submission_are_closed(setting, state):
    fields = tags(intro="Task.", submissionattachments=setting)
    found = activity("assign", fields, stored=[("introattachment", "exam.txt", "")])
    assert states(found) == {"page_1": OPEN, "page_1/exam.txt": state}


def test_a_hidden_chapter_closes_its_subchapters_and_their_files():
    link = escape('<a href="@@PLUGINFILE@@/a%20b.txt">Notes</a>')
    chapters = "".join(
        f'<chapter id="{n}">{tags(pagenum=n, subchapter=sub, hidden=hide, content=link)}</chapter>'
        for n, sub, hide in [(3, 0, 0), (1, 0, 1), (2, 1, 0)]
    )
    stored = [("chapter", "a b.txt", tags(itemid=n)) for n in (2, 3)]
    found = activity("book", tags(chapters=chapters), stored=stored)
    assert [item.hidden for item in found] == [True, True, False, True, False]


def test_a_file_that_nothing_offers_is_closed():
    stored = [("content", "a.txt", tags(sortorder=1)), ("content", "b.txt", tags(sortorder=0))]
    expected = {"page_1/a.txt": OPEN, "page_1/b.txt": CLOSED}
    assert states(activity("resource", "", stored=stored)) == expected
    text = '<a href="@@PLUGINFILE@@/a.txt">A</a><!-- <a href="@@PLUGINFILE@@/b.txt">B</a> -->'
    found = activity("page", tags(content=escape(text)), stored=stored)
    assert states(found) == {"page_1": OPEN} | expected


def test_a_glossary_gives_only_the_entries_of_teachers():
    entries = "".join(
        tags(entry=tags(concept=word, definition="Text.", teacherentry=teacher, approved=approved))
        for word, teacher, approved in [("Root", 1, 1), ("Learner", 0, 1), ("Unapproved", 1, 0)]
    )
    [item] = activity("glossary", tags(intro="", entries=entries))
    assert item.body == "<dl><dt>Root</dt><dd>Text.</dd></dl>"


def test_a_backup_without_its_index_is_not_taken_for_a_folder():
    files = moodle_backup()
    del files["moodle_backup.xml"]
    with pytest.raises(ReadError, match="lacks its moodle_backup"):
        items("a.zip", zipped(files))
