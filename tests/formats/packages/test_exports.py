import io

import pytest

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import MB, Limits, ReadError
from phrasemine_app.formats.packages import open_package
from testkit.samples import items, prose, tarred, zipped


def summary(found):
    return [(item.title or item.filename, item.hidden) for item in found]


def manifest(contents, resources):
    return (
        '<manifest xmlns="urn:cp" xmlns:adlcp="urn:adl"><organizations><organization>'
        f"<title>Botany</title>{contents}</organization></organizations>"
        f"<resources>{resources}</resources></manifest>"
    )


def entry(title, resource):
    return (
        f'<item identifier="e{resource}" identifierref="{resource}"><title>{title}</title></item>'
    )


def resource(identifier, href, kind="webcontent", more=""):
    return (
        f'<resource identifier="{identifier}" type="{kind}"><file href="{href}"/>{more}</resource>'
    )


def test_a_cartridge_follows_its_contents_and_honours_every_way_of_hiding():
    staff = "<intendedEndUserRole><value>Instructor</value></intendedEndUserRole>"
    contents = (
        entry("Link", "link")
        + entry("Roots", "roots")
        + entry("Quiz", "quiz")
        + f'<item identifier="module">{entry("Later", "later")}</item>'
    )
    resources = (
        resource("roots", "Pages/my%20roots.html")
        + resource("draft", "draft.html")
        + resource("later", "later.txt")
        + resource("key", "key.txt", more=staff)
        + resource("locked", "web_resources/exams/a.txt")
        + resource("link", "link.xml", "imswl_xmlv1p1")
        + resource("quiz", "quiz.xml", "imsqti_xmlv1p2/imscc_xmlv1p1/assessment")
        + resource("gone", "gone.pdf")
    )
    files = {
        "imsmanifest.xml": manifest(contents, resources),
        "pages/my roots.html": "<p>Down.</p>",
        "draft.html": '<meta name="workflow_state" content="unpublished"/><p>Soon.</p>',
        "link.xml": '<webLink><url href="https://example.org/"/></webLink>',
        "course_settings/module_meta.xml": (
            '<m><module identifier="module"><workflow_state>unpublished</workflow_state>'
            "</module></m>"
        ),
        "course_settings/files_meta.xml": (
            '<m><folder path="exams"><locked>true</locked></folder></m>'
        ),
    } | dict.fromkeys(["later.txt", "key.txt", "web_resources/exams/a.txt", "quiz.xml"], "x")
    found = items("a.imscc", zipped(files))
    assert summary(found) == [
        ("Link", False),
        ("Roots", False),
        ("Later", True),
        ("draft.html", True),
        ("key.txt", True),
        ("a.txt", True),
        ("gone.pdf", False),
    ]
    assert (found[0].url, found[1].data) == ("https://example.org/", b"<p>Down.</p>")
    assert "missing" in found[-1].error


def test_a_page_that_is_only_a_video_is_known_by_its_title_and_section():
    module = f"<item><title>2.1: Roots &amp; stems</title>{entry('A film', 'r')}</item>"
    files = {
        "imsmanifest.xml": manifest(module, resource("r", "a.html")),
        "a.html": '<iframe src="https://example.org/film"></iframe>',
    }
    [item] = items("a.imscc", zipped(files))
    assert item.body == "<p>A film</p>" + files["a.html"]
    assert item.section == ("2.1: Roots & stems",)
    assert item.former_heading == "<h2>Roots &amp; stems</h2>"


def test_keys_outlive_the_identifiers_that_moodle_draws_for_each_cartridge():
    def keys(identifier):
        listing = manifest(entry("Roots", identifier), resource(identifier, "a.txt"))
        found = items("a.imscc", zipped({"imsmanifest.xml": listing, "a.txt": "x"}))
        return [item.key for item in found]

    assert keys("I_0123ABCD_R") == keys("I_4567EF01_R") == ["roots"]


@pytest.mark.parametrize("attribute", ["scormtype", "scormType"])
def test_scorm_gives_the_pages_behind_its_launcher(attribute):
    launcher = f'<resource identifier="r" adlcp:{attribute}="sco" href="launch.html"/>'
    files = {
        "course/imsmanifest.xml": manifest(entry("Start", "r"), launcher),
        "course/launch.html": "<script>go()</script><p>Loading</p>",
        "course/pages/roots.html": f"<p>{prose(30)}</p>",
    }
    with open_package(io.BytesIO(zipped(files)), "a.zip") as package:
        assert package.title == "Botany"
        assert [item.key for item in package.items] == ["pages/roots.html"]


def moodle_backup():
    condition = '<availability>{"op":"&amp;","c":[{"type":"group"}]}</availability>'
    chapter = (
        '<chapter id="{0}"><title>{0}</title><content>Text</content><hidden>{1}</hidden></chapter>'
    )
    activities = [
        ("page", 1, "", "<content>&lt;p&gt;Down.&lt;/p&gt;</content>"),
        ("url", 1, "<visible>0</visible>", "<externalurl>https://example.org/</externalurl>"),
        ("resource", 1, condition, "<intro/>"),
        ("forum", 1, "", "<intro>Talk here.</intro><post><message>PRIVATE</message></post>"),
        ("assign", 1, "", "<intro/><submission>PRIVATE</submission>"),
        ("book", 1, "", f"<chapters>{chapter.format(1, 0)}{chapter.format(2, 1)}</chapters>"),
        ("label", 2, "", "<intro>In a hidden section.</intro>"),
    ]
    stored = [("resource", "mod_resource", "content"), ("assign", "assignsubmission_file", "files")]
    files = {
        "users.xml": "PRIVATE",
        "questions.xml": "PRIVATE",
        "files/re/resource": "Handout",
        "files/as/assign": "PRIVATE",
        "sections/1/section.xml": "<section><name>Week 1</name><summary>Roots.</summary></section>",
        "sections/2/section.xml": "<section><visible>0</visible></section>",
        "files.xml": "<files>{}</files>".format(
            "".join(
                f"<file><contenthash>{kind}</contenthash><contextid>{kind}</contextid><component>"
                f"{component}</component><filearea>{area}</filearea><filename>a.txt</filename></file>"
                for kind, component, area in stored
            )
        ),
    }
    listed = ""
    for kind, section, module, fields in activities:
        files[f"activities/{kind}_1/module.xml"] = f"<module>{module}</module>"
        files[f"activities/{kind}_1/{kind}.xml"] = (
            f'<activity contextid="{kind}"><{kind}>{fields}</{kind}></activity>'
        )
        listed += (
            f"<activity><sectionid>{section}</sectionid><modulename>{kind}</modulename><title>"
            f"{kind}</title><directory>activities/{kind}_1</directory></activity>"
        )
    sections = "".join(
        f"<section><sectionid>{n}</sectionid><directory>sections/{n}</directory></section>"
        for n in (1, 2)
    )
    contents = f"<activities>{listed}</activities><sections>{sections}</sections>"
    files["moodle_backup.xml"] = (
        f"<m><information><contents>{contents}</contents></information></m>"
    )
    return files


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_a_moodle_backup_gives_what_teachers_wrote_and_nothing_of_learners(pack):
    found = items("a.mbz", pack(moodle_backup()))
    assert summary(found) == [
        ("Week 1", False),
        ("page", False),
        ("url", True),
        ("resource", True),
        ("forum", False),
        ("book: 1", False),
        ("book: 2", True),
        ("label", True),
    ]
    assert (found[1].key, found[3].data) == ("page_1", b"Handout")
    assert found[1].body == "<p>Down.</p>"
    assert "PRIVATE" not in repr(found)


def moodle_activity(kind, fields, module=""):
    """What a backup gives whose page is swapped for this activity."""
    files = moodle_backup()
    files["moodle_backup.xml"] = files["moodle_backup.xml"].replace("name>page<", f"name>{kind}<")
    files["activities/page_1/module.xml"] = f"<module>{module}</module>"
    files[f"activities/page_1/{kind}.xml"] = f"<activity><{kind}>{fields}</{kind}></activity>"
    return [item for item in items("a.mbz", zipped(files)) if item.key.startswith("page_1")]


def lesson_pages():
    page = (
        '<page id="{}"><prevpageid>{}</prevpageid><qtype>{}</qtype><title>{}</title><contents>'
        "Text.</contents><answers><answer><answer_text>PRIVATE</answer_text></answer></answers></page>"
    )
    rows = [(9, 0, 20, "First"), (5, 7, 20, "Last"), (7, 9, 3, "PRIVATE")]
    return f"<pages>{''.join(page.format(*row) for row in rows)}</pages>"


def test_a_lesson_gives_its_content_pages_in_their_order_and_no_question():
    pages = lesson_pages().replace(
        "<pages>",
        "<pages><page id='2'><qtype>20</qtype>"
        "<title>Stray</title><contents>Text.</contents></page>",
    )
    found = moodle_activity("lesson", f"<intro/><available>1000</available>{pages}")
    assert summary(found) == [(f"page: {title}", False) for title in ("First", "Last", "Stray")]
    assert "PRIVATE" not in repr(found)


@pytest.mark.parametrize(
    ("kind", "settings", "hidden"),
    [
        ("lesson", "<usepassword>1</usepassword>", True),
        ("lesson", "<dependency>4</dependency>", True),
        ("lesson", "<available>9999999999</available>", True),
        ("lesson", "<usepassword>0</usepassword><available>0</available>", False),
        ("assign", "<allowsubmissionsfromdate>9999999999</allowsubmissionsfromdate>", True),
        ("assign", "<allowsubmissionsfromdate>1000</allowsubmissionsfromdate>", False),
    ],
)
def test_an_activity_that_its_own_settings_lock_stays_a_draft(kind, settings, hidden):
    found = moodle_activity(kind, f"<intro>Task.</intro>{settings}{lesson_pages()}")
    assert {item.hidden for item in found} == {hidden}


@pytest.mark.parametrize(
    ("conditions", "hidden"), [('{"type":"date","d":">=","t":9999999999}', True), ("", False)]
)
def test_an_activity_with_a_release_date_stays_a_draft(conditions, hidden):
    module = f'<availability>{{"op":"|","c":[{conditions}]}}</availability>'
    assert moodle_activity("page", "<content>Text.</content>", module)[0].hidden == hidden


@pytest.mark.parametrize(
    "closed", ["nothing", "sections/1/section.xml", "activities/sub_1/module.xml"]
)
def test_a_subsection_is_hidden_with_its_holder_or_the_section_around_it(closed):
    files = moodle_backup() | {
        "sections/2/section.xml": "<section></section>",
        "activities/sub_1/module.xml": "<module></module>",
        "activities/sub_1/subsection.xml": "<activity><subsection/></activity>",
    }
    holder = (
        "<activity><moduleid>8</moduleid><sectionid>1</sectionid><modulename>subsection"
        "</modulename><directory>activities/sub_1</directory></activity></activities>"
    )
    listing = files["moodle_backup.xml"].replace("</activities>", holder)
    nested = "<parentcmid>8</parentcmid><directory>sections/2"
    files["moodle_backup.xml"] = listing.replace("<directory>sections/2", nested)
    files[closed] = "<any><visible>0</visible></any>"
    assert summary(items("a.mbz", zipped(files)))[-1] == ("label", closed != "nothing")


def test_an_export_unpacked_among_other_files_is_still_read_as_one():
    files = {f"backup/{name}": text for name, text in moodle_backup().items()} | {"notes.txt": "x"}
    found = items("a.zip", zipped(files))
    assert ("backup/url_1", True) in [(item.key, item.hidden) for item in found]
    assert "PRIVATE" not in repr(found)


def test_a_manifest_that_declares_entities_is_refused():
    listing = '<!DOCTYPE m [<!ENTITY e "x">]>' + manifest("&e;", "")
    with pytest.raises(ReadError, match="entities"):
        items("a.imscc", zipped({"imsmanifest.xml": listing}))


def open_edx_course():
    return {
        "course.xml": '<course url_name="run" org="X"/>',
        "course/run.xml": (
            '<course display_name="Botany" language="es"><chapter url_name="c"/>'
            '<chapter visible_to_staff_only="true"><vertical display_name="Staff">'
            "<html>Marking notes</html></vertical></chapter></course>"
        ),
        "chapter/c.xml": '<chapter><vertical url_name="v"/><chapter url_name="c"/></chapter>',
        "vertical/v.xml": (
            '<vertical display_name="Roots"><html url_name="a"/><problem url_name="p"/>'
            '<html display_name="Group" group_access="{&quot;1&quot;: [2]}">For some</html>'
            '<video display_name="Talk"><transcript language="en" src="en.srt"/>'
            '<transcript language="es" src="es.srt"/></video><html>Second</html></vertical>'
        ),
        "html/a.xml": '<html filename="a" group_access="{}"/>',
        "html/a.html": '<p>First <a href="/static/hand_out.pdf">handout</a></p>',
        "problem/p.xml": "<problem><solution>ANSWER</solution></problem>",
        "drafts/vertical/d.xml": '<vertical display_name="Draft"><html>Soon</html></vertical>',
    } | {f"static/{name}": "x" for name in ("en.srt", "es.srt", "hand out.pdf", "unlinked.pdf")}


def test_an_open_edx_unit_is_one_item_without_its_problems_or_restricted_text():
    files = {f"./course/{name}": text for name, text in open_edx_course().items()}
    found = items("a.tar.gz", tarred(files))
    assert summary(found) == [
        ("Roots", False),
        ("Group", True),
        ("Talk", False),
        ("Staff", True),
        ("Draft", True),
        ("hand out.pdf", False),
        ("unlinked.pdf", True),
    ]
    unit = found[0].body
    assert ("First" in unit, "Second" in unit, "For some" in unit) == (True, True, False)
    assert found[2].filename == "es.srt"
    assert "ANSWER" not in repr(found)


@pytest.mark.parametrize(
    ("start", "hidden"), [("2999-01-01T00:00:00Z", True), ("2001-01-01", False)]
)
def test_an_open_edx_section_stays_a_draft_until_its_release_date(start, hidden):
    files = open_edx_course()
    files["chapter/c.xml"] = (
        f'<chapter start="&quot;{start}&quot;"><vertical url_name="v"/></chapter>'
    )
    files["about/overview.html"] = "<p>All about plants.</p>"
    assert summary(items("a.tgz", tarred(files)))[:2] == [("Botany", False), ("Roots", hidden)]


def test_an_assignments_settings_are_read_once_for_all_its_files(monkeypatch):
    read, asked = Archive.read, []
    monkeypatch.setattr(Archive, "read", lambda *a: asked.append(a[1]) or read(*a))
    files = {f"{number}.txt": "Tides." for number in range(9)}
    files["assignment_settings.xml"] = "<a><workflow_state>unpublished</workflow_state></a>"
    listed = "".join(f'<file href="{name}"/>' for name in files)
    files["imsmanifest.xml"] = manifest("", resource("r", "0.txt", more=listed))
    assert [item.hidden for item in items("a.imscc", zipped(files))] == [True] * 9
    assert asked.count("assignment_settings.xml") == 1


def test_a_member_that_is_named_over_and_over_is_not_read_without_end():
    links = "".join(resource(f"r{number}", "link.xml", "imswl") for number in range(80))
    files = {"link.xml": f"<webLink>{' ' * MB}</webLink>", "imsmanifest.xml": manifest("", links)}
    found = items("a.imscc", zipped(files), limits=Limits(expansion=10))
    assert not found[0].error
    assert "over and over" in found[-1].error
