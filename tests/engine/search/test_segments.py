"""The packed index against a slow reading of the same texts."""

from collections import Counter
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search import building
from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.query import Wanted, parse, words_in
from phrasemine_app.engine.search.ranking import match
from phrasemine_app.engine.search.snippets import Highlighter
from phrasemine_app.engine.text.analysis import analyse

WORDS = ["Cell", "cells", "wall", "cell-wall", "of", "café", "cafe", "7", ",", "Ohm’s", "细胞"]
lines = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def segments_of(texts):
    """Each text is a title and then paragraphs. Segments and leaves are tiny, to have many."""
    sources = [
        building.Source(pk, 1, analyse(title, list(map(Block, rest)), "en"))
        for pk, (title, *rest) in enumerate(texts)
    ]
    with patch.multiple(building, LARGEST=600, LEAF_OCCURRENCES=3):
        segments = [packed.opened() for packed in building.build(sources)]
    return segments, [source.analysis.language for source in sources]


def found_in(segments, query):
    index = Index(segments, {}, load=None)
    return {index.entry(key, 0).id for key in match(index, query).scores}


def stemmed(text, language):
    return f"|{'|'.join(Wanted(tuple(words_in(text))).terms(language))}|"


@quick
@given(
    st.lists(st.lists(lines, min_size=1, max_size=3), min_size=1, max_size=5),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join).filter(words_in),
)
def test_a_phrase_is_found_and_marked_in_just_the_texts_that_hold_it(texts, phrase):
    segments, languages = segments_of(texts)
    query = parse(f'"{phrase}"', Counter(en=1))
    found = found_in(segments, query)
    for pk, (text, language) in enumerate(zip(texts, languages, strict=True)):
        holds = any(stemmed(phrase, language) in stemmed(line, language) for line in text)
        snippet = Highlighter(query, language).snippet(list(map(Block, text)))
        assert (pk in found) == any(piece.matches for piece in snippet.pieces) == holds


def test_a_rare_word_is_found_beside_a_common_one():
    common = "of " * 50
    segments, _ = segments_of([["", f"{common}cells"], ["", f"cells {common}"]])
    for phrase, holder in (('"of cells"', 0), ('"cells of"', 1)):
        assert found_in(segments, parse(phrase, Counter())) == {holder}


@quick
@given(st.text(), st.text())
def test_any_text_can_be_searched_for_any_other(text, asked):
    segments, [language] = segments_of([["", text]])
    query = parse(asked, Counter(en=1))
    assert found_in(segments, query) <= {0}
    assert Highlighter(query, language).snippet([Block(text)]).text.strip("…\xa0") in text
