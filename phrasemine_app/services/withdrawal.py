"""Removal beats stability: take a resource's words off the pages at once, with no worker.

A phrase passes to another member that all learners may see and that holds the same words. With no
such member it is hidden, until the engine gives its topic or term another.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from phrasemine_app.blocks import Block
from phrasemine_app.engine import codec
from phrasemine_app.engine.changes import Phrase
from phrasemine_app.models import Citation, Mention, Placement, Resource, ResourceText, Term, Topic
from phrasemine_app.models.bulk import (
    chunks,
    select_rows,
)
from phrasemine_app.services import phrases, tree
from phrasemine_app.services.folding import folded

MOST_HEIRS = 40
"""How many members are searched for a phrase, since a save must not read a whole course."""

_OPEN = {"resource__published": True, "resource__restricted": False}


def withdraw(resource_ids: Collection[int]) -> None:
    """The resources are already unpublished, restricted or gone, and their course is locked."""
    citations = select_rows(Citation, ["topic", "term"], resource_id__in=resource_ids)
    topics = {topic for topic, term in citations if term is None}
    terms = {term for _, term in citations if term is not None}
    succession = _Succession(set(resource_ids))
    _reword_topics(topics, succession)
    _reword_terms(terms, succession)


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
    """Finds new sources for phrases, reading each resource's text once at most."""

    def __init__(self, gone: set[int]) -> None:
        self.gone = gone
        self._texts: dict[int, str] = {}

    def hand_on(self, phrase: Phrase, heirs: Sequence[int]) -> Phrase | None:
        if self.gone.isdisjoint(phrase.sources):
            return phrase
        kept = tuple(source for source in phrase.sources if source not in self.gone)
        whole = folded(phrase.text)
        # A label of two parts stands in no one text, so its words are looked for singly.
        wanted = [f" {word} " for word in whole.split()] if len(phrase.sources) > 1 else [whole]
        wanted = [words for words in wanted if not any(words in self._text(pk) for pk in kept)]
        if kept and not wanted:
            return Phrase(phrase.text, kept)
        for heir in heirs:
            if heir not in self.gone and all(words in self._text(heir) for words in wanted):
                return Phrase(phrase.text, (*kept, heir))
        return None

    def _text(self, resource_id: int) -> str:
        if resource_id not in self._texts:
            rows = ResourceText.objects.filter(pk=resource_id)
            self._texts[resource_id] = "\n".join(
                folded(text)
                for title, blocks in rows.values_list("resource__title", "packed_blocks")
                for text in (title, *(block.text for block in codec.load(blocks, list[Block])))
            )
        return self._texts[resource_id]


def _reword_topics(topic_ids: Collection[int], succession: _Succession) -> None:
    old, new = phrases.load_wordings(topic_ids), {}
    subtrees = cache(tree.subtrees)
    for some in chunks(topic_ids):
        for topic in Topic.objects.filter(pk__in=some).only("course", "size", "own_size"):
            is_broad = topic.size > topic.own_size
            below = subtrees(topic.course_id)[topic.pk] if is_broad else [topic.pk]
            was, heirs = old[topic.pk], _members(below) if topic.size else []
            now = was.without(
                succession.hand_on(was.label, heirs),
                [succession.hand_on(phrase, heirs) for phrase in was.keyphrases],
            )
            if not succession.gone.isdisjoint(was.summary.sources):
                now.summary = phrases.NO_PHRASE
            new[topic.pk] = now
    phrases.store_wordings(new, old)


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
