from collections import Counter

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search.passages import Passage, passages
from phrasemine_app.engine.search.query import parse
from phrasemine_app.engine.search.snippets import LENGTH, Highlighter

FILLER = "Nothing of note happens here. "


def snippet(asked, *blocks):
    return Highlighter(parse(asked, Counter(en=1)), "en").snippet(blocks)


def test_the_prose_with_the_whole_query_is_chosen_however_late_it_comes():
    scattered = [Block("A force acts on the net.")] * 20
    found = snippet(
        "net force", Block("Net force", "heading"), *scattered, Block("Net forces add.")
    )
    assert (found.block, found.pieces) == (21, [("Net forces", True), (" add.", False)])


def test_a_long_block_is_cut_at_sentences():
    found = snippet("dying", Block(f"{FILLER * 500}Stars are dying slowly. {FILLER * 500}"))
    assert "Stars are dying slowly." in found.text
    assert len(found.text) <= LENGTH
    assert (found.text[0].isupper(), found.text[-1]) == (True, ".")


def test_a_long_sentence_is_cut_between_words():
    found = snippet("dying", Block(f"{'stars shine ' * 40}and dying {'stars shine ' * 40}"))
    assert len(found.text) <= LENGTH + 4
    first, *words, last = found.text.split()
    assert (first, set(words), last) == ("…", {"stars", "shine", "and", "dying"}, "…")


def test_the_passage_that_is_nearest_in_meaning_beats_one_with_a_word_but_not_a_quote():
    blocks = [Block(f"Prices are listed. {FILLER * 10}"), Block(f"Inflation bites. {FILLER * 10}")]
    near = list(map(Passage, [span for span, _ in passages("", blocks)], [0.1, 0.6]))
    for asked, block in (("prices rising", 1), ('"prices" rising', 0)):
        assert Highlighter(parse(asked, Counter(en=1)), "en").snippet(blocks, near).block == block


def test_a_text_with_no_match_shows_its_opening():
    assert snippet("tides", Block("Intro", "heading"), Block("The sea moves.")).text == (
        "The sea moves."
    )
