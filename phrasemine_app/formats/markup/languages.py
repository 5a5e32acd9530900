"""Chooses one language where Moodle's multi-language markup gives a text in several."""

import re

from selectolax.lexbor import LexborNode

from phrasemine_app.formats.markup.parsing import remove

_VERSION = r"\{\s*mlang\s+([\w, -]{1,60})\}((?:(?!\{\s*mlang).)*+)\{\s*mlang\s*\}"
_VERSIONS = re.compile(rf"{_VERSION}(?:(?:\s|</?p>|<br ?/?>)*+{_VERSION})*+", re.DOTALL | re.I)


def without_other_tags(markup: str) -> str:
    """Keep one of each run of `{mlang en}…{mlang}`: the text's first language, if it is there."""
    if "mlang" not in markup:
        return markup
    first = ""

    def chosen(run: re.Match[str]) -> str:
        nonlocal first
        versions = re.findall(_VERSION, run[0], re.DOTALL | re.I)
        names = [name.replace(",", " ").split() or [""] for name, _ in versions]
        first = first or names[0][0]
        language = _choice([name for each in names for name in each], first)
        return " ".join(
            text for each, (_, text) in zip(names, versions, strict=True) if language in each
        )

    return _VERSIONS.sub(chosen, markup)


def remove_other_spans(root: LexborNode, markup: str) -> None:
    """Keep one of each run of `<span class="multilang" lang="en">`, chosen in the same way."""
    if "multilang" not in markup and "<lang " not in markup:
        return
    runs: list[list[LexborNode]] = []
    for node in root.css(".multilang[lang], lang[lang]"):
        before = node.prev
        while before and (before.tag == "br" or (before.is_text_node and before.text().isspace())):
            before = before.prev
        if runs and before and before.mem_id == runs[-1][-1].mem_id:
            runs[-1].append(node)
        else:
            runs.append([node])
    unwanted = []
    for run in runs:
        language = _choice([_language(node) for node in run], _language(runs[0][0]))
        unwanted += [node for node in run if _language(node) != language]
    remove(unwanted)


def _language(node: LexborNode) -> str:
    return node.attributes["lang"] or ""


def _choice(offered: list[str], first: str) -> str:
    return next(name for name in (first, "other", offered[0]) if name in offered)
