"""Each resource's keywords: `getKeywords` in IHTC's figure 3.

The paper takes a document's 20 most frequent words. Here they are its 20 strongest candidate
phrases, so that "demand curve" is one term and "figure" is none, and also those that its author
emphasised, which is how teaching text marks the terms that it defines.

>>> from phrasemine_app.engine.text.analysis import analyse
>>> from phrasemine_app.engine.dig.graph import DIG
>>> from phrasemine_app.engine.labelling.phrases import wording
>>> dig, phrases = DIG(), Phrases()
>>> found = dig.learn({1: analyse("An example of osmosis", [], "en")})
>>> phrases.learn(dig, found)
>>> [wording(dig, 1, span) for span in choose([1], found, phrases).span.tolist()]
['osmosis']
"""

from collections.abc import Collection, Sequence
from itertools import pairwise

import msgspec
import numpy as np
from msgspec.structs import astuple

from phrasemine_app.engine.dig.graph import Subgraphs
from phrasemine_app.engine.dig.span import Span
from phrasemine_app.engine.labelling.phrases import Phrases
from phrasemine_app.engine.structures.arrays import (
    Bools,
    Floats,
    Ints,
    falling_order,
    mix,
    no_ints,
    ranges,
    row_ids,
    run_sizes,
    run_starts,
)
from phrasemine_app.engine.text.analysis import Level

_K = 20
"""As in the paper: so many keywords of a resource are paired."""
_LEADING = 2
"""So many of the strongest are stressed along with those that are emphasised."""
_WORDS_PER_STRESSED, _FEWEST_STRESSED, _MOST_STRESSED = 60, 4, 12
"""Where few are emphasised, as in plain text, more of the strongest make up the number."""
_STRESSED_PARTNERS = 3
_WORDS_PER_KEYWORD = 12
"""A long resource has further keywords at this rate, by which it can be retrieved."""
_HEADLINE = 0.4
"""What a phrase counts for when only a title or heading has it."""
_LONGEST_EMPHASIS = 4


class Keywords(msgspec.Struct):
    """A table with a row for each keyword of each resource. A resource's rows are adjacent."""

    resource: Ints = msgspec.field(default_factory=lambda: np.zeros(0, np.int64))
    term: Ints = msgspec.field(default_factory=no_ints)
    span: Ints = msgspec.field(default_factory=no_ints)
    """The packed `Span` of its wording. It rises through a resource's rows."""
    strength: Floats = msgspec.field(default_factory=lambda: np.zeros(0, np.float32))
    counts: Ints = msgspec.field(default_factory=lambda: np.zeros(0, np.int8))
    """In pairs: 1, or 0 if it serves only to retrieve its resource. A stressed one has 2, or 3 if
    its author emphasised it."""
    public: Bools = msgspec.field(default_factory=lambda: np.zeros(0, bool))
    """The resource is not restricted."""

    def only(self, rows: Bools | Ints) -> "Keywords":
        at = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Keywords(*[column.take(at) for column in astuple(self)])

    def replacing(self, resources: Sequence[int], new: "Keywords") -> tuple["Keywords", "Keywords"]:
        """The rows of some resources, and the table without them but with new ones at its end."""
        going = np.isin(self.resource, resources)
        bounds = pairwise([*run_starts(going).tolist(), len(going)])
        staying = [slice(start, end) for start, end in bounds if not going[start]]
        columns = zip(astuple(self), astuple(new), strict=True)
        joined = (
            np.concatenate([old[:0], *(old[s] for s in staying), more]) for old, more in columns
        )
        return self.only(going), Keywords(*joined)

    def of_terms(self, terms: Collection[int]) -> "Keywords":
        is_wanted = np.zeros(max(terms, default=0) + 2, bool)  # the last is for all higher terms
        is_wanted[list(terms)] = True
        return self.only(is_wanted.take(self.term, mode="clip"))

    def of_resources(self, resources: Ints) -> "Keywords":
        return self.only(np.isin(self.resource, resources))

    @property
    def emphasised(self) -> Bools:
        return self.counts > 2

    def rows(self) -> Ints:
        """For each row, the position of its resource among those in the table."""
        return np.cumsum(np.diff(self.resource, prepend=self.resource[:1]) != 0)

    def pairs(self) -> Ints:
        """Every two keywords of each public resource, and again for stressed ones that are close.

        A pair is the lower term times 2**32, plus the higher.
        """
        every, stressed = self.public & (self.counts > 0), self.public & (self.counts > 1)
        return np.append(
            _pairs(self.resource[every], self.term[every], len(every)),
            _pairs(self.resource[stressed], self.term[stressed], _STRESSED_PARTNERS),
        )


def choose(
    resources: Sequence[int],
    found: Subgraphs,
    phrases: Phrases,
    restricted: Collection[int] = (),
) -> Keywords:
    """The keywords of some of the documents found. A term has the number of its phrase."""
    sizes, term, strength, span = phrases.of(resources)
    row = row_ids(sizes)
    resource = np.array(resources, np.int64)[row]
    table_row = _rows_of(found, np.array(resources, np.int64))[row]

    # A candidate's span is in running text if it has one there. If not, it is most often a
    # flourish in a heading, or the emphasised part of a sentence that is boilerplate.
    level, unsure = np.full(len(row), Level.BODY, np.int8), np.flatnonzero(Span(span).capitalised)
    level[unsure] = found.tokens.level[_words_at(found, table_row[unsure], span[unsure])[0]]
    emphasised = _emphasised(found, phrases, table_row, term)
    headline = (level >= Level.HEADING) & ~emphasised
    strength[headline] *= _HEADLINE

    rank = np.empty(len(row), np.int64)
    rank[falling_order(row, strength)] = _ranks_in_runs(row)
    lengths = np.bincount(found.tokens.row, minlength=len(found.documents))
    length = lengths[table_row]
    expected = (length // _WORDS_PER_STRESSED).clip(_FEWEST_STRESSED, _MOST_STRESSED)
    others = np.bincount(row, emphasised & (rank >= expected))[row]
    leading = np.maximum(_LEADING, expected - others)
    stressed = emphasised | (rank < leading) & ~headline
    counts = ((rank < _K) | stressed).astype(np.int8) + stressed + emphasised
    further = rank < length // _WORDS_PER_KEYWORD
    kept = np.flatnonzero(((counts > 0) | further) & (level != Level.EMPHASIS))
    kept = kept[np.argsort(row[kept] << 32 | span[kept], kind="stable")]
    public = np.array([each not in restricted for each in resources], bool)[row[kept]]
    return Keywords(resource[kept], term[kept], span[kept], strength[kept], counts[kept], public)


def in_boilerplate(keywords: Keywords, found: Subgraphs) -> list[int]:
    """List the documents found that have a keyword in text that is now boilerplate."""
    theirs = keywords.of_resources(np.array(found.documents, np.int64))
    _, present = _words_at(found, _rows_of(found, theirs.resource), theirs.span)
    stale: list[int] = np.unique(theirs.resource[~present]).tolist()
    return stale


def _rows_of(found: Subgraphs, resources: Ints) -> Ints:
    documents = np.array(found.documents, np.int64)
    order = documents.argsort()
    return order[documents[order].searchsorted(resources)]


def _words_at(found: Subgraphs, rows: Ints, spans: Ints) -> tuple[Ints, Bools]:
    """Return the word of the token table at which each span starts, and whether it is there."""
    words = np.append(found.tokens.row.astype(np.int64) << 32 | found.tokens.position, 1 << 62)
    wanted = rows << 32 | Span(spans).start
    at = words.searchsorted(wanted)
    return at, words[at] == wanted


def _emphasised(found: Subgraphs, phrases: Phrases, row: Ints, term: Ints) -> Bools:
    """Whether each term is emphasised in the document of its row."""
    at = np.flatnonzero(found.tokens.level == Level.EMPHASIS)
    if not len(at):
        return np.zeros(len(term), bool)
    starts = np.flatnonzero(~found.tokens.follows[at])
    sizes = run_sizes(starts, len(at))
    first = at[starts]
    key = np.zeros(len(first), np.int64)
    for length in range(_LONGEST_EMPHASIS):
        longer = sizes > length
        key[longer] = mix(key[longer], found.tokens.stem[first[longer] + length])
    rows = found.tokens.row[first].astype(np.int64)
    stressed = (rows << 32 | phrases.mass.find(key))[sizes <= _LONGEST_EMPHASIS]
    return np.isin(row << 32 | term, stressed)


def _ranks_in_runs(values: Ints) -> Ints:
    starts = run_starts(values)
    return np.arange(len(values)) - np.repeat(starts, run_sizes(starts, len(values)))


def _pairs(resource: Ints, term: Ints, window: int) -> Ints:
    """Pair each term with those of its resource that are at most `window` rows before it."""
    partners = np.minimum(_ranks_in_runs(resource), window)
    later = np.repeat(term, partners)
    earlier = term[ranges(np.arange(len(term)) - partners, partners)]
    lower: Ints = np.minimum(earlier, later).astype(np.int64)
    pairs: Ints = lower << 32 | np.maximum(earlier, later)
    return pairs
