import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine.text import summary


def summarise(title, blocks, phrases, language):
    return summary.summarise(title, summary.passages(blocks, language), phrases, language)


def test_the_summary_is_whole_sentences_about_the_keyphrases():
    wanted = (
        "Osmosis, as Dr. Pfeffer measured it in 1877, is the movement of water through a membrane, "
        "e.g. that of a cell, towards the side with more dissolved matter."
    )
    blocks = [
        Block("Osmosis", "heading"),
        Block("Welcome back."),
        Block(f"Have you ever salted a cucumber and watched it weep on the board? {wanted}"),
    ]
    assert summarise("", blocks, ["osmosis", "membrane"], "en") == wanted


@pytest.mark.parametrize(
    "blocks",
    [
        [Block("osmosis and so on " * 500)],
        [Block("Osmosis moves water.", "code")],
        [Block("Read this page on osmosis. It moves water across a membrane.")],
        [Block("Objectives", "heading"), Block("Osmosis in plants and in animals.", "item")],
        [Block("The weather was fine that spring.")],
        [Block("Who studies it? Only a few experts in osmosis.")],
        [Block("Cooks speak of soaking. Osmosis stretches the term to cover cells.")],
        [Block(" ")],
    ],
)
def test_with_no_statement_about_the_subject_there_is_no_summary(blocks):
    assert summarise("Osmosis", blocks, ["osmosis"], "en") == ""


def test_a_short_statement_takes_the_next_sentence_unless_that_is_unfit():
    first, sequel = "Osmosis moves water across membranes.", "It needs no energy from the cell."
    for second, wanted in (sequel, f"{first} {sequel}"), ("Now read the first page.", first):
        assert summarise("Osmosis", [Block(f"{first} {second}")], [], "en") == wanted


def test_chinese_sentences_end_at_their_own_full_stop():
    found = summarise("", [Block("细胞膜包围着细胞质，控制物质进出细胞。" * 20)], ["细胞膜"], "zh")
    assert found == "细胞膜包围着细胞质，控制物质进出细胞。" * 2
