"""The links and pictures of each kind of export, and the texts that it keeps in odd places."""

import json
from html import escape

import pytest

from phrasemine_app.formats import references
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages import links
from phrasemine_app.formats.packages.multilang import Multilang
from phrasemine_app.formats.reading import read_file
from testkit.samples import h5p, items, tarred, texts, zipped
from tests.formats.packages.locks import CLOSED, OPEN, OPENS, states, tags
from tests.formats.packages.test_exports import entry, manifest, moodle_backup, resource
from tests.formats.packages.test_moodle_locks import FUTURE, activity


def targets(item):
    urls = links.urls(item.body or item.data.decode())
    return [references.resolve(item.path, url) for url in urls]


def pictures(item):
    return [(references.resolve(item.path, each.reference), each.hidden) for each in item.pictures]


def test_a_moodle_page_has_its_pictures_and_links_to_its_files_and_other_activities():
    body = (
        '<p>See <img src="@@PLUGINFILE@@/a%20b.png?time=1"> <a href="@@PLUGINFILE@@/t.csv">data</a>'
        '<a href="$@BOOKVIEWBYID*6@$">book</a> <a href="$@BOOKVIEWBYIDCH*6*2@$#end">chapter</a>'
        '<a href="$@COURSEVIEWBYID*7@$">home</a></p>'
    )
    backup = moodle_backup()["moodle_backup.xml"].replace(
        "<modulename>book", "<moduleid>6</moduleid><modulename>book"
    )
    stored = [("content", name, "") for name in ("a b.png", "unused.png", "t.csv")]
    page, table = activity(
        "page", tags(content=escape(body)), stored=stored, more={"moodle_backup.xml": backup}
    )
    assert targets(page) == ["page_1/a b.png", table.path, "book_1/1", "book_1/2"]
    assert (pictures(page), table.hidden) == ([("page_1/a b.png", False)], False)


def test_a_picture_that_a_moodle_folder_offers_is_an_attachment():
    found = activity("folder", "<intro/>", stored=[("content", "map.png", "")])
    assert [item.filename for item in found] == ["map.png"]


@pytest.mark.parametrize(
    ("settings", "state"),
    [("", OPEN), (tags(allowsubmissionsfromdate=FUTURE), OPENS), (tags(timelimit=60), CLOSED)],
)
def test_an_assignments_instructions_open_with_its_submissions(settings, state):
    fields = tags(intro="", alwaysshowdescription=1, activity="Write an essay.") + settings
    assert states(activity("assign", fields)) == {"page_1/instructions": state}


def library(name, title="", **parameters):
    return {"library": f"H5P.{name} 1.1", "params": parameters, "metadata": {"title": title}}


QUESTION = library("Blanks", text="Fill in", questions=["The *SECRET* moves."])
COLUMN = {
    "content": [
        {"content": library("AdvancedText", text="<p>Water crosses.</p>")},
        {"content": QUESTION},
        {"content": library("AdvancedText", "Solution", text="SECRET")},
        {
            "content": library(
                "Accordion",
                panels=[
                    {"title": title, "content": library("AdvancedText", text=text)}
                    for title, text in (("Why", "Salt."), ("Show the answer", "SECRET"))
                ],
            )
        },
    ]
}


def test_h5p_gives_its_text_and_never_a_question():
    document = read_file("a.h5p", h5p("H5P.Column", COLUMN))
    assert texts(document) == ["Water crosses.", "Why", "Salt."]
    assert (document.withheld, document.notices[0].count) == ({"solutions"}, 3)
    with pytest.raises(ReadError, match="only questions"):
        read_file("a.h5p", h5p("H5P.Blanks", QUESTION["params"]))


def test_moodles_h5p_plugin_gives_the_same():
    fields = tags(machine_name="H5P.Column", json_content=escape(json.dumps(COLUMN)))
    [item] = activity("hvp", fields)
    assert "Water crosses." in item.body
    assert "SECRET" not in item.body


def span(language, text):
    return f'<span class="multilang" lang="{language}">{text}</span>'


@pytest.mark.parametrize(
    ("language", "text", "shown"),
    [
        ("", span("en", "Rivers") + " " + span("fr", "Fleuves"), "Rivers"),
        (
            "fr_ca",
            span("en", "Rivers") + span("fr", "<span>Fleuves</span>"),
            "<span>Fleuves</span>",
        ),
        ("de", f"{span('en', 'A')}{span('fr', 'B')} and {span('fr', 'C')}", "A and C"),
        (
            "de",
            "{mlang en}A{mlang}{mlang other}B{mlang}{mlang en}C{mlang}{mlang de,nl}D{mlang}",
            "BD",
        ),
        ("en", '<span lang="fr">Oui</span> {mlang', '<span lang="fr">Oui</span> {mlang'),
    ],
)
def test_one_language_is_kept_of_each_passage(language, text, shown):
    assert Multilang(language).resolved(text) == shown


def test_a_canvas_page_shows_a_hidden_picture_and_not_a_locked_one():
    page = (
        '<p>See <img src="%24IMS-CC-FILEBASE%24/a%20b.png?canvas_download=1">'
        '<img src="$IMS-CC-FILEBASE$/c.png"><a href="$WIKI_REFERENCE$/pages/next">on</a>'
        '<a href="$CANVAS_OBJECT_REFERENCE$/modules/m">unit</a></p>'
    )
    names = {"p": "wiki_content/p.html", "n": "wiki_content/next.html"}
    names |= {"a": "web_resources/a b.png", "c": "web_resources/c.png", "d": "web_resources/d.png"}
    locks = '<file identifier="a"><hidden>true</hidden></file>'
    locks += '<file identifier="c"><locked>true</locked></file>'
    module = f'<item identifier="m">{entry("Map", "d")}</item>'
    files = dict.fromkeys(names.values(), "<p>Text.</p>") | {
        "imsmanifest.xml": manifest(module, "".join(map(resource, names, names.values()))),
        "course_settings/files_meta.xml": tags(fileMeta=tags(files=locks)),
        names["p"]: page,
    }
    found = {item.key: item for item in items("a.imscc", zipped(files))}
    assert {key: item.path for key, item in found.items()} == {key: names[key] for key in "dpn"}
    assert targets(found["p"]) == [names[key] for key in "acnd"]
    assert pictures(found["p"])[:2] == [(names["a"], False), (names["c"], True)]


def test_an_open_edx_transcript_links_to_its_video():
    video = '<video youtube="1.00:abcdefghijk"><transcript language="en" src="a.srt"/></video>'
    course = f'<course org="X"><vertical url_name="v">{video}</vertical></course>'
    *_, transcript = items("a.tgz", tarred({"course.xml": course, "static/a.srt": "x"}))
    assert (transcript.filename, transcript.url[-14:]) == ("a.srt", "?v=abcdefghijk")


def test_an_open_edx_unit_has_its_pictures_its_video_and_its_links():
    text = '<p>See</p><img src="/static/a_b.png"/><a href="/jump_to_id/s">on</a>'
    first = (
        f'<html>{text}<a href="/static/t.txt">list</a></html><video youtube="1.00:abcdefghijk"/>'
    )
    later = '<sequential url_name="s"><vertical url_name="w"><html>Later.</html></vertical>'
    files = {
        "course.xml": f'<course org="X"><vertical url_name="v">{first}</vertical>{later}'
        "</sequential></course>",
        **dict.fromkeys(("static/a b.png", "static/t.txt", "static/grader.py"), "x"),
        "info/handouts.html": "<p>Read the list.</p>",
    }
    handouts, unit, following, listed = items("a.tgz", tarred(files))
    assert handouts.title == "Handouts"
    assert targets(unit) == ["static/a b.png", following.path, listed.path, ""]
    assert "youtube.com/embed/abcdefghijk" in unit.body
    assert pictures(unit) == [("static/a b.png", False)]
