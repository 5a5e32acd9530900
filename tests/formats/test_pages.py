import pytest

from phrasemine_app.formats.pages import Lettering, marked


def marked_text(text, *phrases):
    """Set the text in a grid of letters, and return what each box covers."""
    lines = text.split("\n")
    boxes = [
        (x, 2 * y, x + (not letter.isspace()), 2 * y + 2)
        for y, line in enumerate(lines)
        for x, letter in enumerate(f"{line}\n")
    ]
    found = marked(Lettering(text, boxes), phrases)
    return [lines[top // 2][left:right] for left, top, right, _ in found]


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("A Net force, no netting", "net", ["Net"]),
        ("a large cor\xad\npus of", "large corpus", ["large cor\xad", "pus"]),
        ("a cor\xadpus", "pus", []),
        ("long\xad\nterm", "long-term", ["long\xad", "term"]),
        ("the ﬁle's É\u200btat", "file's etat", ["ﬁle's É\u200btat"]),
        ("by refraction1 in", "refraction", ["refraction"]),
        ("学习正则\n表达式吧", "正则表达式", ["正则", "表达式"]),
        ("a (b) c", "(b)", ["(b)"]),
        ("a - b", " - ", []),
    ],
)
def test_a_phrase_is_found_however_it_was_typeset(text, phrase, expected):
    assert marked_text(text, phrase) == expected
