"""Draws up the labels on offer for several topics at once, from the narrowest topic up."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.contrastive_ranking import Ranking, rank
from phrasemine_app.engine.labelling.excerpts import Excerpts
from phrasemine_app.engine.labelling.headings import Sections, read_headings
from phrasemine_app.engine.labelling.label_candidates import Subtopic, gather
from phrasemine_app.engine.labelling.label_lists import list_labels
from phrasemine_app.engine.labelling.labels import Label, Surroundings, shortlist, single_labels
from phrasemine_app.engine.labelling.meaning import Meaning
from phrasemine_app.engine.labelling.merit import ListForm
from phrasemine_app.engine.labelling.phrases import Phrases
from phrasemine_app.engine.labelling.usage import Usage
from phrasemine_app.engine.labelling.writing import write
from phrasemine_app.engine.structures.arrays import sample
from phrasemine_app.engine.structures.hierarchy import Hierarchy

MOST_READ = 48
"""Of a topic's resources."""
_OTHERS = 24
"""So many resources stand for the rest of the course."""
_FEW_LESSONS = 40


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
    is_supporting: Callable[[int], bool] = lambda document: False
    lessons: int = 1
    """How many resources are neither supporting files nor duplicates."""
    position: Callable[[int], int] = lambda document: document
    """Rises in the order taught."""
    first_lesson: int | None = None
    """The resource that opens the course, if its order is a true one."""

    def usable(self, members: Iterable[int]) -> list[int]:
        """Return the members that may supply words: the public ones, and of those any lessons."""
        public = [*filterfalse(self.restricted.__contains__, members)]
        return [*filterfalse(self.is_supporting, public)] or public


class Request(NamedTuple):
    """A topic that wants labels."""

    members: list[int]
    """The usable ones."""
    ranking: Ranking


def make_offers(
    requests: Mapping[int, Request],
    hierarchy: Hierarchy,
    corpus: Corpus,
    named: Callable[[int], Sequence[Phrase]],
) -> dict[int, list[Label]]:
    """Rank the labels of each of some topics. `named` gives the phrases of a topic's label now."""
    offers: dict[int, list[Label]] = {topic: [] for topic in requests}
    read = {
        topic: sample(sorted(members, key=corpus.position), MOST_READ)
        for topic, (members, _) in requests.items()
        if members
    }
    if not read:
        return offers
    others = corpus.usable(sample([*corpus.dig.languages], _OTHERS))
    excerpts = Excerpts(corpus.dig, sorted({*chain(others, *read.values())}))
    headings, children = read_headings(excerpts, corpus.sections), hierarchy.children()
    for topic in filter(read.__contains__, reversed(hierarchy.top_down())):
        members, ranking = requests[topic]
        usage = Usage(excerpts, read[topic])
        names = {child: named(child) or _best(offers.get(child)) for child in children[topic]}
        candidates = gather(usage, headings, ranking, _subtopics(names, usage, hierarchy))
        if corpus.bans.stems:
            candidates = [each for each in candidates if not corpus.bans.cover(each.stems)]
        around = _surroundings(set(members), usage, others, corpus, broad=bool(names))
        shape = ListForm(broad=bool(names), small_course=min(1, _FEW_LESSONS / corpus.lessons))
        if listed := shortlist(candidates, usage, corpus.meaning, around):
            labels = single_labels(listed, around) + list_labels(listed, usage, shape)
            offers[topic] = sorted(labels, key=lambda label: -label.merit)
        elif ranking:
            offers[topic] = [_best_keyphrase(ranking, corpus.dig)]
    return offers


def _best(offer: list[Label] | None) -> Sequence[Phrase]:
    return offer[0].parts if offer else ()


def _subtopics(
    names: Mapping[int, Sequence[Phrase]], usage: Usage, hierarchy: Hierarchy
) -> Iterable[Subtopic]:
    """Yield each phrase in the name of each subtopic, if its source is still in that subtopic."""
    lineages = {d: {*hierarchy.lineage(hierarchy.home[d])} for d in usage.documents if names}
    for child, phrases in names.items():
        columns = [at for at, document in enumerate(usage.documents) if child in lineages[document]]
        for phrase in phrases:
            is_own = child in hierarchy.lineage(hierarchy.home.get(phrase.sources[0]))
            if is_own and (stems := min(usage.dig.vocabulary.readings(phrase.text), default=())):
                yield Subtopic(columns, stems, phrase)


def _surroundings(
    members: set[int], usage: Usage, others: list[int], corpus: Corpus, *, broad: bool
) -> Surroundings:
    rows = [usage.excerpts.row_of[other] for other in others if other not in members]
    opens_course = corpus.first_lesson in members and not broad
    return Surroundings(np.array(rows, np.int64), opens_course)


def _best_keyphrase(ranking: Ranking, dig: DIG) -> Label:
    """The label of a topic that has no whole noun phrase."""
    phrase = ranking.worded(0, dig)
    text = write([phrase.text], dig.languages[phrase.sources[0]])
    return Label(0, text, (phrase,), ranking.stems_in_order(0, dig))
