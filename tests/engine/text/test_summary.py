from phrasemine_app.blocks import Block
from phrasemine_app.engine.text.summary import summarise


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
    assert summarise(blocks, ["osmosis", "membrane"], "en") == wanted


def test_text_without_sentences_is_cut_short_and_text_without_prose_has_none():
    assert len(summarise([Block("and so on " * 500)], [], "en")) <= 300
    assert summarise([Block("print(1)", "code")], ["print"], "en") == ""


def test_chinese_sentences_end_at_their_own_full_stop():
    summary = summarise([Block("细胞膜包围着细胞质，控制物质进出细胞。" * 20)], ["细胞膜"], "zh")
    assert summary == "细胞膜包围着细胞质，控制物质进出细胞。" * 2
