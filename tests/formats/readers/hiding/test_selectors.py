import random

from phrasemine_app.formats.markup.parsing import parse
from phrasemine_app.formats.readers.hiding.selectors import select


def reached(node, combinator):
    """The elements that a combinator leads back to, found the slow and obvious way."""
    found = []
    while (node := node.prev if combinator in ("+", "~") else node.parent) is not None:
        found += [node.mem_id] * node.is_element_node
    return set(found[:1] if combinator in (">", "+") else found)


def test_combinators_select_what_their_definitions_say():
    chance = random.Random(0)
    pieces = ["<div>", "<div class=a>", "</div>", "</div>", "<b>x</b>", "<i class=a></i>", "text"]
    compounds = ["div", ".a", "b", "*", "div.a", ":not(.a)", "[class~='a']", ":nth-child(2n + 1)"]
    matched = 0
    for _ in range(300):
        tree = parse("".join(chance.choices(pieces, k=25)))
        selector = chance.choice(compounds)
        expected = {node.mem_id for node in tree.css(selector)}
        for combinator in chance.choices([" ", ">", " > ", "+", " ~ "], k=chance.randrange(4)):
            compound = chance.choice(compounds)
            selector += combinator + compound
            nodes = tree.css(compound)
            expected = {n.mem_id for n in nodes if reached(n, combinator.strip()) & expected}
        assert {node.mem_id for node in select(tree, selector)} == expected, selector
        matched += bool(expected)
    assert matched > 100


def test_a_chain_of_siblings_is_matched_on_a_long_page():
    tree = parse("<p>a" * 3000 + "<h1>b</h1>" + "<p>c" * 5)
    assert [node.text() for node in select(tree, "h1 ~ p ~ p ~ p")] == ["c"] * 3
