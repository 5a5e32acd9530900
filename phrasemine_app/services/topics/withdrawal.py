"""Removal beats stability: take a resource's words off the pages at once, with no worker.

A phrase passes to another member that all learners may see and that holds the same words. With no
such member it is hidden, until the engine gives its topic or term another.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.text.languages import halves
from phrasemine_app.models import (
    Citation,
    Mention,
    Placement,
    Resource,
    ResourceText,
    Term,
    Topic,
    WithheldLabel,
)
from phrasemine_app.models.bulk import chunks, insert_rows, select_rows, select_values, update_rows
from phrasemine_app.services.texts.folding import folded
from phrasemine_app.services.texts.present import PresentTexts
from phrasemine_app.services.topics import phrases, tree

MOST_HEIRS = 40
"""How many members are searched for a phrase, since a save must not read a whole course."""

_OPEN = {"resource__published": True, "resource__restricted": False}


def withdraw(resource_ids: Collection[int]) -> None:
    """The resources are already unpublished, restricted or gone, and their course is locked."""
    _reword(_Succession(resource_ids, PresentTexts(), edited=False))


def follow_edits(resource_ids: Collection[int], same_file: Collection[int] = ()) -> None:
    """Take off the pages what these resources, and the parts of their new files, no longer say.

    Their course is locked, and their reading is queued. Mining them brings back all that they turn
    out to hold still.
    """
    parts = parts_of(set(resource_ids).difference(same_file))
    check_quotations({*resource_ids, *parts}, same_file)


def check_quotations(resource_ids: Collection[int], same_file: Collection[int] = ()) -> None:
    """Keep only those phrases and summaries from these resources that their present texts hold."""
    texts, reworded = PresentTexts(same_file), []
    placed = select_rows(Placement, ["pk", "keyphrases", "summary"], pk__in=resource_ids)
    _reword(_Succession([pk for pk, _, _ in placed], texts, edited=True))
    for pk, keyphrases, summary in placed:
        held = [phrase for phrase in keyphrases if folded(phrase) in texts[pk]]
        left = (held, summary if folded(summary) in texts[pk] else "")
        if left != (keyphrases, summary):
            reworded.append((*left, pk))
    update_rows(Placement, ["keyphrases", "summary"], reworded)


def parts_of(resource_ids: Collection[int]) -> set[int]:
    return select_values(Resource, "pk", part_of__in=resource_ids)


def drop_superseded(resource_ids: Collection[int]) -> set[int]:
    """For those just shown to more people: what an edit took out of them must not be shown too.

    Returns those whose present version has not been read.
    """
    unread = set()
    for some in chunks(resource_ids):
        behind = Resource.objects.filter(pk__in=some).exclude(state=Resource.State.READY)
        Placement.objects.filter(resource__in=behind).update(keyphrases=[], summary="")
        versions = behind.values_list("pk", "version", "text__version")
        outdated = [pk for pk, version, read in versions if version != read]
        ResourceText.objects.filter(pk__in=outdated).delete()
        unread.update(outdated)
    return unread


class _Succession:
    """Finds sources for the phrases of resources that are gone, or else have been edited."""

    def __init__(self, doubted: Collection[int], texts: PresentTexts, *, edited: bool) -> None:
        self.doubted, self.edited, self._texts = set(doubted), edited, texts

    def hand_on(
        self, phrase: Phrase, heirs: Sequence[int], *, is_label: bool = False
    ) -> Phrase | None:
        if self.doubted.isdisjoint(phrase.sources):
            return phrase
        # A label of two parts may stand in no one text.
        readings = [[phrase.text], *(halves(phrase.text) if is_label else ())]
        for resources in (phrase.sources, (*phrase.sources, *heirs)):
            usable = [pk for pk in resources if self.edited or pk not in self.doubted]
            for parts in readings:
                holders = [self._holder(folded(part), usable) for part in parts]
                if all(holders):
                    return Phrase(phrase.text, tuple(dict.fromkeys(filter(None, holders))))
        return None

    def _holder(self, words: str, resources: Iterable[int]) -> int | None:
        return next((pk for pk in resources if words in self._texts[pk]), None)


def _reword(succession: _Succession) -> None:
    citations = select_rows(Citation, ["topic", "term"], resource_id__in=succession.doubted)
    _reword_topics({topic for topic, term in citations if term is None}, succession)
    _reword_terms({term for _, term in citations if term is not None}, succession)


def _reword_topics(topic_ids: Collection[int], succession: _Succession) -> None:
    old, new = phrases.load_wordings(topic_ids), {}
    subtrees = cache(tree.subtrees)
    for some in chunks(topic_ids):
        for topic in Topic.objects.filter(pk__in=some).only("course", "size", "own_size"):
            is_broad = topic.size > topic.own_size
            below = subtrees(topic.course_id)[topic.pk] if is_broad else [topic.pk]
            was, heirs = old[topic.pk], _members(below) if topic.size else []
            now = was.without(
                succession.hand_on(was.label, heirs, is_label=True),
                [succession.hand_on(phrase, heirs) for phrase in was.keyphrases],
            )
            now.summary = succession.hand_on(was.summary, ()) or phrases.NO_PHRASE
            new[topic.pk] = now
    phrases.store_wordings(new, old)
    if succession.edited:
        lost = {pk for pk, now in new.items() if now.label.text != old[pk].label.text}
        lost -= select_values(WithheldLabel, "pk", pk__in=lost)
        insert_rows(WithheldLabel, ["topic", "text"], [(pk, old[pk].label.text) for pk in lost])


def _members(topic_ids: list[int]) -> list[int]:
    members = Placement.objects.filter(topic__in=topic_ids, **_OPEN).order_by("-centrality", "pk")
    return list(members.values_list("pk", flat=True)[:MOST_HEIRS])


def _reword_terms(term_ids: Iterable[int], succession: _Succession) -> None:
    for some in chunks(term_ids):
        heirs = defaultdict(list)
        mentions = Mention.objects.filter(term__in=some, **_OPEN).order_by("resource_id")
        for term, resource in mentions.values_list("term", "resource"):
            heirs[term].append(resource)
        new, hidden_in = {}, set()
        for pk, concept, text, sources in Term.objects.filter(pk__in=some).values_list(
            "pk", "concept", "text", "sources"
        ):
            phrase = succession.hand_on(Phrase(text, tuple(sources)), heirs[pk][:MOST_HEIRS])
            new[pk] = phrase or phrases.NO_PHRASE
            if phrase is None:
                hidden_in.add(concept)
        phrases.store_terms(new)
        phrases.relabel_concepts(hidden_in)
