import json

import pytest

from phrasemine_app.formats.document import ReadError
from testkit.samples import items, prose, zipped
from tests.formats.packages.locks import CLOSED, CLOSES, FUTURE, OPEN, OPENS, PAST, states, tags
from tests.formats.packages.test_exports import entry, manifest, resource


def page(body="Text.", **meta):
    head = "".join(f'<meta content="{value}" name="{name}"/>' for name, value in meta.items())
    return f"<html><head>{head}</head><body>{body}</body></html>"


def cartridge(files, contents="", more="", **settings):
    """Each page or file is a resource, known by the stem of its name."""
    named = [name for name in files if name.startswith(("wiki_content/", "web_resources/"))]
    listed = "".join(resource(name.split("/")[-1].split(".")[0], name) for name in named)
    files = files | {
        f"course_settings/{name}.xml": f"<m>{xml}</m>" for name, xml in settings.items()
    }
    files["imsmanifest.xml"] = manifest(contents, listed + more)
    return states(items("a.imscc", zipped(files)))


@pytest.mark.parametrize(
    ("meta", "state"),
    [
        ({"workflow_state": "active"}, OPEN),
        ({"workflow_state": "failed_to_import"}, CLOSED),
        ({"unlock_at": "2999-03-01 07:00:00 UTC"}, OPENS),
        ({"unlock_at": "2999-03-01 00:00:00 -0700"}, OPENS),
        ({"unlock_at": "2001-03-01 07:00:00 UTC"}, OPEN),
        ({"unlock_at": "next week"}, CLOSED),
        ({"unlock_at": "2001-03-01 07:00:00 XYZ"}, CLOSED),
        ({"unlock_at": "7"}, CLOSED),
        ({"lock_at": PAST}, CLOSED),
        ({"lock_at": FUTURE}, CLOSES),
        ({"lock_at": "2999-13-45"}, CLOSED),
        ({"unlock_at": FUTURE, "lock_at": PAST}, CLOSED),
        ({"workflow_state": "unpublished", "publish_at": FUTURE}, OPENS),
        ({"workflow_state": "unpublished", "unlock_at": FUTURE}, CLOSED),
        ({"only_visible_to_overrides": "true"}, CLOSED),
        ({"module_locked": "true"}, CLOSED),
    ],
)
def test_a_page_is_open_when_its_state_and_dates_allow(meta, state):
    assert cartridge({"wiki_content/a.html": page(**meta)}) == {"a": state}


def test_a_page_whose_settings_cannot_be_read_is_closed():
    assert cartridge({"wiki_content/a.json": "{}"}) == {"a": CLOSED}


@pytest.mark.parametrize(
    ("settings", "state"),
    [
        (tags(workflow_state="active", delayed_post_at=FUTURE), OPENS),
        (tags(workflow_state="post_delayed", delayed_post_at=PAST), OPEN),
        (tags(workflow_state="post_delayed"), CLOSED),
        (tags(locked="true"), OPEN),
        (tags(assignment=tags(unlock_at=FUTURE)), OPENS),
        (f'<assignment_overrides><override unlock_at="{FUTURE}"/></assignment_overrides>', OPENS),
        ("<cut", CLOSED),
    ],
)
def test_a_discussion_and_its_attachment_follow_its_settings(settings, state):
    needs = '<dependency identifierref="meta"/><dependency identifierref="a"/>'
    more = resource("t", "t.xml", "imsdt_xmlv1p1", needs) + resource(
        "meta", "m.xml", "associatedcontent"
    )
    files = {"t.xml": "<topic><text>Talk.</text></topic>", "m.xml": f"<m>{settings}</m>"}
    assert cartridge(files | {"web_resources/a.txt": "x"}, more=more) == {"t": state, "a": state}


@pytest.mark.parametrize(
    ("settings", "state"),
    [(tags(workflow_state="unpublished"), CLOSED), (tags(lock_at=FUTURE), CLOSES)],
)
def test_a_fallback_copy_is_closed_with_its_assignment(settings, state):
    more = resource("copy", "a.html", more='<variant identifierref="a"/>')
    more += resource("a", "a.xml", "assignment_xmlv1p0")
    files = {
        "a.xml": tags(a=tags(text="Task.", extensions=tags(assignment=settings))),
        "a.html": page(),
    }
    assert cartridge(files, more=more) == {"a": state, "copy": state}


def test_an_attachment_for_instructors_is_closed():
    files = {
        "a.xml": '<a><text>Task.</text><attachment role="Instructor" href="key.txt"/></a>',
        "web_resources/key.txt": "x",
    }
    assert cartridge(files, more=resource("a", "a.xml", "assignment")) == {"a": OPEN, "key": CLOSED}


REQUIREMENT = tags(completionRequirements=tags(completionRequirement=tags(identifierref="ea")))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (tags(unlock_at=FUTURE), [OPENS, OPENS]),
        (tags(unlock_at=PAST, locked="false", prerequisites=""), [OPEN, OPEN]),
        (tags(prerequisites=tags(prerequisite=tags(identifierref="other"))), [CLOSED, CLOSED]),
        (tags(require_sequential_progress="true") + REQUIREMENT, [OPEN, CLOSED]),
        (tags(require_sequential_progress="true"), [OPEN, OPEN]),
        (tags(require_sequential_progress="false") + REQUIREMENT, [OPEN, OPEN]),
    ],
)
@pytest.mark.parametrize("contents", ["", entry("A", "a") + entry("B", "b")])
def test_a_module_closes_its_items(settings, expected, contents):
    held = "".join(f'<item identifier="e{key}">{tags(identifierref=key)}</item>' for key in "ab")
    module = f'<module identifier="m">{settings}<items>{held}</items></module>'
    files = {f"wiki_content/{key}.html": page() for key in "ab"}
    assert list(cartridge(files, contents, module_meta=module).values()) == expected


def test_a_files_dates_reach_all_that_is_inside_it():
    meta = f'<folder path="x">{tags(unlock_at=FUTURE)}</folder>'
    meta += f'<file identifier="b">{tags(lock_at=PAST)}</file>'
    files = {
        "web_resources/x/y/a.zip": zipped({"1.txt": "x", "2.md": "---\ndraft: true\n---\nx"}),
        "web_resources/b.txt": "x",
        "web_resources/xy/c.txt": "x",
    }
    found = cartridge(files, files_meta=meta)
    assert found == {"a/1.txt": OPENS, "a/2.md": CLOSED, "b": CLOSED, "c": OPEN}


def linked_course(*hidden_tabs):
    def link(name):
        return f'<a href="%24IMS-CC-FILEBASE%24/{name}.txt?canvas_download=1">File</a>'

    onward = '<a href="$WIKI_REFERENCE$/pages/second">On</a>'
    files = {
        "wiki_content/home.html": page(f"{onward}<!-- {link('old')} -->", front_page="true"),
        "wiki_content/second.html": page(
            link("notes") + onward + link("old").replace(">File<", "> <")
        ),
        "wiki_content/later.html": page(link("exam"), unlock_at=FUTURE),
        "wiki_content/draft.html": page(link("key"), workflow_state="unpublished"),
        "wiki_content/stray.html": page(link("spare")),
    }
    files |= {
        f"web_resources/{n}.txt": "x" for n in ("notes", "exam", "key", "old", "spare", "listed")
    }
    tabs = json.dumps([{"id": tab, "hidden": True} for tab in hidden_tabs])
    contents = entry("A", "later") + entry("B", "listed")
    found = cartridge(files, contents, course_settings=tags(tab_configuration=tabs))
    return {key: state for key, state in found.items() if state != OPEN}


def test_what_a_hidden_tab_lists_is_open_only_through_open_links():
    closed = {"later": OPENS, "draft": CLOSED}
    assert linked_course() == linked_course(5) == closed
    closed |= {"exam": OPENS, "key": CLOSED, "old": CLOSED}
    assert linked_course(11) == closed
    closed |= {"stray": CLOSED, "spare": CLOSED}
    assert linked_course(11, 2) == closed
    assert linked_course(11, 2, 10) == closed | dict.fromkeys(("later", "exam", "listed"), CLOSED)


@pytest.mark.parametrize(("restricted", "state"), [("true", OPENS), ("false", OPEN)])
def test_a_course_can_be_closed_until_it_starts(restricted, state):
    settings = tags(
        start_at=FUTURE,
        restrict_enrollments_to_course_dates="true",
        restrict_student_future_view=restricted,
    )
    assert cartridge({"wiki_content/a.html": page()}, course_settings=settings) == {"a": state}


@pytest.mark.parametrize(
    ("lock", "state"),
    [('isvisible="False"', CLOSED), ('isHidden="True"', CLOSED), (f'date_start="{FUTURE}"', OPENS)],
)
def test_an_entry_of_the_contents_closes_those_inside_it(lock, state):
    contents = f"<item {lock}>{entry('A', 'a')}</item>"
    assert cartridge({"a.txt": "x"}, contents, resource("a", "a.txt")) == {"a": state}


def sequencing(action):
    rule = tags(sequencingRules=tags(preConditionRule=f'<ruleAction action="{action}"/>'))
    return tags(sequencing=rule)


@pytest.mark.parametrize(
    ("lock", "state"),
    [
        (tags(prerequisites="ea"), CLOSED),
        (sequencing("disabled"), CLOSED),
        (sequencing("skip"), OPEN),
        (tags(sequencing=f'<limitConditions beginTimeLimit="{FUTURE}"/>'), OPENS),
    ],
)
def test_a_scorm_lesson_closes_the_assets_that_only_it_uses(lock, state):
    lesson = '<resource identifier="{0}" adlcp:scormType="sco" href="{0}.html">{1}</resource>'
    shared, own = (f'<dependency identifierref="{name}"/>' for name in ("shared", "own"))
    resources = lesson.format("a", shared) + lesson.format("b", shared + own)
    resources += resource("shared", "shared.html") + resource("own", "own.html")
    files = {f"{name}.html": prose(30) for name in ("a", "b", "shared", "own")}
    files["imsmanifest.xml"] = manifest(
        f"{entry('A', 'a')}<item>{lock}{entry('B', 'b')}</item>", resources
    )
    found = states(items("a.zip", zipped(files)))
    assert found == {"a.html": OPEN, "b.html": state, "shared.html": OPEN, "own.html": state}


def test_what_a_quiz_shows_is_closed_and_a_package_of_nothing_else_is_refused():
    quiz = resource("q", "q.xml", "imsqti_item_xmlv2p1", '<dependency identifierref="a"/>')
    files = {"q.xml": "<answer/>", "web_resources/a.txt": "x"}
    assert cartridge(files | {"web_resources/b.txt": "x"}, more=quiz) == {"a": CLOSED, "b": OPEN}
    with pytest.raises(ReadError, match="only quiz questions"):
        cartridge(files, more=quiz)
