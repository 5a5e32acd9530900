"""Take a withdrawn, edited or moved resource's words off the pages at once, with no worker.

A phrase passes to another member that all learners may see and that holds the same words. With no
such member it is hidden, until the engine gives its topic or term another.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling import writing
from phrasemine_app.engine.text.folding import folded
from phrasemine_app.models import (
    Citation,
    Definition,
    Mention,
    Placement,
    Resource,
    ResourceText,
    Term,
    Topic,
    WithheldLabel,
)
from phrasemine_app.models.bulk import chunks, delete_rows, filter_in, insert_rows, update_rows
from phrasemine_app.services.texts.present import PresentTexts
from phrasemine_app.services.topics import history, phrases, tree

MOST_CANDIDATES = 40
"""How many members are searched for a phrase, since a save must not read a whole course."""

_OPEN = {"resource__published": True, "resource__restricted": False}


def withdraw(resource_ids: Collection[int]) -> None:
    """Take resources' words off the pages. They are already out of view, and the course locked."""
    _reword(_SourceFinder(resource_ids, PresentTexts(), edited=False))


def follow_edits(resource_ids: Collection[int], same_file: Collection[int] = ()) -> None:
    """Take off the pages what these resources, and the parts of their new files, no longer say.

    Their course is locked, and their reading is queued. Mining them brings back all that they turn
    out to hold still.
    """
    parts = parts_of(set(resource_ids).difference(same_file))
    check_quotations({*resource_ids, *parts}, same_file)


def check_quotations(resource_ids: Collection[int], same_file: Collection[int] = ()) -> None:
    """Keep only the phrases, summaries and definitions that these resources' texts still hold."""
    texts, reworded = PresentTexts(same_file), []
    rows = Placement.objects.values_list("pk", "keyphrases", "summary")
    placed = filter_in(rows, pk__in=resource_ids)
    _reword(_SourceFinder([pk for pk, _, _ in placed], texts, edited=True))
    for pk, keyphrases, summary in placed:
        held = [phrase for phrase in keyphrases if folded(phrase) in texts[pk]]
        left = (held, summary if folded(summary) in texts[pk] else "")
        if left != (keyphrases, summary):
            reworded.append((*left, pk))
    update_rows(Placement, ["keyphrases", "summary"], reworded)
    quoted = Definition.objects.values_list("pk", "resource", "term", "text")
    unsaid = [
        pk
        for pk, resource, *words in filter_in(quoted, resource__in=resource_ids)
        if not all(folded(each) in texts[resource] for each in words)
    ]
    delete_rows(Definition, pk__in=unsaid)


def check_sources(resource_ids: Collection[int]) -> None:
    """Take off the pages the names of sections that these resources have left."""
    _reword(_SourceFinder(resource_ids, PresentTexts(), edited=True))


def parts_of(resource_ids: Iterable[int]) -> set[int]:
    return set(filter_in(Resource.objects.values_list("pk", flat=True), part_of__in=resource_ids))


def drop_superseded(resource_ids: Collection[int]) -> set[int]:
    """Clear the outdated text of resources that were just shown to more people.

    Returns those whose present version has not been read.
    """
    unread = set()
    for some in chunks(resource_ids):
        behind = Resource.objects.filter(pk__in=some).exclude(state=Resource.State.READY)
        Placement.objects.filter(resource__in=behind).update(keyphrases=[], summary="")
        versions = behind.values_list("pk", "version", "text__version")
        outdated = [pk for pk, version, read in versions if version != read]
        ResourceText.objects.filter(pk__in=outdated).delete()
        delete_rows(Definition, resource__in=outdated)
        unread.update(outdated)
    return unread


class _SourceFinder:
    """Finds sources for the phrases of resources that are gone, or else have been edited."""

    def __init__(self, affected: Collection[int], texts: PresentTexts, *, edited: bool) -> None:
        self.affected, self.edited, self._texts = set(affected), edited, texts

    def with_new_sources(
        self, phrase: Phrase, candidates: Sequence[int], *, is_label: bool = False
    ) -> Phrase | None:
        if self.affected.isdisjoint(phrase.sources):
            return phrase
        # A label that lists several phrases may stand in no one text.
        readings = writing.readings(phrase.text) if is_label else [[phrase.text]]
        for resources in (phrase.sources, (*phrase.sources, *candidates)):
            usable = [pk for pk in resources if self.edited or pk not in self.affected]
            for parts in readings:
                holders = [self._holder(folded(part), usable) for part in parts]
                if all(holders):
                    return Phrase(phrase.text, tuple(dict.fromkeys(filter(None, holders))))
        return None

    def _holder(self, words: str, resources: Iterable[int]) -> int | None:
        return next((pk for pk in resources if words in self._texts[pk]), None)


def _reword(finder: _SourceFinder) -> None:
    rows = Citation.objects.values_list("topic", "term")
    citations = filter_in(rows, resource_id__in=finder.affected)
    _reword_topics({topic for topic, term in citations if term is None}, finder)
    _reword_terms({term for _, term in citations if term is not None}, finder)
    for (correction, number), label in history.labels_quoting(finder.affected).items():
        if finder.with_new_sources(label, (), is_label=True) != label:
            history.forget_label(correction, number)


def _reword_topics(topic_ids: Collection[int], finder: _SourceFinder) -> None:
    old, new = phrases.load_wordings(topic_ids), {}
    subtrees = cache(tree.subtrees)
    for topic in filter_in(Topic.objects.only("course", "size", "own_size"), pk__in=topic_ids):
        is_broad = topic.size > topic.own_size
        below = subtrees(topic.course_id)[topic.pk] if is_broad else [topic.pk]
        was, candidates = old[topic.pk], _members(below) if topic.size else []
        now = was.filtered(partial(finder.with_new_sources, candidates=candidates, is_label=True))
        now.summary = finder.with_new_sources(was.summary, ()) or phrases.NO_PHRASE
        new[topic.pk] = now
    phrases.store_wordings(new, old)
    if finder.edited:
        lost = {pk for pk, now in new.items() if now.label.text != old[pk].label.text}
        lost -= set(filter_in(WithheldLabel.objects.values_list("pk", flat=True), pk__in=lost))
        insert_rows(WithheldLabel, ["topic", "text"], [(pk, old[pk].label.text) for pk in lost])


def _members(topic_ids: list[int]) -> list[int]:
    members = Placement.objects.filter(topic__in=topic_ids, **_OPEN).order_by("-centrality", "pk")
    return list(members.values_list("pk", flat=True)[:MOST_CANDIDATES])


def _reword_terms(term_ids: Collection[int], finder: _SourceFinder) -> None:
    candidates = defaultdict(list)
    mentions = Mention.objects.filter(**_OPEN).order_by("resource_id")
    for term, resource in filter_in(mentions.values_list("term", "resource"), term__in=term_ids):
        candidates[term].append(resource)
    new, hidden_in = {}, set()
    for row in filter_in(Term.objects.all(), pk__in=term_ids):
        was = Phrase(row.text, tuple(row.sources))
        phrase = finder.with_new_sources(was, candidates[row.pk][:MOST_CANDIDATES])
        new[row.pk] = phrase or phrases.NO_PHRASE
        if phrase is None:
            hidden_in.add(row.concept_id)
    phrases.store_terms(new)
    phrases.relabel_concepts(hidden_in)
