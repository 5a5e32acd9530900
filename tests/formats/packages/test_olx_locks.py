import json

import pytest

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.reading import read_file
from testkit.samples import items, tarred, zipped
from tests.formats.packages.locks import CLOSED, CLOSES, FUTURE, OPEN, OPENS, PAST, states

LINK = '<html><![CDATA[<a href="/static/a.md">Notes</a>]]></html>'


def export(course="", sequence="", unit=LINK, more=None):
    files = {
        "course.xml": '<course url_name="run" org="X"/>',
        "course/run.xml": (
            f'<course {course}><chapter><sequential url_name="s" {sequence}>'
            f'<vertical url_name="v">{unit}</vertical></sequential></chapter></course>'
        ),
        "static/a.md": "Notes.",
    }
    return items("a.tar.gz", tarred(files | (more or {})))


@pytest.mark.parametrize(
    ("course", "sequence", "state"),
    [
        (f'start="{PAST}"', 'start="null"', OPEN),
        (f'start="{FUTURE}Z"', "", OPENS),
        ("", f'start="&quot;{FUTURE}+00:00&quot;"', OPENS),
        ("", 'start="someday"', CLOSED),
        ("", f'due="{PAST}"', OPEN),
        ("", f'due="{PAST}" hide_after_due="true"', CLOSED),
        ("", f'due="{FUTURE}" hide_after_due="true"', CLOSES),
        ("", 'hide_after_due="true"', OPEN),
        (f'due="{PAST}"', 'hide_after_due="true"', CLOSED),
        (f'due="{PAST}" hide_after_due="true"', f'due="{FUTURE}"', CLOSES),
        (f'self_paced="true" end="{FUTURE}"', f'due="{PAST}" hide_after_due="true"', CLOSES),
        ('self_paced="true"', 'relative_weeks_due="2" hide_after_due="true"', CLOSED),
        ('entrance_exam_enabled="true"', "", CLOSED),
        ("", 'is_proctored_enabled="true"', CLOSED),
        ("", 'visible_to_staff_only="yes"', CLOSED),
        ("", 'group_access="{&quot;1&quot;: []}"', OPEN),
        ("", 'group_access="{cut"', CLOSED),
    ],
)
def test_a_unit_and_the_files_that_it_links_to_follow_its_settings(course, sequence, state):
    assert states(export(course, sequence)) == {"vertical/v": state, "static/a.md": state}


def test_the_policy_overrides_a_blocks_own_settings():
    policy = {"policies/run/policy.json": json.dumps({"sequential/s": {"start": FUTURE}})}
    assert states(export(sequence=f'start="{PAST}"', more=policy))["vertical/v"] == OPENS


def test_text_for_staff_does_not_open_with_its_unit():
    unit = LINK + '<html url_name="h" visible_to_staff_only="true">Answers.</html>'
    found = states(export(sequence=f'start="{FUTURE}"', unit=unit))
    assert (found["vertical/v"], found["html/h"]) == (OPENS, CLOSED)


@pytest.mark.parametrize("tag", ["itembank", "randomize", "split_test", "conditional"])
def test_what_only_some_learners_get_is_closed(tag):
    assert set(states(export(unit=f"<{tag}>{LINK}</{tag}>")).values()) == {CLOSED}


@pytest.mark.parametrize(
    "text",
    [
        '<!-- <a href="/static/a.md">Answers</a> -->',
        '<p style="display: none"><a href="/static/a.md">Answers</a></p>',
        "<script>load('/static/a.md')</script>",
    ],
)
def test_a_link_that_learners_cannot_follow_opens_nothing(text):
    assert states(export(unit=f"<html><![CDATA[Task. {text}]]></html>"))["static/a.md"] == CLOSED


@pytest.mark.parametrize(
    ("page", "staff_only", "state"),
    [
        ("info/handouts.html", True, OPEN),
        ("tabs/t.html", False, OPEN),
        ("tabs/t.html", True, CLOSED),
    ],
)
def test_handouts_and_custom_pages_open_their_files(page, staff_only, state):
    tabs = [{"url_slug": "t", "course_staff_only": staff_only}]
    more = {
        page: '<a href="/static/a.md">Notes</a>',
        "policies/run/policy.json": json.dumps({"course/run": {"tabs": tabs}}),
    }
    assert states(export(unit="<html>Text.</html>", more=more))["static/a.md"] == state


def test_an_older_transcript_is_read_as_captions():
    cues = {"start": [61_500], "end": [62_000], "text": ["Roots grow down."]}
    more = {"static/subs_abc.srt.sjson": json.dumps(cues)}
    video = export(unit='<video url_name="film" sub="abc"/>', more=more)[0]
    assert video.key == "video/film"
    assert b"00:01:01.500 --> 00:01:02.000" in video.data
    assert [block.text for block in read_file(video.filename, video.data).blocks] == cues["text"]


@pytest.mark.parametrize(
    "files",
    [
        {"library/library.xml": '<library org="X"/>', "library/html/a.html": "The answer."},
        {"library.xml": "<cut", "problem/a.xml": "<problem/>"},
        {"package.toml": "", "entities/xblock.v1/problem/a/block.xml": "<problem/>"},
    ],
)
def test_a_library_is_refused(files):
    with pytest.raises(ReadError, match="Open edX library"):
        items("a.tar.gz", tarred(files))
    [item] = items("a.zip", zipped({"a.tar.gz": tarred(files)}))
    assert ("Open edX library" in item.error, item.data) == (True, b"")


def test_another_file_called_library_xml_hides_nothing():
    assert len(items("a.zip", zipped({"library.xml": "<library/>", "a.txt": "x"}))) == 2
