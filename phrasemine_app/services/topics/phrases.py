"""Store labels, keyphrases and terms, each with a record of the resources that supply its words."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.models import Citation, Concept, Keyphrase, Term, Topic
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows, update_rows
from phrasemine_app.models.topics import PHRASE_LENGTH

NO_PHRASE = Phrase("", ())
_FIELDS = [
    "label",
    "label_sources",
    "summary",
    "summary_source",
    "alternatives",
    "alternative_sources",
]


@dataclass
class Wording:
    """All that a topic shows of its resources' words."""

    label: Phrase = NO_PHRASE
    keyphrases: list[Phrase] = field(default_factory=list)
    summary: Phrase = NO_PHRASE
    alternatives: list[Phrase] = field(default_factory=list)

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        return (self.label, self.summary, *self.keyphrases, *self.alternatives)

    @property
    def sources(self) -> set[int]:
        return {source for phrase in self.phrases for source in phrase.sources}

    def filtered(self, keep: Callable[[Phrase], Phrase | None]) -> "Wording":
        """Return the wording with the labels and keyphrases that `keep` returns.

        The next best label, or else the best keyphrase, replaces a lost label.
        """
        keyphrases = [*filter(None, map(keep, self.keyphrases))]
        alternatives = [*filter(None, map(keep, self.alternatives))]
        label = keep(self.label) or (
            alternatives.pop(0) if alternatives else next(iter(keyphrases), NO_PHRASE)
        )
        return Wording(label, keyphrases, self.summary, alternatives)


def load_wordings(topic_ids: Iterable[int]) -> dict[int, Wording]:
    wordings = {}
    topics = filter_in(Topic.objects.values_list("pk", *_FIELDS), pk__in=topic_ids)
    for pk, label, sources, summary, lead, others, their_sources in topics:
        leads = () if lead is None else (lead,)
        wordings[pk] = Wording(Phrase(label, tuple(sources)), [], Phrase(summary, leads))
        wordings[pk].alternatives = [*map(Phrase, others, map(tuple, their_sources))]
    keyphrases = Keyphrase.objects.order_by("rank").values_list("topic", "text", "sources")
    for pk, text, sources in filter_in(keyphrases, topic__in=wordings):
        wordings[pk].keyphrases.append(Phrase(text, tuple(sources)))
    return wordings


def store_wordings(new: Mapping[int, Wording], old: Mapping[int, Wording]) -> None:
    """Write what differs from `old`, which is what the topics hold now."""
    pairs = [(pk, now, old.get(pk) or Wording()) for pk, now in new.items()]
    rows = [(*_row(now), pk) for pk, now, was in pairs if _row(now) != _row(was)]
    update_rows(Topic, _FIELDS, rows)
    reworded = {pk: now.keyphrases for pk, now, was in pairs if now.keyphrases != was.keyphrases}
    delete_rows(Keyphrase, topic__in=reworded)
    insert_rows(
        Keyphrase,
        ["topic", "rank", "text", "sources"],
        (
            (pk, rank, *_columns(phrase))
            for pk, keyphrases in reworded.items()
            for rank, phrase in enumerate(keyphrases)
        ),
    )
    cite_topics({pk: now for pk, now, was in pairs if now.sources != was.sources})


def cite_topics(wordings: Mapping[int, Wording]) -> None:
    _cite("topic", {pk: wording.sources for pk, wording in wordings.items()})


def store_terms(phrases: Mapping[int, Phrase]) -> None:
    """Give terms, by id, their phrases. `relabel_concepts` must follow."""
    rows = [(headword(phrase.text), *_columns(phrase), pk) for pk, phrase in phrases.items()]
    update_rows(Term, ["headword", "text", "sources"], rows)
    _cite("term", {pk: set(phrase.sources) for pk, phrase in phrases.items()})


def relabel_concepts(concept_ids: Iterable[int]) -> None:
    """Make the labels of these concepts, and of those above, from their heads' present texts."""
    rows: dict[int, tuple[int, list[int], str]] = {}
    level = set(concept_ids)
    concepts = Concept.objects.values_list("pk", "parent", "course", "heads", "label")
    while level:
        found = filter_in(concepts, pk__in=level)
        rows |= {pk: (course, heads, label) for pk, _, course, heads, label in found}
        level = {row[1] for row in found} - {None} - rows.keys()
    texts: dict[tuple[int, int], str] = {}
    for course in {row[0] for row in rows.values()}:
        numbers = [n for owner, heads, _ in rows.values() if owner == course for n in heads]
        terms = Term.objects.filter(course=course).values_list("number", "text")
        texts |= {(course, number): text for number, text in filter_in(terms, number__in=numbers)}
    labels = {
        pk: concept_label(texts.get((course, number)) for number in heads)
        for pk, (course, heads, _) in rows.items()
    }
    update_rows(Concept, ["label"], [(new, pk) for pk, new in labels.items() if new != rows[pk][2]])


def concept_label(heads: Iterable[str | None]) -> str:
    return ", ".join(filter(None, heads))


def _row(wording: Wording) -> tuple[object, ...]:
    """Return the values of a topic's `_FIELDS`."""
    others = [*map(_columns, wording.alternatives)]
    return (
        *_columns(wording.label),
        wording.summary.text,
        next(iter(wording.summary.sources), None),
        [text for text, _ in others],
        [sources for _, sources in others],
    )


def _columns(phrase: Phrase) -> tuple[str, Sequence[int]]:
    return phrase.text[:PHRASE_LENGTH], list(phrase.sources)


def _cite(owner: str, sources: Mapping[int, Collection[int]]) -> None:
    delete_rows(Citation, **{f"{owner}__in": sources})
    rows = ((pk, source) for pk, ids in sources.items() for source in ids)
    insert_rows(Citation, [owner, "resource_id"], rows)
