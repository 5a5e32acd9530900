import pytest

from phrasemine_app.formats.isolation.parent import open_isolated
from phrasemine_app.formats.packages import Listing
from testkit.samples import items, tarred, zipped
from tests.formats.packages.test_exports import manifest, moodle_backup, open_edx_course, resource

ROWS = "id,title,text\n1,Roots,Down.\n"


def backup(information="", **more):
    files = moodle_backup() | more
    origin = (
        "<information><original_site_identifier_hash>abc</original_site_identifier_hash>"
        "<original_course_id>7</original_course_id>"
    )
    files["moodle_backup.xml"] = files["moodle_backup.xml"].replace(
        "<information>", origin + information
    )
    return files


def isolated(tmp_path, files):
    path = tmp_path / "a.zip"
    path.write_bytes(zipped(files))
    with open_isolated(path, path.name) as package:
        found = list(package.items)
        assert list(package.items) == found
        return found, package.has_learner_data


def test_an_id_is_the_same_wherever_its_listing_is():
    files = {"a.csv": ROWS, "b.csv": ROWS, "c.zip": zipped({"d/e.csv": ROWS}), "f.txt": "x"}
    assert [(item.key, item.id, item.listing) for item in items("a.zip", zipped(files))] == [
        ("1", "1", Listing("catalogue", "a.csv")),
        ("1~2", "1", Listing("catalogue", "b.csv")),
        ("c.zip/1", "1", Listing("catalogue", "c.zip/d/e.csv")),
        ("f.txt", "", None),
    ]
    assert items("a.csv", ROWS.encode())[0].listing == Listing("catalogue")


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (backup(), ""),
        ({"old/b.mbz": tarred(backup())}, "old/b.mbz"),
        ({f"b/{name}": text for name, text in backup().items()} | {"z.txt": "x"}, "b"),
    ],
)
def test_an_export_says_where_it_is_and_of_which_course(files, path):
    page = items("a.zip", zipped(files))[1]
    assert (page.id, page.listing) == ("page_1", Listing("export", path, "moodle:abc/7"))


def test_what_is_nested_in_an_export_is_in_its_listing():
    inner = zipped({"imsmanifest.xml": manifest("", resource("p", "a.txt")), "a.txt": "x"})
    files = {
        "imsmanifest.xml": manifest("", resource("r", "inner.zip")),
        "inner.zip": inner,
        "course_settings/course_settings.xml": '<course identifier="g1"/>',
    }
    [item] = items("a.imscc", zipped(files))
    assert (item.id, item.listing) == ("r/p", Listing("export", "", "canvas:/g1"))
    assert items("a.imscc", inner)[0].listing == Listing("export")


def test_an_open_edx_course_is_known_by_its_run():
    files = open_edx_course() | {"course.xml": '<course url_name="run" org="X" course="B"/>'}
    assert items("a.tgz", tarred(files))[0].listing.course == "openedx:X/B/run"


@pytest.mark.parametrize(
    "files",
    [
        backup("<details><detail><type>section</type></detail></details>"),
        backup(
            "<settings><setting><name>url_9_included</name><value>0</value></setting></settings>"
        ),
        backup(**{"activities/book_1/book.xml": "<cut"}),
        {"a.csv": ROWS + "2,Stems,up,and,up\n"},
    ],
)
def test_a_listing_that_may_lack_items_is_partial_in_all_of_them(files, tmp_path):
    found, _ = isolated(tmp_path, files)
    assert {item.listing.partial for item in found} == {True}


@pytest.mark.parametrize(
    ("more", "held"),
    [
        ({"users.xml": "<users></users>"}, False),
        ({"users.xml": '<users><user id="3"/></users>'}, True),
        ({"activities/page_1/logs.xml": "<logs><log><userid>3</userid></log></logs>"}, True),
        ({"files.xml": "<files><component>assignsubmission_file</component></files>"}, True),
    ],
)
def test_learners_data_is_noticed_however_deep_it_is(more, held, tmp_path):
    files = backup() | {"files.xml": "<files/>"} | more
    assert isolated(tmp_path, files)[1] == held
    assert isolated(tmp_path, {"a.zip": zipped({"b.mbz": tarred(files)})})[1] == held


def test_a_backup_that_cannot_be_opened_is_not_kept(tmp_path):
    [item], has_learner_data = isolated(tmp_path, {"b.mbz": tarred(backup())[:-30]})
    assert (bool(item.error), item.data, has_learner_data) == (True, b"", True)
