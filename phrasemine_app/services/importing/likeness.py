"""Tell a corrected version of a text from different material, by the word n-grams they share."""

import regex

from phrasemine_app.formats.document import Document
from phrasemine_app.services.texts.documents import all_blocks

RELATED = 0.25
"""The overlap from which one text may be a rewriting of the other."""
ALIKE = 0.6
"""The overlap from which two texts count as versions of one."""
NEARLY_SAME = 0.8
"""The overlap that is needed where their packages have different names, as two weeks' do."""
SHORT = 30
"""In a text of fewer words, one correction would break too many trigrams, so bigrams are used."""

# Scripts that put no spaces between words are compared character by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


def words_of(document: Document) -> list[str]:
    """The words of a document's text, or of its title if it has nothing else."""
    text = " ".join(block.text for block in all_blocks(document)) or document.title
    words: list[str] = _WORD.findall(text.casefold())
    return words


def overlap(first: list[str], second: list[str]) -> float:
    """The share of the shorter text's n-grams that the other has too, from 0 to 1.

    So notes that have only grown, or only been cut, have an overlap of 1.
    """
    shortest = min(len(first), len(second))
    size = 3 if shortest >= SHORT else min(shortest, 2)
    if not size:
        return 0
    ours, theirs = _ngrams(first, size), _ngrams(second, size)
    return len(ours & theirs) / min(len(ours), len(theirs))


def _ngrams(words: list[str], size: int) -> set[tuple[str, ...]]:
    return set(zip(*(words[start:] for start in range(size)), strict=False))
