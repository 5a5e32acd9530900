"""Each document's candidate keyphrases: its strongest words and short paths through the DIG."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.dig.span import Span
from phrasemine_app.engine.dig.token_table import TokenTable
from phrasemine_app.engine.dig.vocabulary import Vocabulary
from phrasemine_app.engine.labelling.word_classes import uses
from phrasemine_app.engine.structures.arrays import (
    Bools,
    Floats,
    Ints,
    best_of_each,
    mix,
    run_sizes,
    run_starts,
)
from phrasemine_app.engine.text.analysis import Level
from phrasemine_app.engine.text.generic_words import Use

KEPT = 80
"""Candidates for each document."""
MOST_WORDS, _MOST_TOKENS, _LONGEST_GAP = 4, 6, 2
_MOST_CHINESE_TOKENS = 3
"""Chinese has few stop words to end a phrase, so a longer run is most often a clause."""
_WEIGHTS = {Level.CODE: 0, Level.BODY: 1, Level.EMPHASIS: 4, Level.HEADING: 5, Level.TITLE: 25}
_LEVEL_WEIGHTS = np.array([_WEIGHTS[level] for level in Level], np.float32)
_CUT_SHORT = 0.4
"""What an occurrence counts for at each end where a longer run of words goes on."""
_NOT_INTRODUCED = 0.5
"""What a lone word counts for with no article or preposition before it, as a verb has none."""
_BY_LENGTH = np.array([0, 1, 2.0, 2.4, 2.4], np.float32)
_SEEN_ONCE = 0.3
_SPELLING_BITS = 16
_MOSTLY = 0.8
_FRAGMENT = 0.05
"""What a phrase counts for if it is mostly the start, or the end, of a longer one."""


class Extracted(NamedTuple):
    """Parallel arrays of each document's candidates in turn, best first."""

    key: Ints
    """A hash of the phrase's stems."""
    strength: Floats
    """From 0 to 1: its weighted frequency, relative to the document's strongest phrase."""
    span: Ints
    """The packed `Span` of its usual wording."""
    first: Ints
    last: Ints
    """The words of the token table at which that wording starts and ends."""


class _Occurrences(NamedTuple):
    first: Ints
    last: Ints
    key: Ints
    spelling: Ints

    def only(self, kept: Ints) -> "_Occurrences":
        return _Occurrences._make(column.take(kept) for column in self)


def extract(dig: DIG, found: Subgraphs) -> Extracted:
    """Find each document's strongest candidate keyphrases."""
    use = uses(found.tokens, dig.vocabulary)
    chinese = [dig.languages[document] == "zh" for document in found.documents]
    most_tokens = np.where(chinese, _MOST_CHINESE_TOKENS, _MOST_TOKENS)
    paths = _paths(found.tokens, use, most_tokens, dig.vocabulary)
    occurrences = _Occurrences._make(map(np.concatenate, zip(*paths, strict=True)))
    phrases, weight = _weigh(found.tokens, use, occurrences)
    return _strongest(found.tokens, phrases, weight, dig.idf(found.nodes))


def _paths(
    tokens: TokenTable, use: Ints, most_tokens: Ints, vocabulary: Vocabulary
) -> Iterator[_Occurrences]:
    """Yield the runs of words that could be a noun phrase, for each length in turn."""
    spellings = vocabulary.spelling_of[tokens.form]
    allowed = (use != Use.NEVER) & (tokens.level != Level.CODE)
    may_end = use != Use.NOT_LAST
    modifies = ~may_end & (vocabulary.use[tokens.form] <= Use.FREE)
    continues = tokens.joined & allowed & (tokens.gap <= _LONGEST_GAP)
    continues[1:] &= (tokens.gap[1:] == 0) | may_end[:-1]
    continues = np.append(continues, False)

    first: Ints = np.flatnonzero(allowed)
    key: Ints = np.zeros(len(first), np.int64)
    spelling: Ints = np.zeros(len(first), np.int64)
    # 2 for each free word, and 1 for one that cannot stand alone.
    informativeness: Ints = np.zeros(len(first), np.int8)
    for length in range(MOST_WORDS):
        last = first + length
        key = mix(key, tokens.stem[last])
        spelling = spelling * 31 + spellings[last] + (tokens.gap[last] * 7919 if length else 0)
        alone = (use[last] == Use.NOT_ALONE) & ((tokens.gap[last] == 0) | (length == 0))
        informativeness += 2 * (use[last] == Use.FREE).astype(np.int8) + alone + modifies[last]
        short = tokens.position[last] - tokens.position[first] < most_tokens[tokens.row[first]]
        good = np.flatnonzero(may_end[last] & (informativeness >= 2) & short)
        yield _Occurrences(first[good], last[good], key[good], spelling[good])
        going_on = np.flatnonzero(continues[last + 1])
        first, key, spelling, informativeness = (
            a[going_on] for a in (first, key, spelling, informativeness)
        )


def _weigh(tokens: TokenTable, use: Ints, occurrences: _Occurrences) -> tuple[_Occurrences, Floats]:
    """Each document's phrases, each by an occurrence in its usual wording, and their weights."""
    first, last, key, spelling = occurrences
    runs_on = tokens.follows & (tokens.gap == 0)  # from the word before
    from_left = np.where(runs_on & (np.roll(use, 1) != Use.NEVER), np.float32(_CUT_SHORT), 1)
    to_right = np.where(np.roll(runs_on & (use < Use.NOT_LAST), -1), np.float32(_CUT_SHORT), 1)
    weight = (_LEVEL_WEIGHTS[tokens.level] * from_left)[first] * to_right[last]
    bare = ~(tokens.introduced | runs_on | (tokens.level > Level.BODY))
    weight[(first == last) & bare[first]] *= _NOT_INTRODUCED

    # One sort brings together each document's occurrences of a phrase, and within those, a wording.
    mask = (1 << _SPELLING_BITS) - 1
    sort_keys = mix(key, tokens.row[first]) & ~mask | spelling & mask
    order = np.argsort(sort_keys)  # the order of ties changes nothing below
    sort_keys = sort_keys[order]
    wordings = run_starts(sort_keys)
    wording_weight = np.add.reduceat(weight[order], wordings, dtype=np.float64)
    rank = _capitalised(tokens)[first].astype(np.int64) << 32 | np.arange(len(first))
    example = np.minimum.reduceat(rank[order], wordings) & 0xFFFFFFFF
    phrases = run_starts(sort_keys[wordings] >> _SPELLING_BITS)
    total = np.add.reduceat(wording_weight, phrases)
    usual = np.maximum.reduceat((wording_weight * 16).astype(np.int64) << 32 | example, phrases)
    usual &= 0xFFFFFFFF
    starts = wordings[phrases]
    most = _MOSTLY * run_sizes(starts, len(order))
    for cut in (from_left[first] < 1, to_right[last] < 1):
        total[np.add.reduceat(cut[order], starts, dtype=np.int32) > most] *= _FRAGMENT
    return occurrences.only(usual), total


def _strongest(
    tokens: TokenTable, phrases: _Occurrences, weight: Floats, rarity: Floats
) -> Extracted:
    first, last, key, _ = phrases
    length = last - first + 1
    weight = weight * (_BY_LENGTH[length] * np.where((length > 1) & (weight <= 1), _SEEN_ONCE, 1))
    rarity = rarity * np.sqrt(rarity)
    merit = weight * np.maximum(rarity[first], rarity[last])
    kept = best_of_each(tokens.row[first], merit, KEPT)

    first, last, weight = first[kept], last[kept], weight[kept]
    starts = run_starts(tokens.row[first])
    strongest = np.maximum.reduceat(weight, starts).repeat(run_sizes(starts, len(kept)))
    start, end = tokens.position[first], tokens.position[last]
    span = Span.pack(start, end - start + 1, _capitalised(tokens)[first].astype(np.int32))
    return Extracted(key[kept], np.sqrt(weight / strongest).astype(np.float32), span, first, last)


def _capitalised(tokens: TokenTable) -> Bools:
    return tokens.opens | (tokens.level >= Level.HEADING)
