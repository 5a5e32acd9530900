"""Keeps each topic's label and keyphrases: distinct, supported by a source, and seldom changed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice

import msgspec

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.labelling import keyphrases, writing
from phrasemine_app.engine.labelling.excerpts import Excerpts
from phrasemine_app.engine.labelling.label_candidates import in_one_case, is_spelt_out, recased
from phrasemine_app.engine.labelling.labels import Label
from phrasemine_app.engine.labelling.offers import MOST_READ, Corpus, Request, make_offers
from phrasemine_app.engine.labelling.usage import Usage
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.folding import folded
from phrasemine_app.engine.text.statements import is_direction

_LONGEST_NAME = 15
"""In words."""
_RENAME_AFTER_GROWTH = 2
_RENAME_BEHIND = 1.5
"""How far in merit a label must have fallen behind the best, to be replaced after such growth."""
_ALTERNATIVES = 5
_ECHO, _SAYS_NO_MORE = 0.5, 0.6
"""The merit that a label loses for a sibling's words, or for only its parent's."""
_RANK_AFTER = 0.3
"""A topic's alternatives are ranked again when its size has changed by this share."""
_REVIEW_AFTER = 0.1
"""A topic's keyphrases are reviewed when it has changed by this share of its size."""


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
        usable = [corpus.usable(members) for members in due.values()]
        rankings = corpus.ranking(corpus.dig, corpus.phrases, usable, corpus.bans)
        requests = {}
        for topic, public, ranking in zip(due, usable, rankings, strict=True):
            name = self.names[topic]
            name.members, name.keyphrases = due[topic], keyphrases.of_topic(corpus.dig, ranking)
            _review(name, corpus.given.get(topic), public, withdrawn, corpus)
            if review_all or not name.label or _has_grown(name) or _is_stale(name, withdrawn):
                requests[topic] = Request(public, ranking)
        offers = make_offers(requests, hierarchy, corpus, lambda topic: self.names[topic].parts)
        for topic, offered in offers.items():
            _drop_if_outgrown(self.names[topic], offered)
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
            return len([*hierarchy.lineage(topic)]), -max([o.merit for o in offers[topic]] or [0])

        for topic in sorted(offers, key=turn):
            name, parent = names[topic], hierarchy.parent[topic]
            if not name.label and offers[topic]:
                beside = frozenset().union(*(names[each].stems for each in children[parent]))
                # Each half of a parent's pair is the right name for one of its subtopics.
                broader = (names[each] for each in hierarchy.lineage(parent))
                above = title.union(*(each.stems for each in broader if len(each.parts) == 1))
                below = _claims(
                    offers.get(each, []) for each in children[topic] if not names[each].label
                )
                best = max(offers[topic], key=partial(_standing, taken, above, beside, below))
                name.label, name.parts, name.stems = best.text, best.parts, frozenset(best.stems)
                name.size_when_labelled = len(name.members)
                taken.add(name.stems)
        for topic, offered in offers.items():
            free = [each for each in offered if frozenset(each.stems) not in taken]
            pair = next((each for each in free if len(each.parts) > 1), None)
            others = (_whole(o.text, o.parts) for o in free if len(o.parts) == 1 or o is pair)
            names[topic].alternatives = tuple(islice(others, _ALTERNATIVES))
            names[topic].size_when_ranked = len(names[topic].members)


def _standing(
    taken: Collection[frozenset[int]],
    above: frozenset[int],
    beside: frozenset[int],
    below: Mapping[frozenset[int], float],
    label: Label,
) -> tuple[bool, float]:
    """Order a topic's labels, given the stems of those in use, its parent's and its siblings'.

    One that takes a subtopic's best label also bears what the subtopic loses by that.
    """
    stems = frozenset(label.stems)
    echoes = len(stems & beside) / len(stems)
    repeats = stems <= above or (len(label.parts) > 1 and not stems.isdisjoint(above))
    loss = _ECHO * (echoes > 0) + _ECHO * echoes + _SAYS_NO_MORE * repeats
    return stems not in taken, label.merit - loss - below.get(stems, 0)


def _claims(offers: Iterable[list[Label]]) -> dict[frozenset[int], float]:
    """Return each label that is the best of just one subtopic, with its lead over the next best."""
    leads = [(frozenset(o[0].stems), o[0].merit - o[1].merit) for o in offers if len(o) > 1]
    claimants = Counter(stems for stems, _ in leads)
    return {stems: lead for stems, lead in leads if claimants[stems] == 1}


def _whole(label: str, parts: Iterable[Phrase]) -> Phrase:
    return Phrase(label, tuple(dict.fromkeys(source for part in parts for source in part.sources)))


def _review(
    name: Name, given: Phrase | None, members: Sequence[int], withdrawn: set[int], corpus: Corpus
) -> None:
    """Take the teacher's name, or else keep the label if it may stay, or else clear it."""
    _heed_bans(name, corpus)
    if given != name.given:
        name.given, name.parts = given, ()
    if given and (label := _teachers_label(given, members, corpus)):
        name.label, name.parts, name.before_ban = label, (Phrase(label, given.sources),), ""
        name.stems, name.size_when_labelled = _stems(label, corpus), len(name.members)
    elif not _support(name, members, withdrawn, corpus):
        name.label, name.parts, name.stems = "", (), frozenset()


def _teachers_label(given: Phrase, members: Sequence[int], corpus: Corpus) -> str:
    """Return the teacher's name as a label, unless it is banned, shorthand or a direction."""
    language = corpus.dig.languages[given.sources[0]]
    is_no_name = len(given.text.split()) > _LONGEST_NAME or is_direction(given.text, language)
    if is_no_name or _is_banned(given.text, corpus):
        return ""
    if not in_one_case(given.text):
        return given.text
    read = sample(members or given.sources, MOST_READ)
    usage, tokens = Usage(Excerpts(corpus.dig, read), read), words.split(given.text, language)
    if given.text.islower() and not is_spelt_out(tokens, usage, language):
        return ""
    return writing.write([" ".join(recased(given.text.split(), usage))], language)


def _stems(label: str, corpus: Corpus) -> frozenset[int]:
    return frozenset(min(corpus.dig.vocabulary.readings(label), default=()))


def _is_stale(name: Name, withdrawn: set[int]) -> bool:
    """Whether a topic needs new alternatives."""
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
    if name.parts:
        readings = [[part.text for part in name.parts]]
    else:
        readings = writing.readings(name.label)
        name.stems = _stems(name.label, corpus)
        name.size_when_labelled = len(name.members)
    if name.stems in corpus.reserved:
        return False
    known = {part.text: part for part in name.parts if withdrawn.isdisjoint(part.sources)}
    # Sources among the members are best, but a name stays while any resource has its words.
    for documents in (members, corpus.dig.texts):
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


def _has_grown(name: Name) -> bool:
    return len(name.members) > _RENAME_AFTER_GROWTH * name.size_when_labelled


def _drop_if_outgrown(name: Name, offered: list[Label]) -> None:
    """Clear the label of a topic that has grown into something that it does not describe."""
    if name.label and offered and _has_grown(name):
        name.size_when_labelled, least = len(name.members), offered[0].merit - _RENAME_BEHIND
        if not any(name.stems.issuperset(each.stems) for each in offered if each.merit >= least):
            name.label, name.parts, name.stems = "", (), frozenset()
