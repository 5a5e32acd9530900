"""Guesses verbs and adjectives from their context, since the engine has no tagger."""

import numpy as np

from phrasemine_app.engine.dig.token_table import TokenTable
from phrasemine_app.engine.dig.vocabulary import Vocabulary
from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints
from phrasemine_app.engine.text.generic_words import Use

_LEAST_EVIDENCE = 3
_MODIFIER, _LIKELY_MODIFIER = 0.9, 0.5
_VERB, _NOUN = 0.25, 0.08


def uses(tokens: TokenTable, vocabulary: Vocabulary) -> Ints:
    """What each word of a token table may be in a keyphrase, by the word lists and by this text."""
    use = vocabulary.use[tokens.form]
    spelling = vocabulary.spelling_of[tokens.form]
    count = np.bincount(spelling)

    def share(marked: Bools) -> Floats:
        """For each word, the share of its spelling's occurrences that are marked."""
        shares = np.bincount(spelling[marked], minlength=len(count)) / count.clip(_LEAST_EVIDENCE)
        return np.asarray(shares, np.float32)[spelling]

    before_a_word = share(np.roll(tokens.follows & (tokens.gap == 0) & (use != Use.NEVER), -1))
    modifier = before_a_word > np.where(use == Use.MAYBE_NOT_LAST, _LIKELY_MODIFIER, _MODIFIER)
    introduced = share(tokens.introduced)
    verb = (share(tokens.after_verb_cue) > _VERB) & (introduced < _NOUN)
    # As in "covalent bonding", where the word before makes it a noun.
    alone = ~(tokens.follows & (tokens.gap == 0))
    modifier |= (
        (use == Use.MAYBE_A_VERB)
        & alone
        & ((introduced < _NOUN) | (before_a_word > _LIKELY_MODIFIER))
    )
    use[use < Use.FREE] = Use.FREE
    use[modifier & (use < Use.NOT_LAST)] = Use.NOT_LAST
    use[verb] = Use.NEVER
    return use
