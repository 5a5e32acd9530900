"""Cuts what a site's generator would leave out for learners, such as `{% if instructor %}`.

It knows the tags of Liquid, Jinja and Django, Hugo's pairs of shortcodes, and TeX's environments.
"""

import re
from collections import Counter
from dataclasses import dataclass

from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks

NOTES = '\n\n<aside class="notes">\n\n{}\n\n</aside>\n\n'
RAW = r"\{%-?\s*(?:raw|verbatim)\s*-?%\}.*?(?:\{%-?\s*end(?:raw|verbatim)\s*-?%\}|\Z)"
"""The pattern of a stretch in which tags are only text."""
COMMENT = (
    r"\{%-?\s*#(?:(?!\{%).)*?%\}"
    r"|\{#(?:\s(?:(?!\{#).)*?|[^{}\n]*)#\}"  # Jinja's, but not the `{#id}` of a heading
    r"|\{\{-? ?/\*(?:(?!/\*).)*?\*/ ?-?\}\}?"  # Hugo's
)
"""The pattern of a comment that is a single tag."""

_TAG = re.compile(
    r"(?:\{(?:%-?|\{[<%])\s*|(?<!`)\\(?=begin\{|end\{))(?:(/|end)\{?|begin\{)?([\w-]+)"
    r"([^{}]{0,300}?)(?:-?%|[>%]\}|(?<=\w))\}"
)
_LITERAL_OR_COMMENT = re.compile(
    rf"(?P<literal><(?P<tag>pre|code|script|style|textarea)\b.*?(?:</(?P=tag)>|\Z)|{RAW})|{COMMENT}",
    re.DOTALL | re.IGNORECASE,
)
_BRANCHING = ("if", "unless", "for", "case")
_NEGATION = re.compile(r"\bnot\b|!(?==)|[=:] *[\"']?false", re.IGNORECASE)
_FOR_LEARNERS = re.compile(r"(?<![a-z])(?:student|learner)(?![a-z])", re.IGNORECASE)
_MOST_UNCLOSED = 20


@dataclass
class _Pair:
    """A tag whose end has not come yet."""

    name: str
    kind: Withheld | None
    """Why its present branch is left out, if it is."""
    otherwise: Withheld | None
    """The same for all its later branches."""


def page_without_tagged(markup: str) -> tuple[str, set[Withheld]]:
    """Return the source of an HTML page without its templates' comments and withheld blocks."""
    withheld: set[Withheld] = set()
    if not re.search(r"\{[%#{]", markup):
        return markup, withheld

    def uncommented(found: re.Match[str]) -> str:
        withheld.update([] if found["literal"] else ["comments"])
        return found["literal"] or ""

    markup = _LITERAL_OR_COMMENT.sub(uncommented, markup)
    masked = _LITERAL_OR_COMMENT.sub(lambda found: "\0" * len(found[0]), markup)
    return without_tagged(markup, masked, withheld), withheld


def without_tagged(text: str, masked: str, withheld: set[Withheld]) -> str:
    """Cut the withheld blocks from a text. `masked` is that text with its code blanked out."""
    tags = list(_TAG.finditer(masked))
    paired = {tag[2] for tag in tags if tag[1]}
    opened: list[_Pair] = []
    names, kinds = Counter[str](), Counter[Withheld | None]()
    kept, position = [], 0

    def state() -> tuple[bool, bool]:
        return kinds.total() > kinds[None] + kinds["notes"], kinds["notes"] > 0

    for tag in tags:
        was_cut, was_note = before = state()
        is_end, name, argument = tag.groups()
        if is_end:
            while names[name]:
                last = opened.pop()
                names[last.name] -= 1
                kinds[last.kind] -= 1
                if last.name == name:
                    break
        elif name in ("else", "elsif", "elif"):
            for pair in [p for p in opened[-_MOST_UNCLOSED:] if p.name in _BRANCHING][-1:]:
                kind, otherwise = _judged("if", argument)
                kinds[pair.kind] -= 1
                pair.kind, pair.otherwise = pair.otherwise or kind, pair.otherwise or otherwise
                kinds[pair.kind] += 1
        elif name in paired:
            opened.append(pair := _Pair(name, *_judged(name, argument)))
            names[name] += 1
            kinds[pair.kind] += 1
        if state() != before:
            withheld.update(kind for kind in +kinds if kind)
            piece = text[position : tag.start()]
            kept.append("" if was_cut else NOTES.format(piece) if was_note else piece)
            position = tag.end()
    return "".join(kept) + ("" if any(state()) else text[position:])


def _judged(name: str, argument: str) -> tuple[Withheld | None, Withheld | None]:
    """Say why a tag's first branch is left out, if it is, and why its `else` is."""
    if name == "capture":
        return marks.withheld_by_tags(argument.split()), None
    if name not in ("if", "unless"):
        title = re.sub(r"\b(?:title|summary)=", "", argument)
        return marks.withheld_by_directive([name.replace("expand", "details")], title), None
    reasons: list[Withheld | None] = [None, None]
    for clause in re.split(r"\b(?:and|or)\b", argument):
        plain, negations = _NEGATION.subn(" ", clause)
        is_negated = (negations + (name == "unless")) % 2
        if kind := marks.withheld_by_directive(["if"], plain):
            reasons[is_negated] = kind
        elif _FOR_LEARNERS.search(plain):
            reasons[1 - is_negated] = "solutions"
    return reasons[0], reasons[1]
