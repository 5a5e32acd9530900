"""Rewrites the many ways to mark up notes, footnote marks and formulas as the form has them."""

import re
import unicodedata
from contextlib import suppress
from html import escape

from selectolax.lexbor import LexborNode

from phrasemine_app.formats.markup.parsing import classes, is_note, substitute

SELECTOR = (
    "sup, a[name], button, div[class*=notes], span[style*=vertical-align], ol[style], math, "
    "mfenced, semantics, :is(td, th):is([align], [style*=text-align]), "
    "mphantom, [mathcolor=white], [mathcolor='#fff' i], [mathcolor='#ffffff' i], "
    ":is(none, ms, mi, mo, mn):not(math *)"
)

_LONGEST_REWRITTEN = 5000
"""Rewriting an element copies all that is in it, which for nested ones takes quadratic time."""
_MARK = re.compile(r"\[[^\[\]]{1,20}\]|[*†‡§]+")
_UNSEEN_OPERATOR = re.compile("[\u2061-\u2064]")
_SHIFTED = re.compile(r"vertical-align: *(sub|super)")
_ALIGNED = re.compile(r"text-align: *(right|center)", re.IGNORECASE)
_LETTERED = re.compile(r"(lower|upper)-(alpha|latin|roman)")
_NUMBERS = re.compile(r"\d{1,3}(?:\s?[,–-]\s?\d{1,3})*")
_BEFORE_MARK = re.compile(r"(?:[^\W\d_]{4}|[^\W\d_][.,;:!?][\"'”’)]?|[\"”。，]|\d{4}[.,;])$")
"""A word or the end of a clause. An exponent follows a number, a bracket or a short symbol."""
_POWERED = re.compile(
    r"(?i:met(?:er|re)s?|miles?|inch(?:es)?|feet|yards?|seconds?|radius|side|length|height|speed|"
    r"velocity|distance|time|\b(?:sinh|cosh|tanh|kcal|mmol))$"
)


def normalise(node: LexborNode) -> None:
    match node.tag:
        case _ if node.tag == "mphantom" or "mathcolor" in node.attributes:
            # A worksheet's blank may be its answer, left unprinted.
            substitute(node, '<math><mspace width="1em"></mspace></math>', inside=True)
        case "none" | "ms" | "mi" | "mo" | "mn":  # outside a formula, nh3 would drop its content
            node.unwrap()
        case "sup" if _is_mark(node):
            node.attrs["class"] = "mark"
        case "a" if not node.id:
            node.attrs["id"] = node.attributes["name"] or ""
        case "span" | "mfenced" if len(node.html or "") > _LONGEST_REWRITTEN:
            pass
        case "span" if found := _SHIFTED.search(node.attributes["style"] or ""):
            tag = "sub" if found[1] == "sub" else "sup"
            substitute(node, f"<{tag}>{node.inner_html}</{tag}>")
        case "ol" if found := _LETTERED.search(node.attributes["style"] or ""):
            letter = "i" if found[2] == "roman" else "a"
            node.attrs["type"] = letter.upper() if found[1] == "upper" else letter
        case "td" | "th":
            given = node.attributes
            if found := _ALIGNED.search(f"{given.get('style')};text-align:{given.get('align')}"):
                node.attrs["data-align"] = found[1].lower()
        case "math":
            _tidy_symbols(node)
            _space_unseen_operators(node)
        case "mfenced":
            _fence(node)
        case "semantics":  # all but its first child annotate that
            for child in list(node.iter())[1:]:
                child.decompose(recursive=False)
        case "button" if not _opens_panel(node):
            substitute(node, " ")
        case "div" if is_note(node) and not _is_in_note(node):
            substitute(node, f'<aside class="notes">{node.inner_html}</aside>')


def _is_in_note(node: LexborNode) -> bool:
    above = node.parent
    while above and not is_note(above):
        above = above.parent
    return above is not None


def _is_mark(raised: LexborNode) -> bool:
    """Whether a superscript refers to a footnote or a source."""
    text, parent = raised.text().strip(), raised.parent
    if len(text) > 30:
        return False
    linked = raised.css_first("a[href]") or (parent and parent.tag == "a" and parent.text() == text)
    if linked or _MARK.fullmatch(text) or any("note" in name for name in classes(raised)):
        return True
    before = raised.prev.text()[-20:] if raised.prev else ""
    if text in ("2", "3") and _POWERED.search(before):
        return False
    return bool(_NUMBERS.fullmatch(text) and _BEFORE_MARK.search(before))


def _tidy_symbols(math: LexborNode) -> None:
    """Spell symbols as Chromium needs them: with no space around, and styled by their letters."""
    if not re.search(r"\n|mathvariant", math.html or ""):
        return
    for symbol in math.css("mi, mn, mo, mtext"):
        if (content := symbol.child) and content.is_text_node and not content.next:
            text = (content.text_content or "").strip(" \t\n")
            style = symbol.attributes.get("mathvariant") or ""
            content.replace_with("".join(_styled(letter, style.upper()) for letter in text))


def _space_unseen_operators(math: LexborNode) -> None:
    """Replace the invisible signs for applying, multiplying and so on, which `mend` would empty.

    A browser leaves a wide gap for an empty operator. Only a function's name needs a narrow one.
    """
    if not _UNSEEN_OPERATOR.search(math.text()):
        return
    for operator in math.css("mo"):
        if _UNSEEN_OPERATOR.fullmatch(sign := operator.text().strip()):
            following = operator.next
            while following and not following.is_element_node:
                following = following.next
            is_bracketed = following and following.text().lstrip().startswith(("(", "["))
            is_spaced = sign == "\u2061" and not is_bracketed
            space = '<mspace width="0.167em"></mspace>' if is_spaced else "<mrow></mrow>"
            substitute(operator, f"<math>{space}</math>", inside=True)


def _styled(letter: str, style: str) -> str:
    if style in ("BOLD", "DOUBLE-STRUCK", "SCRIPT", "FRAKTUR") and letter.isascii():
        name = unicodedata.name(letter, "").removeprefix("LATIN ").replace("LETTER ", "")
        for prefix in ("MATHEMATICAL ", ""):  # ℝ and a few others are older than the rest
            with suppress(KeyError):
                return unicodedata.lookup(f"{prefix}{style} {name}")
    return letter


def _fence(fenced: LexborNode) -> None:
    """Write out the brackets and commas of `mfenced`, which browsers no longer draw."""
    given = fenced.attributes
    opening, closing, commas = (
        (given.get(name, default) or "").strip()
        for name, default in (("open", "("), ("close", ")"), ("separators", ","))
    )
    comma = f"<mo>{escape(commas[0])}</mo>" if commas else ""
    inner = comma.join(child.html or "" for child in fenced.iter())
    row = f"<mrow><mo>{escape(opening)}</mo>{inner}<mo>{escape(closing)}</mo></mrow>"
    substitute(fenced, f"<math>{row}</math>", inside=True)


def _opens_panel(button: LexborNode) -> bool:
    """Whether a button is the heading of an accordion's panel, and not a mere control."""
    parent = button.parent
    named = any("accordion" in name or "collapsible" in name for name in classes(button))
    return named or bool(parent and re.fullmatch(r"h\d|dt|summary", parent.tag or ""))
