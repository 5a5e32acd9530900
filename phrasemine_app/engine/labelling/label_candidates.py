"""The phrases that could be a topic's label: its authors' own headings, and its shared phrases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking
from phrasemine_app.engine.labelling.usage import Usage, is_plural
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Level
from phrasemine_app.engine.text.lexicon import usual_tag
from phrasemine_app.engine.text.masking import NUMERAL_ONE
from phrasemine_app.engine.text.noun_phrases import noun_phrases

_KEYPHRASES, _PROMINENT_WORDS, _HEADINGS_OF_EACH = 16, 8, 8
_LONGEST_HEADING = 24
_SECTION, _TITLE, _HEADING, _PART = 1.0, 1.0, 0.4, 0.5
"""How far a document is about a phrase that it has in such a place, or as part of one."""
_LONGEST_ACRONYM, _LONGEST_SHORTHAND = 4, 6

Sections = Callable[[int], Sequence[str]]
"""Gives the subjects that the names of a document's sections state."""


@dataclass
class Candidate:
    """Words that may be a label. Few are ever worded, since that costs the most."""

    stems: tuple[int, ...]
    headed: dict[int, float] = field(default_factory=dict)
    """By the row of each document that has it as a heading, how much that says."""
    headings: dict[tuple[str, ...], dict[int, float]] = field(default_factory=dict)
    """The same for each way in which headings word it."""
    is_whole: bool = False
    """Some heading is just this."""
    keyness: float = 0
    """Its score as a keyphrase, as a share of the best one's."""


def gather(usage: Usage, ranking: Ranking, sections: Sections) -> list[Candidate]:
    """List a topic's candidates."""
    found: dict[tuple[int, ...], Candidate] = {}
    for row, stems, tokens, weight, is_whole in _in_headings(usage, sections):
        candidate = found.get(stems) or found.setdefault(stems, Candidate(stems))
        candidate.is_whole |= is_whole
        candidate.headed[row] = max(weight, candidate.headed.get(row, 0))
        votes = candidate.headings.setdefault(tokens, {})
        votes[row] = votes.get(row, 0) + weight
    shared: dict[tuple[int, ...], float] = {(s,): 0 for s in usage.most_prominent(_PROMINENT_WORDS)}
    for at in range(min(len(ranking), _KEYPHRASES)):
        shared[ranking.stems_in_order(at, usage.dig)] = ranking.scores[at] / ranking.scores[0]
    for stems, keyness in shared.items():
        found.setdefault(stems, Candidate(stems)).keyness = keyness
    return list(found.values())


def worded(candidate: Candidate, usage: Usage) -> Phrase | None:
    """Return a candidate as a source words it, or None if it is no whole noun phrase."""
    stems = candidate.stems
    if not candidate.is_whole and usage.is_fragment(stems):
        return None
    said = usage.written(stems) if not candidate.is_whole or len(stems) == 1 else None
    if not candidate.headings:
        return said
    phrase = _as_headed(candidate, usage)
    if not (said or candidate.is_whole) and _needs_a_noun(phrase, stems, usage):
        return None
    # The "List" of "Items in a List" and the "Cell" of "The Cell" are plural by themselves.
    return said if said and _is_plural_of(said, phrase, usage) else phrase


def _as_headed(candidate: Candidate, usage: Usage) -> Phrase:
    tokens, votes = max(candidate.headings.items(), key=lambda pair: sum(pair[1].values()))
    document = usage.documents[next(iter(votes))]
    language, (first, *rest) = usage.dig.languages[document], recased(tokens, usage)
    if language != "en":  # which may follow an "and", where it has no capital
        first = usage.usual_case(first) or first
    return Phrase(words.join([first, *rest], language).replace(" ,", ","), (document,))


def _needs_a_noun(phrase: Phrase, stems: tuple[int, ...], usage: Usage) -> bool:
    """Whether it is one word that may be no noun: an English gerund, or any with no lexicon."""
    if usage.dig.languages[phrase.sources[0]] == "en":
        return usual_tag(phrase.text.lower()) == "VBG"
    return len(stems) == 1


def _is_plural_of(phrase: Phrase, other: Phrase, usage: Usage) -> bool:
    language = usage.dig.languages[phrase.sources[0]]
    is_inflected = 0 < len(phrase.text) - len(other.text) <= 2
    return is_inflected and is_plural(phrase.text, language) > is_plural(other.text, language)


def _in_headings(
    usage: Usage, sections: Sections
) -> Iterator[tuple[int, tuple[int, ...], tuple[str, ...], float, bool]]:
    """Yield the row, the stems, the tokens and the weight of each noun phrase in a heading."""
    stem_ids = usage.dig.vocabulary.stem_ids
    for row, document in enumerate(usage.documents):
        language = usage.dig.languages[document]
        named = [(tuple(words.split(name, language)), _SECTION) for name in sections(document)]
        for tokens, weight in (*named, *islice(_headings(usage, row), _HEADINGS_OF_EACH)):
            for own, stems, is_whole in _stemmed_phrases(tokens, language):
                ids = tuple([stem_ids.get(stem, -1) for stem in stems])
                if -1 not in ids:
                    yield row, ids, own, weight * (1 if is_whole else _PART), is_whole


@lru_cache(maxsize=20_000)
def _stemmed_phrases(
    tokens: tuple[str, ...], language: str
) -> list[tuple[tuple[str, ...], list[str], bool]]:
    """Return the tokens and stems of each noun phrase in a heading, and whether it is whole."""
    stems = [words.stem(NUMERAL_ONE if token == "I" else token, language) for token in tokens]
    return [
        (tokens[start:end], [s for s in stems[start:end] if s not in words.NO_CONTENT], is_whole)
        for start, end, is_whole in noun_phrases(tokens, language)
    ]


def _headings(usage: Usage, row: int) -> Iterator[tuple[tuple[str, ...], float]]:
    """Yield the tokens of a document's title and headings, with a break for any boilerplate."""
    vocabulary, table = usage.dig.vocabulary, usage.tokens
    forms = usage.dig.texts.row(usage.documents[row])[0][: usage.tokens_read]
    own = slice(*table.row.searchsorted([row, row + 1]))
    kept = set(table.position[own][table.level[own] >= Level.HEADING].tolist())
    marks = np.flatnonzero(forms < len(MARKS))
    ends = np.append(marks[1:], len(forms))
    wanted = (forms[marks] >= Level.HEADING) & (ends - marks <= _LONGEST_HEADING)
    wanted[-1] &= len(forms) < usage.tokens_read
    for start, end in zip(marks[wanted].tolist(), ends[wanted].tolist(), strict=True):
        if not kept.isdisjoint(range(start, end)):
            tokens = (
                vocabulary.forms[form] if at in kept or vocabulary.stem_of[form] < 0 else "·"
                for at, form in enumerate(forms[start + 1 : end].tolist(), start + 1)
            )
            yield tuple(tokens), _TITLE if forms[start] == Level.TITLE else _HEADING


def is_spelt_out(tokens: Sequence[str], usage: Usage, language: str) -> bool:
    """Whether a folder's name is a noun phrase of real words, and no shorthand such as `js-oo`."""
    content = [token for token in tokens if words.stem(token, language) not in words.NO_CONTENT]
    is_whole = any(each.is_whole for each in noun_phrases(tuple(tokens), language))
    if not is_whole or any(map(str.isdigit, tokens[1:-1])):
        return False
    # A long word is taken on trust where there is no lexicon to look it up in.
    unsure = [word for word in content if language == "en" or len(word) <= _LONGEST_SHORTHAND]
    return all(usual_tag(word) or usage.is_said(word, language) for word in unsure)


def in_one_case(text: str) -> bool:
    letters = [*filter(str.isalpha, text)]
    return all(map(str.islower, letters)) or all(map(str.isupper, letters))


def recased(tokens: Sequence[str], usage: Usage) -> list[str]:
    """Give a phrase that is all in one case the capitals that its words have in the texts."""
    if not in_one_case("".join(tokens)):
        return list(tokens)
    return [
        usage.usual_case(token) or (token if _may_be_acronym(token, usage) else token.lower())
        for token in tokens
    ]


def _may_be_acronym(token: str, usage: Usage) -> bool:
    is_word = any(token.lower() in forms for forms in usage.dig.vocabulary.form_ids.values())
    return len(token) <= _LONGEST_ACRONYM and not is_word
