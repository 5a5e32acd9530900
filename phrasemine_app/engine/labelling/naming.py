"""Keeps each topic's label and keyphrases: distinct, supported by a source, and seldom changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, filterfalse, takewhile, tee
from typing import NamedTuple

import msgspec

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.labelling import keyphrases, labels
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking, rank
from phrasemine_app.engine.labelling.phrases import Phrases
from phrasemine_app.engine.structures.hierarchy import Hierarchy

_RENAME_AFTER_GROWTH = 2
_RENAME_BELOW = 0.5
_REVIEW_AFTER = 0.1
"""A topic's keyphrases are reviewed when it has changed by this share of its size."""


class Corpus(NamedTuple):
    """What labels are made from."""

    dig: DIG
    phrases: Phrases
    restricted: Collection[int]
    bans: Bans
    reserved: set[frozenset[int]]
    """The stems of names that no label may repeat."""
    ranking: Callable[..., list[Ranking]] = rank
    given: Mapping[int, Phrase] = {}
    """By topic, the teacher's name for the unit that it is, with a resource that is filed there."""


class Name(msgspec.Struct):
    label: str = ""
    parts: tuple[Phrase, ...] = ()
    """Those of the label, with their sources. A label that is inherited has none at first."""
    stems: frozenset[int] = frozenset()
    size_when_labelled: int = 0
    before_ban: str = ""
    """The label that a ban took away, which returns if the ban is lifted."""
    keyphrases: tuple[Phrase, ...] = ()
    members: list[int] = []
    """Those that the keyphrases were drawn from."""
    sources: frozenset[int] = frozenset()
    """Of the label and the keyphrases."""

    def shown(self) -> Phrase | None:
        sources = dict.fromkeys(source for part in self.parts for source in part.sources)
        return Phrase(self.label, tuple(sources)) if self.label else None


class Naming(msgspec.Struct):
    names: dict[int, Name] = {}
    reserved: frozenset[frozenset[int]] = frozenset()
    """As the corpus had them at the last update."""

    def update(
        self,
        hierarchy: Hierarchy,
        disturbed: Mapping[int, int],
        withdrawn: set[int],
        corpus: Corpus,
        *,
        review_all: bool,
    ) -> list[int]:
        """Name the topics of a hierarchy. Returns those that it looked at afresh.

        `disturbed` has the size of each topic that may have other members. `withdrawn` holds the
        resources whose earlier text may no longer be quoted.
        """
        if self.names.keys() != hierarchy.parent.keys():
            self.names = {topic: self.names.get(topic) or Name() for topic in hierarchy.parent}
        due = (
            hierarchy.members()
            if review_all
            else self._due(hierarchy, disturbed, withdrawn, corpus)
        )
        self.reserved = frozenset(corpus.reserved)
        usable = [[*filterfalse(corpus.restricted.__contains__, each)] for each in due.values()]
        rankings = corpus.ranking(corpus.dig, corpus.phrases, usable, corpus.bans)
        broad, unnamed = set(hierarchy.parent.values()), []
        for topic, public, ranking in zip(due, usable, rankings, strict=True):
            name = self.names[topic]
            name.members, name.keyphrases = due[topic], keyphrases.of_topic(corpus.dig, ranking)
            _heed_bans(name, corpus)
            options = partial(_options, ranking, corpus, broad=topic in broad)
            if (given := corpus.given.get(topic)) and not _is_banned(given.text, corpus):
                name.label = labels.write([given.text], corpus.dig.languages[given.sources[0]])
                name.parts = (Phrase(name.label, given.sources),)
            elif not _support(name, public, withdrawn, corpus) or _outgrown(name, options):
                name.label, name.parts, name.stems = "", (), frozenset()
                if ranking:
                    offered = options()
                    unnamed.append(_Unnamed(name, ranking, next(offered), offered))
        if unnamed:
            taken = {name.stems for name in self.names.values()} | self.reserved
            for each in sorted(unnamed, key=lambda each: -each.best.merit):
                taken.add(each.label(taken, corpus.dig))
        for name in map(self.names.__getitem__, due):
            name.sources = frozenset().union(*(p.sources for p in name.parts + name.keyphrases))
        return [*due]

    def _due(
        self,
        hierarchy: Hierarchy,
        disturbed: Mapping[int, int],
        withdrawn: set[int],
        corpus: Corpus,
    ) -> dict[int, list[int]]:
        """The topics to look at afresh, with their members."""
        names, clashing = self.names, corpus.reserved - self.reserved
        unsound = {
            topic
            for topic, name in names.items()
            if name.stems in clashing or not withdrawn.isdisjoint(name.sources)
        }
        suspects = unsound.union(
            t for t, size in disturbed.items() if _may_have_changed(names[t], size)
        )
        members = hierarchy.members(suspects)
        return {
            topic: members[topic]
            for topic in filter(suspects.__contains__, names)
            if topic in unsound
            or members[topic] != names[topic].members
            or not withdrawn.isdisjoint(members[topic])
        }


class _Unnamed(NamedTuple):
    name: Name
    ranking: Ranking
    best: labels.Option
    others: Iterator[labels.Option]

    def label(self, taken: Collection[frozenset[int]], dig: DIG) -> frozenset[int]:
        """Take the best unused label, or else a repeated one, and return its stems."""
        name = self.name
        options, repeats = tee(chain([self.best], self.others))
        unused = (option for option in options if option.stems not in taken)
        written = (option.label(self.ranking, dig) for option in chain(unused, repeats))
        name.label, name.parts, name.stems = next(filter(None, written))
        name.size_when_labelled = len(name.members)
        return name.stems


def _heed_bans(name: Name, corpus: Corpus) -> None:
    if name.before_ban and not _is_banned(name.before_ban, corpus):
        name.label, name.parts, name.before_ban = name.before_ban, (), ""
    elif _is_banned(name.label, corpus):
        name.before_ban, name.label = name.before_ban or name.label, ""


def _may_have_changed(name: Name, size: int) -> bool:
    return size * _REVIEW_AFTER <= 2 or abs(size - len(name.members)) > _REVIEW_AFTER * size


def _is_banned(label: str, corpus: Corpus) -> bool:
    readings = corpus.dig.vocabulary.readings(label) if corpus.bans.stems else ()
    return any(map(corpus.bans.cover, readings))


def _support(name: Name, members: Sequence[int], withdrawn: set[int], corpus: Corpus) -> bool:
    """Find a source for each part of a label, and say whether the label may stay."""
    if not name.label:
        return False
    dig = corpus.dig
    if name.parts:
        readings = [[part.text for part in name.parts]]
    else:
        languages = dig.vocabulary.form_ids
        readings = [parts for code in languages for parts in labels.readings(name.label, code)]
        name.stems = frozenset(min(dig.vocabulary.readings(name.label), default=()))
        name.size_when_labelled = len(name.members)
    if name.stems in corpus.reserved:
        return False
    known = {part.text: part for part in name.parts if withdrawn.isdisjoint(part.sources)}
    # Sources among the members are best, but a name stays while any resource has its words.
    for documents in (members, dig.texts):
        for texts in readings:
            parts = [known.get(text) or _source(text, documents, corpus) for text in texts]
            if all(parts):
                name.parts = tuple(filter(None, parts))
                return True
    return False


def _source(text: str, documents: Iterable[int], corpus: Corpus) -> Phrase | None:
    usable = (document for document in documents if document not in corpus.restricted)
    readings = corpus.dig.vocabulary.readings(text)
    for document in corpus.dig.holders(text, usable):
        beyond_boilerplate = set(corpus.dig.paths(document).stem.tolist())
        if any(map(beyond_boilerplate.issuperset, readings)):
            return Phrase(text, (document,))
    return None


def _options(ranking: Ranking, corpus: Corpus, *, broad: bool) -> Iterator[labels.Option]:
    if not ranking:
        return iter(())
    chances = corpus.phrases.prominence.chances(ranking.documents, ranking.stems)
    return labels.options(ranking, chances, broad=broad)


def _outgrown(name: Name, offer: Callable[[], Iterator[labels.Option]]) -> bool:
    """Whether a topic has grown into something that its label does not describe."""
    if len(name.members) <= _RENAME_AFTER_GROWTH * name.size_when_labelled:
        return False
    options = offer()
    if (best := next(options, None)) is None:
        return False
    good = takewhile(lambda option: option.merit >= _RENAME_BELOW * best.merit, options)
    return not any(option.stems <= name.stems for option in chain([best], good))
