import io
import zipfile

import pytest

from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import ReadError
from testkit.samples import items

TEXTS = [
    "title,text\nÉconomie générale,Le marché décide du prix\n",
    "title;text\nGrößen;Die Übung für Schüler wäre schön\n",
    "title,text\nEl niño,La educación es pública y rápida\n",
]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("mac_roman", "\r"), ("cp1252", "\r\n"), ("cp850", "\r\n")]
)
def test_each_of_excels_western_encodings_keeps_its_accents(text, encoding, newline):
    assert decode(text.replace("\n", newline).encode(encoding)) == text


@pytest.mark.parametrize("text", ["Don’t say “no”—it’s 5 m² at 20 °C, ±2 µg.\n", "A ½ cup\n"])
def test_signs_in_english_are_not_taken_for_garbled_accents(text):
    assert decode(f"The lesson says this of water. {text}".encode("cp1252")).endswith(text)


@pytest.mark.parametrize("wrong", ["cp1252", "latin-1"])
def test_text_that_was_encoded_twice_is_restored(wrong):
    assert decode(TEXTS[0].encode().decode(wrong).encode()) == TEXTS[0]


def test_a_lesson_about_garbled_text_is_left_alone():
    text = "Read wrongly, é becomes Ã© and è becomes Ã¨."
    assert decode(text.encode()) == text


@pytest.mark.parametrize(("right", "wrong"), [("cp1252", "utf-8"), ("mac_roman", "latin-1")])
def test_text_that_has_lost_its_accents_is_refused(right, wrong):
    with pytest.raises(ReadError, match="lost its accented letters, as on line 2"):
        decode(TEXTS[0].encode(right).decode(wrong, "replace").encode())


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("光合成の表.txt", "cp932"),
        ("資料.txt", "cp932"),
        ("第一章 光合作用.txt", "gbk"),
        ("강의 노트.txt", "cp949"),
        ("Лекция первая.txt", "cp866"),
        ("Übung Größe.txt", "cp850"),
        ("Introdução.txt", "cp850"),
    ],
)
def test_a_zip_from_windows_keeps_its_names(name, encoding):
    raw = name.encode(encoding)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as zipped:
        zipped.writestr("x" * len(raw), "Text.")
    [item] = items("a.zip", data.getvalue().replace(b"x" * len(raw), raw))
    assert item.key == name
