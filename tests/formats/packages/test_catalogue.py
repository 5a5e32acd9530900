import gzip
import io
import json
import zipfile

import pytest

from phrasemine_app.formats.document import Limits, ReadError
from testkit.samples import items, xlsx, zipped

EXPECTED = [("7", "Célula", "La célula está viva, señor."), ("8", "Raíz", "Toma el agua.")]
CSV = 'id,title,text\n7,Célula,"La célula está viva, señor."\n8,Raíz,Toma el agua.\n'
SEMICOLONS = "ID; Title ;Description\n7;Célula;La célula está viva, señor.\n8;Raíz;Toma el agua.\n"
LINES = "".join(
    json.dumps({"id": int(key), "title": title, "text": text}, ensure_ascii=False) + "\n\n"
    for key, title, text in EXPECTED
)
SAVED = {
    "clean.csv": CSV.encode(),
    "bom-crlf.CSV": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "semicolons.csv": SEMICOLONS.encode("cp1252"),
    "unicode-text.tsv": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "title-row.csv": f"Content\nExported today, by me\n,,\n{CSV},,\n\n".encode(),
    "labelled-title-row.csv": f"Title,Biology,\n{CSV}".encode(),
    "qualified.csv": CSV.replace("id,title,text", "Lesson ID,Lesson Title,Lesson Text").encode(),
    "described.csv": SEMICOLONS.replace("Description", "Description;Content").encode(),
    "padded.csv": CSV.replace("7,", "7\0,").encode(),
    "clean.jsonl": LINES.encode(),
    "powershell.jsonl": LINES.encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "book.xlsx": xlsx(
        [["Lessons"], [], ["id", None, "title", "text"]]
        + [[int(key), None, title, text] for key, title, text in EXPECTED]
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_catalogue_reads_the_same_however_it_was_saved(name):
    assert [(item.key, item.title, item.body) for item in items(name, SAVED[name])] == EXPECTED


def test_a_json_id_is_the_key_exactly_and_html_is_preferred():
    [item] = items("a.jsonl", b'{"id": "Book/M 1.0", "text": "a", "html": "<p>a</p>"}')
    assert (item.key, item.body, item.format) == ("Book/M 1.0", "<p>a</p>", "html")


def test_a_bad_row_fails_alone_and_names_its_line():
    lines = b'{"id": "a", "text": "x"}\n{"id": \n{"id": "a", "text": "y"}\n{"id": "b", "text": "z"}'
    first, broken, repeated, last = items("a.jsonl", lines)
    assert (first.body, last.body) == ("x", "z")
    assert broken.error.startswith("Line 2 is not a JSON object")
    assert repeated.error.startswith("Line 3 repeats the id")
    assert repeated.key != first.key


def test_stray_commas_and_quotes_are_reported_and_not_guessed_at():
    extra, good, open_quote = items("a.csv", b'title,text\nA,one, two\nB,fine\nC,"never closed\n')
    assert extra.error.startswith("Line 2 has more cells")
    assert (good.key, good.error) == ("b", "")
    assert open_quote.error.startswith("Line 4 has a quotation mark")


def test_links_must_be_web_urles_and_drafts_stay_hidden():
    table = b"title,url,published\nA,https://example.org/a,yes\nA,javascript:x(),no\nB,,maybe\n"
    assert [(item.key, item.url, item.hidden) for item in items("a.csv", table)] == [
        ("a", "https://example.org/a", False),
        ("a~2", "", True),
        ("b", "", True),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"title,text\n", "no rows"),
        (b"title\na\nb\nc\n", "limit of 2 rows"),
    ],
)
def test_an_empty_or_overlong_catalogue_is_refused(data, cause):
    with pytest.raises(ReadError, match=cause):
        items("a.csv", data, limits=Limits(rows=2))


def test_a_workbooks_links_give_their_addresses_and_not_their_words():
    rows = [["title", "link"], ["Roots", "Watch"], ["Stems", None], ["Leaves", "Watch"]]
    book = xlsx(rows, B2="https://example.org/roots", A3="https://example.org/stems")
    assert [item.url for item in items("a.xlsx", book)] == [
        "https://example.org/roots",
        "https://example.org/stems",
        "",
    ]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "title,text,is_published,state\nA,a,0,Texas\nB,b,1,Texas\n"),
        ("a.csv", "Titre;Texte;Publié;Statut\nA;a;oui;à publier\nB;b;oui;publié\n"),
        ("a.csv", "title,text,visible,visible\nA,a,no,yes\nB,b,yes,yes\n"),
        ("a.jsonl", '{"title": "A", "isPublished": false}\n{"title": "B", "isPublished": true}'),
    ],
)
def test_every_column_about_publication_is_heeded(name, data):
    assert [item.hidden for item in items(name, data.encode())] == [True, False]


def edited(book, *changes):
    """The workbook with each pair of old and new text replaced in all of its parts."""
    with zipfile.ZipFile(io.BytesIO(book)) as parts:
        files = {name: parts.read(name).decode() for name in parts.namelist()}
    for old, new in changes:
        assert any(old in text for text in files.values())
        files = {name: text.replace(old, new) for name, text in files.items()}
    return zipped(files)


def test_a_workbook_gives_shown_values_and_no_hidden_sheet():
    header = ["title", "text", "published"]
    rows = [header, ["A", "#N/A", True], ["B", 2.5, False], ['=HYPERLINK("https://a.org","C")', 3]]
    found = items("a.xlsx", xlsx(rows, hidden=[header, ["Key", "Secret"]]))
    assert [(item.body, item.hidden, item.url) for item in found] == [
        ("", False, ""),
        ("2.5", True, ""),
        ("3", False, "https://a.org"),
    ]


def test_a_strict_workbook_with_wrong_dimensions_and_odd_styles_is_read():
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    book = edited(
        xlsx([["title", "text"], ["A", "a"]]),
        (f"{usual}spreadsheetml/2006/main", f"{strict}spreadsheetml/main"),
        (f"{usual}officeDocument/2006/relationships", f"{strict}officeDocument/relationships"),
        ("A1:B2", "A1"),
        ("gray125", "odd"),
    )
    assert [(item.title, item.body) for item in items("a.xlsx", book)] == [("A", "a")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("</sheetData>", ""), "damaged"),
        (("<worksheet", '<!DOCTYPE w [<!ENTITY e "x">]><worksheet'), "damaged"),
        (("</sheetData>", "</sheetData>" + " " * 50_000), "larger than the limit"),
    ],
)
def test_a_damaged_or_oversized_workbook_is_refused(change, cause):
    book = edited(xlsx([["title", "text"], ["A", "a"]]), change)
    with pytest.raises(ReadError, match=cause):
        items("a.xlsx", book, limits=Limits(file_size=40_000))
