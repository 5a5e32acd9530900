import zipfile

import pytest

from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.packages import is_package, open_package
from testkit.samples import items, tarred, zipped

FILES = {
    "week 10/b.txt": "Ten",
    "week 2/Cafe\u0301.TXT": "Two",
    "week 2/photo.png": "picture",
    "week 2/~$open.docx": "lock",
    "week 2/page.html": "<p>Page</p>",
    "week 2/page_files/frame.html": "<p>Advert</p>",
    "__MACOSX/week 2/._a.txt": "fork",
    ".DS_Store": "litter",
}
KEYS = ["week 2/Café.TXT", "week 2/page.html", "week 2/photo.png", "week 10/b.txt"]


@pytest.mark.parametrize(("name", "pack"), [("a.ZIP", zipped), ("a.tar.gz", tarred)])
def test_an_archive_gives_its_documents_in_natural_order(name, pack):
    found = items(name, pack(FILES))
    assert [item.key for item in found] == KEYS
    assert (found[0].filename, found[0].data) == ("Café.TXT", b"Two")


def test_a_folder_gives_the_same_and_follows_no_link_out_of_itself(tmp_path):
    folder = tmp_path / "course"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (tmp_path / "private.txt").write_text("private")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    assert is_package(folder)
    with open_package(folder) as package:
        assert [item.key for item in package.items] == KEYS


def test_a_document_is_a_package_of_one():
    [item] = items("notes.pdf", b"data")
    assert (item.key, item.filename, item.data) == ("notes.pdf", "notes.pdf", b"data")
    assert not is_package("notes.pdf")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_name_that_climbs_out_is_only_a_name(pack, tmp_path, monkeypatch):
    (tmp_path / "inside").mkdir()
    monkeypatch.chdir(tmp_path / "inside")
    found = items("a.zip", pack({"../up.txt": "x", "..\\back.txt": "x"}))
    assert [item.key for item in found] == ["back.txt", "up.txt"]
    assert [path.name for path in tmp_path.rglob("*")] == ["inside"]


def test_inner_archives_are_opened_up_to_the_limit_and_fail_alone():
    inner = zipped({"a.txt": "A", "deeper.zip": zipped({"b.txt": "B"})})
    data = zipped({"bad.zip": "PK\x03\x04 cut", "inner.zip": inner})
    bad, good, deep = items("a.zip", data, limits=Limits(nesting=2))
    assert "damaged" in bad.error
    assert bad.data == b""
    assert (good.key, good.data) == ("inner.zip/a.txt", b"A")
    assert "nested deeper than the limit of 2" in deep.error


def test_a_member_that_is_too_large_or_oddly_packed_fails_alone():
    large, small = items(
        "a.zip", zipped({"a.txt": "x" * 9, "b.txt": "x"}), limits=Limits(file_size=5)
    )
    assert "limit of 5 bytes" in large.error
    assert small.data == b"x"
    assert "compression" in items("a.zip", zipped({"a.txt": "x"}, zipfile.ZIP_BZIP2))[0].error


def test_an_encrypted_member_says_so():
    data = bytearray(zipped({"a.txt": "x"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "password" in items("a.zip", bytes(data))[0].error


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        (Limits(members=2), "limit of 2 files"),
        (Limits(unpacked_size=250), "Unpacked, the archive is larger"),
        (Limits(package_size=50), "limit of 50 bytes"),
    ],
)
def test_an_archive_past_a_limit_is_refused(pack, limits, cause):
    with pytest.raises(ReadError, match=cause):
        items("a.zip", pack({f"{n}.txt": "x" * 100 for n in range(3)}), limits=limits)


def test_inner_archives_count_towards_the_limits():
    inner = zipped({f"{n}.txt": "x" for n in range(3)})
    with pytest.raises(ReadError, match="limit of 6 files"):
        items("a.zip", zipped({"1.zip": inner, "2.zip": inner}), limits=Limits(members=6))


def test_a_zip_that_claims_to_swell_is_refused_unopened():
    data = bytearray(zipped({"a.txt": "x"}))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (10**8).to_bytes(4, "little")
    with pytest.raises(ReadError, match="200 times its size"):
        items("a.zip", bytes(data))


@pytest.mark.parametrize(
    "data",
    [zipped(FILES)[:-30], tarred(FILES)[:-30], tarred(FILES, "w")[:4096], b"", b"words"],
    ids=["zip", "tar.gz", "tar", "empty", "text"],
)
def test_a_truncated_archive_is_refused(data):
    with pytest.raises(ReadError, match="cut short"):
        items("a.mbz", data)
