from phrasemine_app.models import Resource
from phrasemine_app.views.parts import contents

TITLES = ["Preface: why", "Loops", "Loops: for", "Loops: while"]
PARTS = [Resource(pk=pk, title=title) for pk, title in enumerate(TITLES)]


def test_sections_stand_under_their_chapter():
    shown = [(chapter, [title for _, title in sections]) for chapter, sections in contents(PARTS)]
    assert shown == [("", ["Preface: why"]), ("Loops", ["Loops", "for", "while"])]
