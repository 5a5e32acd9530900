"""How each term is worded, and which resources it retrieves.

In IHTC a term retrieves every document that has it as a keyword. That brings a chemistry lesson to
"solution" as algebra means it, and nearly everything to a broad concept. So a lone word retrieves
only resources that fit its concept, while a phrase is exact enough by itself. Either way, the
resource must have the term as it is shown.
"""

from collections.abc import Callable, Container, Mapping, Set
from functools import cache
from itertools import pairwise

import msgspec
import numpy as np

from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.contract.changes import ConceptChanges, Phrase, TermState
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.span import Span
from phrasemine_app.engine.labelling.phrases import stems_at, wording
from phrasemine_app.engine.structures.arrays import Bools, Floats, run_starts
from phrasemine_app.engine.text.folding import folded

_LEAST_FIT = 0.6
_VOTERS = 5


class _Term(msgspec.Struct, array_like=True):
    state: TermState
    stems: tuple[int, ...]
    resources: set[int]
    """Those that it retrieves, among which is its source."""


_Use = tuple[int, int, bool, bool]
"""A resource that has a term as a keyword: its id, the span, and whether it is public and fits."""


class Retrieval(msgspec.Struct):
    terms: dict[int, _Term] = {}

    def withdraw(
        self, changes: ConceptChanges, old: Keywords, home: Mapping[int, int], doubtful: Set[int]
    ) -> set[int]:
        """Drop the terms that have no concept. Returns those that need a source, new or not.

        Only `doubtful` terms may have gained or lost a concept.
        """
        changes.gone_terms = sorted(t for t in doubtful if t in self.terms and t not in home)
        for term in changes.gone_terms:
            del self.terms[term]
        uses = zip(old.term.tolist(), old.resource.tolist(), strict=True)
        new = {term for term in doubtful if term in home and term not in self.terms}
        return new | {
            term
            for term, resource in uses
            if term in self.terms and resource in self.terms[term].state.phrase.sources
        }

    def update(
        self,
        changes: ConceptChanges,
        rows: Keywords,
        fits: Floats,
        complete: Container[int],
        old: Keywords,
        home: Mapping[int, int],
        dig: DIG,
    ) -> None:
        """Take in keywords and take out `old` ones. `rows` has every use of `complete` terms."""
        withdrawn, folded_text = set(old.resource.tolist()), cache(dig.folded_text)
        due: dict[int, list[_Use]] = {term: [] for term in old.term.tolist() if term in home}
        due |= _uses(rows, fits)
        emphasised = set(rows.term[rows.emphasised & rows.public].tolist())
        for number, uses in due.items():
            former = self.terms.get(number)
            before = former.resources if former else set()
            # A term that has moved to another subject takes that one's wording: "recession" has
            # the stem of "recessive".
            fitting = {use[0] for use in uses} if number in complete else None
            sources = former.state.phrase.sources if former else ()
            is_apt = fitting is None or not fitting.isdisjoint(sources)
            if former and is_apt and withdrawn.isdisjoint(sources):
                phrase, stems = former.state.phrase, former.stems
            else:
                phrase, stems = _word(uses, former.state.phrase if former else None, dig)
            known = before - withdrawn if former and former.state.phrase.text == phrase.text else ()
            resources = {*phrase.sources, *(() if number in complete else known)}
            if len(uses) > 1 or number not in complete:  # else the one use is the source
                resources.update(_retrieved(uses, known, folded(phrase.text), folded_text))
            was_key = bool(known and former and former.state.is_key and number not in complete)
            is_key = was_key or number in emphasised or _recurs(phrase, stems, uses, resources)
            state = TermState(number, home[number], phrase, is_key)
            self.terms[number] = _Term(state, stems, resources)
            if not former or state != former.state:
                changes.terms.append(state)
            changes.mentions += [(number, each) for each in sorted(resources - before)]
            changes.gone_mentions += [(number, each) for each in sorted(before - resources)]

    def retrieves(self, rows: Keywords) -> Bools:
        """For each keyword, whether its term retrieves its resource."""
        uses = zip(rows.term.tolist(), rows.resource.tolist(), strict=True)
        terms = self.terms
        return np.array([t in terms and r in terms[t].resources for t, r in uses], bool)


def _uses(rows: Keywords, fits: Floats) -> dict[int, list[_Use]]:
    """For each term, the uses that could matter: public ones first, and of those the best."""
    order = np.lexsort((-fits * rows.strength - 2 * rows.public, rows.term))
    fitting = ((fits >= _LEAST_FIT) | (Span(rows.span).size > 1))[order]
    matters = fitting.copy()
    matters[run_starts(rows.term[order])] = True
    rows, fitting = rows.only(order[matters]), fitting[matters]
    columns = (rows.resource, rows.span, rows.public, fitting)
    uses = list(zip(*(column.tolist() for column in columns), strict=True))
    starts = run_starts(rows.term)
    bounds = pairwise([*starts.tolist(), len(uses)])
    return {t: uses[a:b] for t, (a, b) in zip(rows.term[starts].tolist(), bounds, strict=True)}


def _word(uses: list[_Use], former: Phrase | None, dig: DIG) -> tuple[Phrase, tuple[int, ...]]:
    """A term's wording and stems: as before if it can be, or else as its best uses have it."""
    public = [(resource, span) for resource, span, is_public, _ in uses if is_public]
    if former:  # an edit that keeps the words leaves the source as it was
        public.sort(key=lambda use: use[0] not in former.sources)
    texts = [wording(dig, *use) for use in public[:_VOTERS]]
    text = former.text if former and former.text in texts else max(texts, key=texts.count)
    resource, span = public[texts.index(text)]
    return Phrase(text, (resource,)), stems_at(dig, resource, span)


def _recurs(phrase: Phrase, stems: tuple[int, ...], uses: list[_Use], retrieved: Set[int]) -> bool:
    """Whether a term of several words retrieves a public resource besides its source."""
    return len(stems) > 1 and any(
        is_public and resource in retrieved and resource not in phrase.sources
        for resource, _, is_public, _ in uses
    )


def _retrieved(
    uses: list[_Use], known: Container[int], phrase: str, text_of: Callable[[int], str]
) -> list[int]:
    """List the resources that fit and hold a folded phrase, as those that are `known` do."""
    return [r for r, _, _, fits in uses if fits and (r in known or phrase in text_of(r))]
