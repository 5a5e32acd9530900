"""The phrases that could be a topic's label: its authors' own headings, and its shared phrases."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking
from phrasemine_app.engine.labelling.headings import Headed
from phrasemine_app.engine.labelling.usage import Usage, is_plural
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.lexicon import usual_tag
from phrasemine_app.engine.text.noun_phrases import noun_phrases

_KEYPHRASES, _PROMINENT_WORDS = 16, 8
_LONGEST_ACRONYM, _LONGEST_SHORTHAND = 4, 6


class Subtopic(NamedTuple):
    """A topic's subtopic, with a phrase that names it."""

    columns: list[int]
    """Those of the topic's documents that are in it."""
    stems: tuple[int, ...]
    phrase: Phrase


@dataclass(slots=True)
class Candidate:
    """Words that may be a label. Few are ever worded, since that costs the most.

    A *column* is a document's index among those that were read of the topic.
    """

    stems: tuple[int, ...]
    headed: dict[int, float] = field(default_factory=dict)
    """By the column of each document that has it as a heading, how much that says."""
    headings: dict[tuple[str, ...], dict[int, float]] = field(default_factory=dict)
    """The same for each way in which headings word it."""
    is_whole: bool = False
    """Some heading is just this."""
    keyness: float = 0
    """Its score as a keyphrase, as a share of the best one's."""
    is_title: bool = False
    """Some document's title names it."""
    subtopic: Subtopic | None = None
    """The one that it names."""


def gather(
    usage: Usage, headings: Sequence[list[Headed]], ranking: Ranking, subtopics: Iterable[Subtopic]
) -> list[Candidate]:
    """List a topic's candidates. `headings` has those of each row of the excerpts."""
    found: dict[tuple[int, ...], Candidate] = {}

    def candidate(stems: tuple[int, ...]) -> Candidate:
        return found.get(stems) or found.setdefault(stems, Candidate(stems))

    for column, row in enumerate(usage.rows.tolist()):
        for stems, tokens, weight, is_whole, in_title in headings[row]:
            own = candidate(stems)
            own.is_whole |= is_whole
            own.headed[column] = max(weight, own.headed.get(column, 0))
            own.is_title |= in_title
            votes = own.headings.setdefault(tokens, {})
            votes[column] = votes.get(column, 0) + weight
    for stem in usage.excerpts.most_prominent(usage.rows, _PROMINENT_WORDS):
        candidate((stem,))
    for at, score in enumerate(ranking.scores[:_KEYPHRASES].tolist()):
        candidate(ranking.stems_in_order(at, usage.dig)).keyness = score / ranking.scores.item(0)
    for subtopic in subtopics:
        candidate(subtopic.stems).subtopic = subtopic
    return list(found.values())


def worded(candidate: Candidate, usage: Usage) -> Phrase | None:
    """Return a candidate as a source words it, or None if it is no whole noun phrase."""
    if candidate.subtopic:
        return candidate.subtopic.phrase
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
