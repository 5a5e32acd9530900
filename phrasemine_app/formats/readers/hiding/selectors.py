"""Matches CSS selectors in time linear in the page.

Lexbor backtracks over combinators, so that `h1 ~ p ~ p ~ p` takes minutes on a long page. It is
asked only for each compound selector, and the combinators are followed here.
"""

import re
from functools import lru_cache
from operator import attrgetter

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_COMBINATOR = re.compile(r"[\s~]+")
_MOST_INNER_COMBINATORS = 2
"""In one argument of `:is()`, `:not()` or `:has()`, which is still left to Lexbor."""


def select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """The elements that one selector matches. A pseudo-element or a state matches none."""
    found: list[LexborNode] = []
    for combinator, compound in _steps(selector):
        try:
            candidates = tree.css(compound)
        except SelectolaxError:
            return []
        found = _related(candidates, combinator, found) if found else candidates
        if not found:
            break
    return found


@lru_cache(4096)
def _steps(selector: str) -> list[tuple[str, str]]:
    """Each compound selector, with the combinator before it."""
    steps: list[tuple[str, str]] = []
    combinator = " "
    for token in tinycss2.parse_component_value_list(selector, True):
        text = token.serialize()
        if token.type == "function" and any(
            len(_COMBINATOR.findall(argument.strip())) > _MOST_INNER_COMBINATORS
            for argument in text.split(",")
        ):
            return []
        if token.type == "whitespace":
            combinator = combinator or " "
        elif text in (">", "+", "~"):
            combinator = text
        elif combinator:
            steps.append((combinator, text))
            combinator = ""
        else:
            steps[-1] = (steps[-1][0], steps[-1][1] + text)
    return steps


def _related(
    candidates: list[LexborNode], combinator: str, anchors: list[LexborNode]
) -> list[LexborNode]:
    """The candidates that are inside, or after, one of the anchors."""
    step = attrgetter("parent" if combinator in " >" else "prev")
    matches = {anchor.mem_id: True for anchor in anchors}
    related = []
    for candidate in candidates:
        node, passed = step(candidate), []
        while node is not None and node.mem_id not in matches:
            if combinator in ">+" and node.is_element_node:
                break
            passed.append(node.mem_id)
            node = step(node)
        matched = node is not None and matches.get(node.mem_id, False)
        matches.update(dict.fromkeys(passed, matched))
        if matched:
            related.append(candidate)
    return related
