"""Settles what each word may be in a phrase, from the lexicon's guess and the way texts use it."""

import numpy as np

from phrasemine_app.engine.dig.token_table import TokenTable
from phrasemine_app.engine.dig.vocabulary import Vocabulary
from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints, numbered
from phrasemine_app.engine.text.analysis import Level
from phrasemine_app.engine.text.generic_words import Use

_LEAST_EVIDENCE = 3
_MODIFIER, _LIKELY_MODIFIER = 0.9, 0.5
_VERB, _NOUN, _NOUN_AFTER_ALL = 0.25, 0.08, 0.25
_BRIEF = 80
"""In content words."""
_TITLED_USES, _UNTITLED_USES, _UNTITLED_SHARE = 4, 12, 0.035
"""How often a text uses a vague word if that is its subject."""


def uses(tokens: TokenTable, vocabulary: Vocabulary) -> Ints:
    """Return each word's `Use`: `FREE`, `NOT_ALONE`, `NOT_LAST` or `NEVER`."""
    use = vocabulary.use[tokens.form]
    spellings = vocabulary.spelling_of[tokens.form]
    spelling = numbered(spellings)[1]
    count = np.bincount(spelling)
    evidence = count.clip(_LEAST_EVIDENCE)

    def share(marked: Bools) -> Floats:
        """For each word, the share of its spelling's occurrences that are marked."""
        shares = np.bincount(spelling[marked], minlength=len(count)) / evidence
        return np.asarray(shares, np.float32)[spelling]

    runs_on = tokens.follows & (tokens.gap == 0)
    goes_on = np.roll(runs_on & (use < Use.NEVER) & (use != Use.VERB), -1)
    before_a_word, introduced = share(goes_on), share(tokens.introduced)
    modifier = before_a_word > np.where(use == Use.MAYBE_NOT_LAST, _LIKELY_MODIFIER, _MODIFIER)
    modifier |= (use == Use.ADJECTIVE) & (share(tokens.introduced & ~goes_on) < _NOUN_AFTER_ALL)
    # As in "covalent bonding", where the word before makes it a noun.
    modifier |= (
        (use == Use.MAYBE_A_VERB)
        & ~runs_on
        & ((introduced < _NOUN) | (before_a_word > _LIKELY_MODIFIER))
    )
    # An article straight after a word opens its object.
    has_object = np.roll(
        tokens.follows & ~tokens.joined & tokens.introduced & (tokens.gap == 1), -1
    )
    verb = np.maximum(share(tokens.after_verb_cue), share(has_object)) > _VERB
    verb &= introduced < _NOUN
    verb |= (use == Use.VERB) & (introduced < _NOUN_AFTER_ALL) & ~tokens.introduced
    aside = np.bincount(tokens.sentence, use == Use.ASIDE)[tokens.sentence] > 0
    aside |= _instructions(tokens, (use == Use.MATERIAL) | (use == Use.PACKAGING))

    use[use == Use.MATERIAL] = Use.NOT_ALONE
    vague = np.flatnonzero(use == Use.VAGUE)
    use[vague] = np.where(_is_subject(tokens, vague), Use.FREE, Use.NOT_ALONE)
    use[use < Use.FREE] = Use.FREE
    use[modifier & (use < Use.NOT_LAST)] = Use.NOT_LAST
    use[verb | (use > Use.NEVER) | (aside & (tokens.level < Level.HEADING))] = Use.NEVER
    return use


def _instructions(tokens: TokenTable, names_material: Bools) -> Bools:
    """Mark what leads up to the material in a brief text, as in "Watch the rest of this video"."""
    is_brief = np.bincount(tokens.row)[tokens.row] < _BRIEF
    at, ends = np.arange(len(is_brief)), np.flatnonzero(names_material & is_brief)
    if not len(ends):
        return np.zeros(len(at), bool)
    following = ends.take(ends.searchsorted(at), mode="clip")
    return np.asarray((at <= following) & (tokens.sentence == tokens.sentence[following]))


def _is_subject(tokens: TokenTable, at: Ints) -> Bools:
    """For some words, whether each one's text is about it, as a lesson on lists is."""
    rows = tokens.row[at]
    keys = rows.astype(np.int64) << 32 | tokens.stem[at]
    _, word, counts = np.unique(keys, return_inverse=True, return_counts=True)
    in_title = tokens.level == Level.TITLE
    titled, counts = np.bincount(word, in_title[at])[word] > 0, counts[word]
    whole_title = np.bincount(tokens.row, in_title)[rows] == 1
    dominant = counts >= np.maximum(_UNTITLED_USES, _UNTITLED_SHARE * np.bincount(tokens.row)[rows])
    return np.asarray(titled & (whole_title | (counts >= _TITLED_USES)) | dominant)
