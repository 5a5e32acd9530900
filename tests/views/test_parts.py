from phrasemine_app.models import Resource
from phrasemine_app.views.parts import contents, either_side

TITLES = ["Preface: why", "Loops", "Loops: for", "Loops: while"]
PARTS = [Resource(pk=pk, title=title) for pk, title in enumerate(TITLES)]


def test_sections_stand_under_their_chapter():
    shown = [(chapter, [title for _, title in sections]) for chapter, sections in contents(PARTS)]
    assert shown == [("", ["Preface: why"]), ("Loops", ["Loops", "for", "while"])]


def test_each_part_leads_to_those_beside_it():
    assert either_side(PARTS, PARTS[0]) == (None, PARTS[1])
    assert either_side(PARTS, PARTS[3]) == (PARTS[2], None)
    assert either_side(PARTS, Resource(pk=9)) == (None, None)
