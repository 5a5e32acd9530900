from hypothesis import given
from hypothesis import strategies as st

from phrasemine_app.blocks import Block
from phrasemine_app.engine.search.passages import LONGEST, SHORTEST, passages

texts = st.lists(
    st.sampled_from(["word ", "It ends. ", "细" * 400, "many words " * 40]), max_size=8
)
blocks = st.builds(Block, texts.map("".join), st.sampled_from(["paragraph", "heading"]))


@given(st.lists(blocks, max_size=6))
def test_passages_are_short_and_hold_the_whole_text_once(blocks):
    spans = [span for span, _ in passages("Title", blocks)]
    held = ["".join(blocks[at].text[a:b] for at, a, b in span.stretches(blocks)) for span in spans]
    assert "".join(held) == "".join(block.text for block in blocks)
    assert max(map(len, held)) < SHORTEST + LONGEST
