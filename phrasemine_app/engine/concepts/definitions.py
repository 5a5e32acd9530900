"""Finds the terms that a text defines, each with the words that define it.

An entry of the author's own glossary comes first, then a sentence about a term in bold or italics,
and last a sentence that has only its wording to show what it is. That last kind is the least sure
and the slowest to find, so it is sought only where the author does not mark terms.

>>> text = "A gene is a stretch of DNA that codes for one protein. "
>>> text += "The diffusion of water across a membrane is called osmosis. It is slow."
>>> list(find("", [Block(text)], "en"))
['gene', 'osmosis']
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex

from phrasemine_app.blocks import Block
from phrasemine_app.engine.concepts.headwords import LONGEST, headword
from phrasemine_app.engine.text import statements, words
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.sentences import UNSPACED, split
from phrasemine_app.engine.text.statements import Role

LONGEST_TEXT = 420
"""Characters."""
_MOST_WORDS, _MOST_UNMARKED_WORDS = 6, 4
_MARKING = 3
"""An author who has emphasised a term in so many blocks is taken to mark all that are defined."""
_BLOCKS_SAMPLED = 30
_CHARACTERS_READ = 6000
"""Of one block."""
_WITH_ANOTHER = 0.8
"""What a sentence counts for when it must be quoted with the one before it."""
_SEPARATOR = r"\s*(?:[:：]|[–—]|\s(?:--?|\|)\s)\s*"
_ENTRY = regex.compile(rf"(?P<term>[^:：–—]{{2,80}}?){_SEPARATOR}(?P<gloss>\S.*)", regex.DOTALL)
_NUMBER = regex.compile(r"^\w{1,3}\. ")
_EDGES = ' .,;:：|–—-"“”'
_ABBREVIATION = regex.compile(r" ?\([^()]*\)")
_SHORT_FORM = regex.compile(r"\((\w?\p{Lu}\w*\p{Lu}\w*)\)$")
"""As in "gross domestic product (GDP)", which defines "GDP" too."""
_TERM = regex.compile(r"\p{L}[\p{L}\p{N}\p{M} '’./+#_–-]*|\d+-?\p{L}[\w -]*")
_FIGURE = r"(?:(?:fig\.|figure|table) ?\d[\w.]*)?"
_REFERENCE = regex.compile(
    rf" ?\((?:see )?{_FIGURE} ?\)|(?<=\w{{5}}|\)) (?=\.$)"
    rf"|,? as (?:shown|seen) in {_FIGURE} ?(?=\.$)",
    regex.IGNORECASE,
)
"""A reference to a figure, or the gap that one has left. A quotation has no figure beside it."""
_APPOSITION = regex.compile(r"(?:,|:| ?[–—]) ?((?:an?|the) [^;:–—]+\.)")
_RUN = regex.compile(r"[\w'’-]+|\S")


class Basis(IntEnum):
    """What shows that some words are a definition, the weakest first."""

    WORDING = 1
    EMPHASIS = 2
    GLOSSARY = 3


class Definition(NamedTuple):
    """A term as its author wrote it, and the author's words that define it."""

    term: str
    text: str
    place: str
    basis: Basis
    score: float
    """The basis, and a fraction for how plainly it defines the term."""


def find(
    title: str, blocks: Sequence[Block], language: str, *, spoken: bool = False
) -> dict[str, Definition]:
    """Return the best definition of each term in a text, by headword, in the order of the text."""
    opening = " ".join(block.text for block in blocks[:_BLOCKS_SAMPLED])
    spoken = spoken or statements.sounds_spoken(opening, language)
    best: dict[str, Definition] = {}
    for found in _definitions(title, [*_asserted(blocks, language)], language, spoken):
        for term in (_as_usual(found.term, blocks), *_SHORT_FORM.findall(found.term)):
            key = headword(term)
            score = found.basis + 0.8 * found.score + 0.1 * (f"-{key}-" in f"-{headword(title)}-")
            if key and (key not in best or score > best[key].score):
                best[key] = found._replace(term=term, score=score)
    return best


def _as_usual(term: str, blocks: Sequence[Block]) -> str:
    """Take off a capital that a term has only for opening a sentence."""
    first, _, rest = term.partition(" ")
    if not first.istitle() or rest[:1].isupper():
        return term
    lower = term[0].lower() + term[1:]
    opening = f" {lower.partition(' (')[0]}"
    return lower if any(opening in b.text for b in blocks if b.kind != "code") else term


def _asserted(blocks: Sequence[Block], language: str) -> Iterator[Block]:
    """Leave out what may be false: a quiz's statements and choices, and a list of myths."""
    section: Block | None = None
    in_choices, before = False, Block("")
    for block in blocks:
        if block.kind == "heading" and (section is None or block.depth <= section.depth):
            is_doubted = statements.announces_doubt(block.text, language, is_heading=True)
            section = block if is_doubted else None
        in_choices = block.kind == "item" and (in_choices or _offers_choices(before, language))
        before = block
        if block.kind == "heading" or not (section or in_choices):
            yield block


def _offers_choices(block: Block, language: str) -> bool:
    is_lead_in = block.text.endswith(("?", ":")) and len(block.text) <= LONGEST_TEXT
    return is_lead_in and statements.announces_doubt(block.text, language, is_heading=False)


def _definitions(
    title: str, blocks: Sequence[Block], language: str, spoken: bool
) -> Iterator[Definition]:
    glossary = 0 if statements.announces_glossary(title, language) else None
    """The depth of the heading that opened the glossary that a block is in."""
    marks = [_stressed(block, language) for block in blocks]
    by_wording = sum(map(bool, marks)) < _MARKING
    for block, after, stressed in zip(blocks, [*blocks[1:], Block("")], marks, strict=False):
        if block.kind == "heading":
            if statements.announces_glossary(block.text, language):
                glossary = block.depth if glossary is None else min(glossary, block.depth)
                continue
            if glossary and (block.depth <= glossary or _is_label(block.text, language)):
                glossary = None
        if block.kind == "code":
            continue
        if entry := _entry(block, after, language, in_glossary=glossary is not None):
            yield entry
        elif block.kind != "heading" and (
            stressed or (by_wording and statements.may_define(block.text, language))
        ):
            is_said = spoken or block.kind == "note"
            yield from _in_prose(block, stressed, language, spoken=is_said, by_wording=by_wording)


def _stressed(block: Block, language: str) -> list[str]:
    return [term for each in dict.fromkeys(block.emphasis) if (term := _term(each, language))]


def _is_label(text: str, language: str) -> bool:
    return statements.is_label(text.strip("0123456789. "), language)


def _entry(block: Block, after: Block, language: str, *, in_glossary: bool) -> Definition | None:
    """Read a term and its gloss from a definition list, or from a line such as "Term: gloss"."""
    if not (in_glossary or block.emphasis or block.kind == "term"):
        return None
    text = _NUMBER.sub("", block.text, 1)
    marked = block.emphasis[0] if block.emphasis and text.startswith(block.emphasis[0]) else ""
    stands_alone = block.kind in ("term", "heading") or marked == text
    if stands_alone and (in_glossary or block.kind == "term"):
        if not _glosses(after, block, language):
            return None
        term, gloss = text, after.text
    elif (line := _ENTRY.match(text)) and (
        line["term"].strip(_EDGES) == marked.strip(_EDGES) or (in_glossary and not marked)
    ):
        term, gloss = line["term"], line["gloss"]
    elif in_glossary and marked and not statements.defining(text, 0, len(marked), language):
        term, gloss = marked, text[len(marked) :].lstrip(_EDGES)
        if not statements.is_gloss(gloss, language) and not gloss[:1].isupper():
            return None
    else:
        return None
    is_listed = in_glossary or block.kind == "term"
    term, gloss = _term(term, language, is_listed=is_listed), _opening(gloss, language)
    if not (term and gloss and (is_listed or statements.is_gloss(gloss, language))):
        return None
    # A definition list also serves for a syllabus's facts, a form's fields and a picture's credits.
    if is_listed and not in_glossary and (not statements.explains(term, gloss, language)):
        return None
    if not is_listed:
        return Definition(term, gloss, block.place, Basis.EMPHASIS, 0.7)
    return Definition(term, gloss, block.place, Basis.GLOSSARY, 1 if in_glossary else 0.5)


def _glosses(after: Block, term: Block, language: str) -> bool:
    """Whether the block after a lone term explains it, and is not the next of a list of terms."""
    if after.kind not in ("paragraph", "item") or after.emphasis == (after.text,):
        return False
    if term.kind in ("term", "heading"):
        return True
    if (line := _ENTRY.match(after.text)) and line["term"] in after.emphasis:
        return False
    if term.kind != "item":
        return True
    is_term = after.text[-1:].isalnum() and _term(after.text, language, is_listed=True)
    return after.kind == "item" and (not is_term or statements.is_gloss(after.text, language))


def _opening(gloss: str, language: str) -> str:
    """Return as many of a gloss's sentences as fit, less one that only leads in to a list."""
    kept, joiner = "", "" if language in UNSPACED else " "
    for sentence in split(" ".join(gloss[:_CHARACTERS_READ].split()), language):
        longer = f"{kept}{joiner}{sentence}".strip()
        if len(longer) > LONGEST_TEXT or sentence.endswith((":", "?")):
            break
        kept = longer
    return kept if any(map(str.isalpha, kept)) else ""


def _in_prose(
    block: Block, stressed: list[str], language: str, *, spoken: bool, by_wording: bool
) -> Iterator[Definition]:
    sentences = split(" ".join(block.text[:_CHARACTERS_READ].split()), language)
    for at, sentence in enumerate(sentences):
        if len(sentence) > LONGEST_TEXT:
            continue
        marked = [span for term in stressed if term in sentence and (span := _span(term, sentence))]
        for start, end in marked or (_unmarked(sentence, language) if by_wording else ()):
            term = sentence[start:end]
            score = statements.defining(sentence, start, end, language, is_marked=bool(marked))
            # A word is in bold where it is first used, and is like any other after that.
            stressed = [each for each in stressed if each != term]
            text = score and _quotation(sentences[: at + 1][-2:], start, language, spoken)
            if score and marked and not (text or spoken):
                text = _apposition(sentence[end:], language)
            if text:
                score *= _WITH_ANOTHER if len(text) > len(sentence) else 1
                basis = Basis.EMPHASIS if marked else Basis.WORDING
                yield Definition(term, text, block.place, basis, score)


def _quotation(sentences: list[str], start: int, language: str, spoken: bool) -> str:
    """Return the last sentence, after the one before if it needs that, or "" if it is unfit."""
    *before, sentence = (_REFERENCE.sub("", each) for each in sentences)
    role = statements.role_beside_term(sentence, start, language, spoken=spoken)
    if role is Role.SEQUEL and before and not spoken:
        stands = statements.role(before[0], language) in (Role.STATEMENT, Role.DEFINITION)
        both = f"{before[0]} {sentence}"
        return both if stands and len(both) <= LONGEST_TEXT else ""
    return sentence if role is Role.STATEMENT else ""


def _apposition(after: str, language: str) -> str:
    """Return the phrase that glosses a term and ends its sentence, if that can stand alone."""
    found = _APPOSITION.fullmatch(_REFERENCE.sub("", after))
    return found[1] if found and statements.stands_as_gloss(found[1], language) else ""


def _span(term: str, sentence: str) -> tuple[int, int] | None:
    """Return where a sentence first has a term as whole words."""
    start = sentence.find(term)
    while start >= 0:
        end = start + len(term)
        edges = sentence[start - 1 : start] + sentence[end : end + 1]
        if not any(each.isascii() and (each.isalnum() or each == "-") for each in edges):
            return start, end
        start = sentence.find(term, end)
    return None


def _unmarked(sentence: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield the noun phrases that stand before "is a" or after "is called", and the like."""

    def has_content(word: regex.Match[str]) -> bool:
        return words.stem(word[0], language) not in words.NO_CONTENT or word[0] == "of"

    for at, comes_after in statements.term_places(sentence, language):
        if comes_after:
            run = list(takewhile(has_content, _RUN.finditer(sentence, at)))
        elif sentence.count(" ", 0, at) <= _MOST_UNMARKED_WORDS:
            run = list(takewhile(has_content, reversed([*_RUN.finditer(sentence, 0, at)])))[::-1]
        else:
            continue
        if 0 < len(run) <= _MOST_UNMARKED_WORDS:
            start, end = run[0].start(), run[-1].end()
            if _term(sentence[start:end], language):
                yield start, end


@lru_cache(maxsize=2000)
def _term(text: str, language: str, *, is_listed: bool = False) -> str:
    """Return a stretch of text as a term, or "" if it is a label, a clause or a stressed word."""
    term = " ".join(text.split()).strip(_EDGES)
    if not 1 < len(term) <= LONGEST:
        return ""
    bare = _ABBREVIATION.sub("", term)
    tokens = words.split(bare, language)
    if len(tokens) > _MOST_WORDS or not _TERM.fullmatch(bare):
        return ""
    if is_listed:  # "Input" may be a term here, but "Exercise 1" is not
        return "" if bare[-1].isdigit() and _is_label(bare, language) else term
    stems = [words.stem(token, language) for token in tokens]
    if stems[-1] in words.NO_CONTENT or _is_label(bare, language):
        return ""
    if stems[0] == words.JOINER:
        return _term(term.partition(" ")[2], language)
    uses = [use_of(*each, language) for each in zip(tokens, stems, strict=True)]
    is_named = len(tokens) > 1 or (len(bare) > 1 and uses[0] < Use.NEVER)
    return term if is_named and stems[0] != words.BREAK and max(uses) < Use.PACKAGING else ""
