"""Keeps each topic's label and keyphrases: distinct, supported by a source, and seldom changed."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import filterfalse, islice
from typing import NamedTuple

import msgspec

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.labelling import keyphrases, labels
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking, rank
from phrasemine_app.engine.labelling.label_candidates import (
    Sections,
    gather,
    in_one_case,
    is_spelt_out,
    recased,
)
from phrasemine_app.engine.labelling.labels import Label
from phrasemine_app.engine.labelling.meaning import Meaning
from phrasemine_app.engine.labelling.phrases import Phrases
from phrasemine_app.engine.labelling.usage import Usage
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.folding import folded

_DIRECTION = re.compile(
    r"(?i)(?:please|click|you (?:must|need|should|will|have to))\b|(?:\S+ ){15}"
)
"""What some teachers put in place of a module's name, and anything too long to be one."""
_RENAME_AFTER_GROWTH = 2
_RENAME_BELOW = 0.7
_ALTERNATIVES, _OUTSIDERS = 5, 12
_ECHO, _SAYS_NO_MORE = 0.08, 0.2
"""The share of its merit that a label loses for a sibling's words, or for only its parent's."""
_TOO_NARROW, _SUITED = 0.15, 12
_RANK_AFTER = 0.3
"""A topic's alternatives are ranked again when its size has changed by this share."""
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
    sections: Sections = lambda document: ()
    meaning: Meaning = Meaning({}, {})
    nearest: Callable[[int], Iterable[int]] = lambda document: ()
    """Gives a resource's neighbours."""
    is_supporting: Callable[[int], bool] = lambda document: False


class Name(msgspec.Struct):
    label: str = ""
    parts: tuple[Phrase, ...] = ()
    """Those of the label, with their sources. A label that is inherited has none at first."""
    stems: frozenset[int] = frozenset()
    size_when_labelled: int = 0
    before_ban: str = ""
    """The label that a ban took away, which returns if the ban is lifted."""
    given: Phrase | None = None
    """The teacher's name, as the corpus had it at the last review."""
    alternatives: tuple[Phrase, ...] = ()
    size_when_ranked: int = 0
    """The topic's size when the alternatives were chosen."""
    keyphrases: tuple[Phrase, ...] = ()
    members: list[int] = []
    """Those that the keyphrases were drawn from."""
    sources: frozenset[int] = frozenset()
    """Of the label, the alternatives and the keyphrases."""

    def shown(self) -> Phrase | None:
        return _whole(self.label, self.parts) if self.label else None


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
        usable = [_usable(members, corpus) for members in due.values()]
        rankings = corpus.ranking(corpus.dig, corpus.phrases, usable, corpus.bans)
        broad, offers = set(hierarchy.parent.values()), {}
        for topic, public, ranking in zip(due, usable, rankings, strict=True):
            name = self.names[topic]
            name.members, name.keyphrases = due[topic], keyphrases.of_topic(corpus.dig, ranking)
            offer = cache(partial(_offer, public, ranking, corpus, broad=topic in broad))
            _review(name, corpus.given.get(topic), public, withdrawn, corpus, offer)
            if review_all or not name.label or _alternatives_are_stale(name, withdrawn):
                offers[topic] = offer()
        self._choose(offers, hierarchy, frozenset().union(*corpus.dig.boilerplate.course_title))
        for name in map(self.names.__getitem__, due):
            phrases = name.parts + name.alternatives + name.keyphrases
            name.sources = frozenset().union(*(phrase.sources for phrase in phrases))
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
            if name.stems in clashing
            or name.given != corpus.given.get(topic)
            or not withdrawn.isdisjoint(name.sources)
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

    def _choose(
        self, offers: Mapping[int, list[Label]], hierarchy: Hierarchy, title: frozenset[int]
    ) -> None:
        """Give these topics their alternatives, and a label if they have none.

        Broad topics choose first and then, among siblings, those that have the best offer.
        """
        if not offers:
            return
        names, children = self.names, hierarchy.children()
        taken = {name.stems for name in names.values()} | self.reserved

        def turn(topic: int) -> tuple[int, float]:
            return len([*hierarchy.lineage(topic)]), -max([0, *(o.merit for o in offers[topic])])

        for topic in sorted(offers, key=turn):
            name, parent = names[topic], hierarchy.parent[topic]
            if not name.label and offers[topic]:
                beside = frozenset().union(*(names[each].stems for each in children[parent]))
                # Each half of a parent's pair is the right name for one of its subtopics.
                broader = (names[each] for each in hierarchy.lineage(parent))
                above = title.union(*(each.stems for each in broader if len(each.parts) == 1))
                below = _of_one_subtopic([offers.get(each, []) for each in children[topic]])
                best = max(offers[topic], key=partial(_standing, taken, above, beside, below))
                _, name.label, name.parts, name.stems = best
                name.size_when_labelled = len(name.members)
                taken.add(name.stems)
        for topic, offered in offers.items():
            free = [each for each in offered if each.stems not in taken]
            pair = next((each for each in free if len(each.parts) > 1), None)
            others = (_whole(o.text, o.parts) for o in free if len(o.parts) == 1 or o is pair)
            names[topic].alternatives = tuple(islice(others, _ALTERNATIVES))
            names[topic].size_when_ranked = len(names[topic].members)


def _usable(members: Iterable[int], corpus: Corpus) -> list[int]:
    """Return the members that may supply words: the public ones, and of those any lessons."""
    public = [*filterfalse(corpus.restricted.__contains__, members)]
    return [*filterfalse(corpus.is_supporting, public)] or public


def _standing(
    taken: Collection[frozenset[int]],
    above: frozenset[int],
    beside: frozenset[int],
    below: Collection[frozenset[int]],
    label: Label,
) -> tuple[bool, float]:
    """Order a topic's labels, given the stems of those in use, its parent's and its siblings'."""
    echoes = len(label.stems & beside) / len(label.stems)
    repeats = label.stems <= above or (len(label.parts) > 1 and not label.stems.isdisjoint(above))
    loss = _ECHO * (echoes > 0) + _ECHO * echoes + _SAYS_NO_MORE * repeats
    loss += _TOO_NARROW * (label.stems in below)
    return label.stems not in taken, label.merit - abs(label.merit) * loss


def _of_one_subtopic(offers: Sequence[list[Label]]) -> set[frozenset[int]]:
    """Return the labels that suit one subtopic best, and that another has no use for."""
    offered = [{label.stems for label in each[:_SUITED]} for each in offers if each]
    return {
        each[0].stems for each in offers if each and not all(each[0].stems in o for o in offered)
    }


def _whole(label: str, parts: Iterable[Phrase]) -> Phrase:
    return Phrase(label, tuple(dict.fromkeys(source for part in parts for source in part.sources)))


def _offer(members: Sequence[int], ranking: Ranking, corpus: Corpus, *, broad: bool) -> list[Label]:
    """Rank the labels that a topic's public members can supply."""
    if not members:
        return []
    usage = Usage(corpus.dig, members)
    candidates = gather(usage, ranking, corpus.sections)
    candidates = [each for each in candidates if not corpus.bans.cover(each.stems)]
    inside, embedded = set(members), filter(corpus.meaning.resources.get, usage.documents)
    near = Counter(
        other for each in embedded for other in corpus.nearest(each) if other not in inside
    )
    outsiders = [other for other, _ in near.most_common(_OUTSIDERS)]
    offered = labels.rank_labels(candidates, usage, corpus.meaning, outsiders, broad=broad)
    if offered or not ranking:
        return offered
    phrase, stems = ranking.worded(0, corpus.dig), ranking.stems_in_order(0, corpus.dig)
    text = labels.write([phrase.text], corpus.dig.languages[phrase.sources[0]])
    return [Label(0, text, (phrase,), frozenset(stems))]


def _review(
    name: Name,
    given: Phrase | None,
    members: Sequence[int],
    withdrawn: set[int],
    corpus: Corpus,
    offer: Callable[[], list[Label]],
) -> None:
    """Take the teacher's name, or else keep the label if it may stay, or else clear it."""
    _heed_bans(name, corpus)
    if given != name.given:
        name.given, name.parts = given, ()
    if given and (label := _teachers_label(given, members, corpus)):
        name.label, name.parts, name.before_ban = label, (Phrase(label, given.sources),), ""
        name.stems, name.size_when_labelled = _stems(label, corpus), len(name.members)
    elif not _support(name, members, withdrawn, corpus) or _outgrown(name, offer):
        name.label, name.parts, name.stems = "", (), frozenset()


def _teachers_label(given: Phrase, members: Sequence[int], corpus: Corpus) -> str:
    """Return the teacher's name as a label, unless it is banned, shorthand or a direction."""
    if _is_banned(given.text, corpus) or _DIRECTION.match(given.text):
        return ""
    language = corpus.dig.languages[given.sources[0]]
    if not in_one_case(given.text):
        return given.text
    usage, tokens = Usage(corpus.dig, members or given.sources), words.split(given.text, language)
    if given.text.islower() and not is_spelt_out(tokens, usage, language):
        return ""
    return labels.write([" ".join(recased(given.text.split(), usage))], language)


def _stems(label: str, corpus: Corpus) -> frozenset[int]:
    return frozenset(min(corpus.dig.vocabulary.readings(label), default=()))


def _alternatives_are_stale(name: Name, withdrawn: set[int]) -> bool:
    if abs(len(name.members) - name.size_when_ranked) > _RANK_AFTER * name.size_when_ranked:
        return True
    return any(not withdrawn.isdisjoint(each.sources) for each in name.alternatives)


def _heed_bans(name: Name, corpus: Corpus) -> None:
    if name.before_ban and not _is_banned(name.before_ban, corpus):
        name.label, name.parts, name.before_ban = name.before_ban, (), ""
    elif _is_banned(name.label, corpus):
        name.before_ban, name.label = name.before_ban or name.label, ""


def _may_have_changed(name: Name, size: int) -> bool:
    return size * _REVIEW_AFTER <= 2 or abs(size - len(name.members)) > _REVIEW_AFTER * size


def _is_banned(label: str, corpus: Corpus) -> bool:
    return corpus.bans.forbid(label, corpus.dig.vocabulary.form_ids)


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
        name.stems = _stems(name.label, corpus)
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
    usable = [document for document in documents if document not in corpus.restricted]
    readings = corpus.dig.vocabulary.readings(text)
    for document in corpus.dig.holders(text, usable):
        beyond_boilerplate = set(corpus.dig.paths(document).stem.tolist())
        if any(map(beyond_boilerplate.issuperset, readings)):
            return Phrase(text, (document,))
    wanted = folded(text)
    filed = (d for d in usable if any(wanted in folded(name) for name in corpus.sections(d)))
    return next((Phrase(text, (document,)) for document in filed), None)


def _outgrown(name: Name, offer: Callable[[], list[Label]]) -> bool:
    """Whether a topic has grown into something that its label does not describe."""
    if len(name.members) <= _RENAME_AFTER_GROWTH * name.size_when_labelled or not offer():
        return False
    name.size_when_labelled = len(name.members)
    least = _RENAME_BELOW * offer()[0].merit
    return not any(label.stems <= name.stems for label in offer() if label.merit >= least)
