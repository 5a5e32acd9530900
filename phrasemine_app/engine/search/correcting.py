"""Corrects the words of a query that no resource holds, to words that the viewer may see."""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate, chain

from phrasemine_app.engine.search import spelling
from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.query import Query, common_languages
from phrasemine_app.engine.search.ranking import fetch, is_held
from phrasemine_app.engine.search.segments import MOST_RESOURCES
from phrasemine_app.engine.search.terms import spelling_range, spellings_in, written_form

MOST_CORRECTED = 4
"""Words in one query. With more unknown words than this, it is about something else."""


def corrections(index: Index, query: Query) -> dict[str, str]:
    """Map each unknown word outside quotes to its correction, if it has one."""
    loose = [each for each in query.wanted if len(each.words) == 1 and not each.required]
    fetch(index, query)
    unknown = [each for each in loose if not is_held(index, each.words[0])]
    languages = common_languages(index.languages)
    found, slipped = {}, {}
    for (word,), variants in ((each.words, each.variants) for each in unknown):
        if held := [each for each in variants if is_held(index, each)]:
            found[word] = held[0]
        elif slips := spelling.slips_allowed(word, languages):
            slipped[word] = slips
    if len(slipped) <= MOST_CORRECTED:
        for word, slips in slipped.items():
            # One slip is likelier than two, and fewer words are compared to find it.
            tries = (_nearest(index, word, allowed) for allowed in range(1, slips + 1))
            if nearest := next(filter(None, tries), None):
                found[word] = nearest
    return found


def _nearest(index: Index, word: str, slips: int) -> str | None:
    first, last = spelling_range(len(word) - slips, len(word) + slips)
    index.fetch(lambda code: [(first, last)])
    listed = [segment.terms(first, last) for segment in index.segments]
    terms, ends = list(chain.from_iterable(listed)), list(accumulate(map(len, listed)))
    spellings, languages = spellings_in(terms), common_languages(index.languages)

    def uses(at: int) -> Counter[str]:
        if not spelling.may_stand_for(word, languages, spellings[at]):
            return Counter()
        number = bisect_right(ends, at)
        return Counter(
            written_form(terms[at])
            for found in index.segments[number].occurrences(terms[at], terms[at])
            for row in found.holders
            if number * MOST_RESOURCES + row not in index.withheld
        )

    return spelling.nearest(word, slips, spellings, uses)
