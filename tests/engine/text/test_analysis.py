import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasemine_app.blocks import Block
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis, analyse
from phrasemine_app.engine.text.languages import LANGUAGES, detect, main_language, stop_words
from phrasemine_app.engine.text.tokenising import tokenise

SPANISH = "La energía cinética de un cuerpo depende de su masa y de su velocidad."
ENGLISH = "The kinetic energy of a body depends on its mass and on how fast it is moving."


def test_each_stretch_keeps_its_level_and_its_surface_forms():
    blocks = [Block("Inertia", "heading"), Block("A net force acts.", emphasis=("net force",))]
    analysis = analyse("Laws of Motion", blocks, "en")
    _, body, emphasis, heading, title = MARKS
    assert analysis.tokens() == [
        *(title, "Laws", "of", "Motion", heading, "Inertia"),
        *(body, "A", "net", "force", "acts", ".", emphasis, "net", "force"),
    ]
    assert analysis.has_content


def test_a_text_cannot_raise_its_own_level():
    analysis = analyse("Title", [Block(f"plain {MARKS[-1]}loud")], "en")
    assert analysis.tokens().count(MARKS[-1]) == 1


@pytest.mark.parametrize("text", ["", "the", "1", "… 3.14 !"])
def test_text_without_content_has_no_words(text):
    assert not analyse(text, [Block(text)], "en").has_content


def test_accents_and_ligatures_are_one_spelling_however_they_are_encoded():
    plain = "café scientifique"
    odd = unicodedata.normalize("NFD", "café scien\xadtiﬁque")
    assert analyse(odd, [], "fr").tokens() == analyse(plain, [], "fr").tokens()


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("हिन्दी भाषा", "hi", ["हिन्दी", "भाषा"]),
        ("正则表达式的用法", "zh", ["正则表达式", "的", "用法"]),
        ("théorie de l’évolution", "fr", ["théorie", "de", "l", "évolution"]),
        ("C++ C# Node.js", "en", ["C++", "C#", "Node.js"]),
        ("long-term memory", "en", ["long-term", "memory"]),
    ],
)
def test_words_split_and_join_again(text, language, expected):
    assert words.split(text, language) == expected
    assert words.join(expected, language) == text


def test_an_address_is_no_word():
    assert words.content_stems("See https://example.org/cell/wall today", "en") == ("see", "today")


def test_a_resource_has_its_own_language_and_a_short_one_has_the_courses():
    assert analyse("Energía", [Block(SPANISH)], "en").language == "es"
    assert analyse("Energy", [Block(ENGLISH)], "es").language == "en"
    assert analyse("Energía", [Block("Trabajo")], "es").language == "es"


def test_a_language_with_no_stop_list_is_mined_unstemmed():
    text = "Energia kinetyczna ciała zależy od jego masy oraz prędkości, z którą się porusza. " * 2
    analysis = analyse("Energia", [Block(text)], "en")
    assert analysis.language == "pl"
    assert "prędkości" in words.content_stems(analysis.text, "pl")


def test_the_main_language_is_the_commonest_that_can_be_told():
    assert main_language([SPANISH, "ok", ENGLISH, SPANISH]) == "es"
    assert main_language(["ok", "1"]) is None
    assert detect("12 34 56 78 90 12 34 56 78 90 12 34", "en") is None


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_listed_language_has_stop_words_and_a_working_stemmer(code):
    assert len(stop_words(code)) > 50
    assert words.stem("Zymurgy", code).startswith("zymurg")


TEXTS = st.text("ab C.’-+#:/ \n\xa0\x1c\x00\x03\xad¨ﬁé\u0301l'第一章细胞हि", max_size=30)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS, st.sampled_from(["en", "fr", "zh"])), max_size=5))
def test_texts_split_together_as_each_does_alone(texts):
    analyses = [
        Analysis(language, analyse(title, [Block(body)], language).text)
        for title, body, language in texts
    ]
    found = tokenise(analyses)
    forms = [(language, form) for language, own in found.forms.items() for form in own]
    assert [[forms[n] for n in text] for text in np.split(found.numbers, found.bounds)[1:-1]] == [
        [(each.language, token) for token in each.tokens()] for each in analyses
    ]
