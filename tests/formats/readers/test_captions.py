import re

import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import texts


def read(*cues, pause=0):
    def time(second):
        return f"00:{second // 60:02}:{second % 60:02}.000"

    starts = range(0, 999, 3 + pause)
    timed = (
        f"{time(at)} --> {time(at + 3)}\n{cue}\n\n" for at, cue in zip(starts, cues, strict=False)
    )
    return read_file("a.vtt", f"WEBVTT\n\n{''.join(timed)}".encode())


@pytest.mark.parametrize(
    "cues",
    [
        ["the moon", "the moon\npulls", "the moon\npulls\nthe sea", "pulls\nthe sea\nto it"],
        [
            "the moon",
            "the moon",
            "the moon\npulls the sea",
            "pulls the sea",
            "pulls the sea\nto it",
        ],
        ["the", "the moon", "the moon\npulls", "the moon\npulls the sea", "pulls the sea\nto it"],
    ],
    ids=["three-rows", "held-between-rolls", "word-by-word"],
)
def test_a_line_that_rolls_up_is_read_once(cues):
    assert texts(read(*cues)) == ["the moon pulls the sea to it"]
    assert texts(read(*cues[1:], pause=5)) == ["the moon pulls the sea to it"]


def test_a_line_that_is_said_again_after_a_pause_stays():
    assert texts(read("Say it.", "Say it.", pause=5)) == ["Say it. Say it."]


@pytest.mark.parametrize(
    ("cues", "names"),
    [
        (["Ann Lee: Roots take", "Ann Lee: up water.", "bo: Do they?", "bo: Why?"], "Ann Lee,bo"),
        (["<v Ann Lee>Roots take", "up water.", "<v.loud Bo>Do they?</v>", "Why?"], "Ann Lee,Bo"),
        (["ANN LEE:\nRoots take", "up water.", "STUDENT: Do they?", "Why?"], "ANN LEE,STUDENT"),
        ([">> Ann: Roots take", "up water.", ">> Bo: Do they?", ">> Why?"], "Ann,Bo"),
    ],
)
def test_a_speaker_is_shown_and_starts_a_paragraph_but_is_no_part_of_its_text(cues, names):
    document = read(*cues)
    assert [(block.place, block.text) for block in document.blocks] == [
        ("t=0", "Roots take up water."),
        ("t=6", "Do they? Why?"),
    ]
    assert re.findall(r'<cite class="speaker">(.*?):<', document.html) == names.split(",")


def test_someone_who_speaks_once_in_a_meeting_is_a_speaker_too():
    document = read(*(f"Ann Lee: Point {n}." for n in range(9)), "Hm.", "bo: Why?")
    assert texts(document)[-1] == "Why?"


@pytest.mark.parametrize("line", ["MRNA: it carries it.", "DNA: The code.", "Step 2: Stir it."])
def test_a_term_before_a_colon_is_no_speaker(line):
    assert texts(read("Listen.", line, "Good.")) == [f"Listen. {line} Good."]


def test_captions_in_capitals_become_sentences():
    document = read(">> ANN: I'M SURE THAT CO2", "IS A GAS. IT'S IN HTML", "AND THE AIR.")
    assert texts(document) == ["I'm sure that CO2 is a gas. It's in HTML and the air."]
