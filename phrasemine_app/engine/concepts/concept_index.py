"""A course's concept hierarchy as people see it, and what each update changes in it.

IHTC takes in every update. The tree is drawn from it afresh only when a fair part of the course
has changed. In between, new terms go in or beside the concept that best fits their resource, so
that a save is quick and moves nothing.

>>> from phrasemine_app.blocks import Block
>>> from phrasemine_app.engine.text.analysis import analyse
>>> from phrasemine_app.engine.pipeline import Engine, Entry, Update
>>> texts = {1: "Water, salt, osmosis.", 2: "Osmosis. Salt or water?"}
>>> entries = {key: Entry(analyse("", [Block(text)], "en")) for key, text in texts.items()}
>>> sorted(term.phrase.text.lower() for term in Engine().update(Update(entries)).concepts.terms)
['osmosis', 'salt', 'water']
"""

from collections.abc import Collection, Iterable, Mapping, Set
from itertools import filterfalse, repeat
from operator import countOf

import msgspec
import numpy as np

from phrasemine_app.engine.concepts import addresses, keywords, labels, speech, subjects, tree
from phrasemine_app.engine.concepts.fit import Profiles
from phrasemine_app.engine.concepts.ihtc import IHTC
from phrasemine_app.engine.concepts.keywords import Keywords
from phrasemine_app.engine.concepts.retrieval import Retrieval
from phrasemine_app.engine.concepts.tree import FEWEST_TERMS
from phrasemine_app.engine.contract.changes import ConceptChanges, ConceptState, KnownConcept
from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.labelling.offers import Corpus
from phrasemine_app.engine.structures.arrays import Floats, Ints, grown, no_ints, run_starts
from phrasemine_app.engine.structures.hierarchy import Hierarchy

MOST_CHILDREN = tree.WIDTH + 2
"""A tree is drawn with room left for new concepts."""
_REDRAW_AFTER = 0.2
"""The share of the course's resources that must have come, gone or changed."""


class Concepts(msgspec.Struct):
    holders: Ints = msgspec.field(default_factory=no_ints)
    """For each term, how many resources have it as a keyword."""
    ihtc: IHTC = msgspec.field(default_factory=IHTC)
    hierarchy: Hierarchy = msgspec.field(default_factory=Hierarchy)
    """The concepts, with the terms as their items. Only the narrowest have terms of their own."""
    last_number: int = 0
    spoken: set[int] = set()
    """The resources that are transcripts of speech."""
    profiles: Profiles = msgspec.field(default_factory=Profiles)
    retrieval: Retrieval = msgspec.field(default_factory=Retrieval)
    reported: dict[int, ConceptState] = {}
    changes_left: float = 0
    """Until the tree is drawn afresh."""
    known: list[KnownConcept] = []
    """Those that the first update inherits from."""

    def update(
        self,
        found: Subgraphs,
        entered: Mapping[int, bool],
        withdrawn: Collection[int],
        corpus: Corpus,
        *,
        words: tree.Words,
        topics: Hierarchy,
        copies: Collection[int],
        rebanned: bool,
    ) -> ConceptChanges:
        """Update the concepts, for resources that have entered and others edited or removed.

        `entered` says of each whether it is spoken. `copies` are the duplicates of others.
        """
        self.spoken = self.spoken.difference(withdrawn).union(filter(entered.get, entered))
        stale = []
        if len(found.documents) > len(entered):
            suspect = keywords.in_boilerplate(self.ihtc.keywords, found)
            stale = [resource for resource in suspect if resource not in entered]
        read = [*entered, *stale]
        new = keywords.choose(read, found, corpus.phrases, corpus.restricted)
        old, weakened = self.ihtc.update(new, sorted([*withdrawn, *stale]))
        self.holders = grown(self.holders, corpus.phrases.mass.size)
        np.add.at(self.holders, new.term, np.int32(1))
        np.subtract.at(self.holders, old.term, np.int32(1))

        changes = ConceptChanges()
        self.changes_left -= len({*entered, *withdrawn})
        redraw = self.changes_left < 0 or rebanned
        inherited = self._inherit(corpus) if self.known else {}
        if redraw:
            terms = self._worthy(self.ihtc.keywords, corpus, copies)
            self._redraw(terms, corpus, words, topics, inherited | self._heads())
            founded, doubtful = {}, {*self.retrieval.terms, *self.hierarchy.home}
        else:
            for term in filterfalse(self.ihtc.terms.__contains__, weakened):
                self.hierarchy.home.pop(term, None)
            founded = self._assign(new, self._worthy(new, corpus, copies), corpus, topics)
            doubtful = weakened.union(new.term.tolist())
        unsettled = self.retrieval.withdraw(changes, old, self.hierarchy.home, doubtful)
        complete = set(self.hierarchy.home) if redraw else unsettled
        rows = self.ihtc.keywords if redraw else self._holders(new, unsettled)
        concepts, fits = self._fit(rows, corpus.dig)
        due = concepts > 0
        if not redraw:
            due &= np.isin(rows.resource, read) | np.isin(rows.term, list(complete))
        self.retrieval.update(
            changes, rows.only(due), fits[due], complete, old, self.hierarchy.home, corpus.dig
        )
        if redraw or changes.gone_terms or founded:
            self._label(changes, founded, inherited, topics, afresh=redraw)
        return changes

    def restate(self, changes: ConceptChanges, resources: Set[int]) -> None:
        """Add to the changes each term that one of these resources is the source of."""
        used = set(self.ihtc.keywords.of_resources(np.array(sorted(resources))).term.tolist())
        terms = self.retrieval.terms
        unlisted = (used & terms.keys()) - {term.number for term in changes.terms}
        states = (terms[number].state for number in sorted(unlisted))
        changes.terms += [each for each in states if not resources.isdisjoint(each.phrase.sources)]

    def _inherit(self, corpus: Corpus) -> dict[int, labels.Heads]:
        """Take the known concepts for the last tree that was drawn. Returns their heads."""
        self.last_number = max(each.number for each in self.known)
        known, self.known = self.known, []
        terms = sorted(self.ihtc.terms)
        if not terms:
            return {}
        stems = corpus.phrases.stems_of(np.array(terms)).tolist()
        by_stems = dict(zip(map(frozenset, stems), terms, strict=True))

        def numbers(texts: Iterable[str]) -> tuple[int, ...]:
            readings = (r for text in texts for r in sorted(corpus.dig.vocabulary.readings(text)))
            return tuple(by_stems[each] for each in map(frozenset, readings) if each in by_stems)

        parents = {each.number: each.parent for each in known}
        self.hierarchy = Hierarchy(parents, {t: c.number for c in known for t in numbers(c.terms)})
        return {each.number: numbers(each.heads) for each in known}

    def _worthy(self, rows: Keywords, corpus: Corpus, copies: Collection[int]) -> set[int]:
        """Return those of the keywords' terms that IHTC has, and that are not banned or filler."""
        terms = (self.ihtc.terms & set(rows.term.tolist())) - _banned(rows, corpus)
        if not self.spoken:
            return terms
        uses = self.ihtc.keywords.of_terms(terms)
        return terms - speech.filler(uses.only(uses.public), self.spoken, copies)

    def _heads(self) -> dict[int, labels.Heads]:
        return {concept: state.heads for concept, state in self.reported.items()}

    def _redraw(
        self,
        terms: Set[int],
        corpus: Corpus,
        words: tree.Words,
        topics: Hierarchy,
        heads: dict[int, labels.Heads],
    ) -> None:
        self.changes_left = _REDRAW_AFTER * len(corpus.dig.texts)
        public = self.ihtc.keywords.only(self.ihtc.keywords.public)
        nodes, profiles = tree.arrange(
            self.ihtc.dendrogram(),
            sorted(terms),
            public,
            self._weights(public, corpus.dig),
            words,
            topics,
        )
        number = addresses.numbers(nodes, self.hierarchy, heads, self.last_number)
        self.last_number = max([self.last_number, *number.values()])
        self.hierarchy = Hierarchy(
            {number[node]: up if up is None else number[up] for node, up in nodes.parent.items()},
            {term: number[node] for term, node in nodes.home.items()},
        )
        self.profiles = Profiles.of([number[at] for at in range(profiles.shape[0])], profiles)

    def _assign(
        self, new: Keywords, arrived: Set[int], corpus: Corpus, topics: Hierarchy
    ) -> dict[int, list[int]]:
        """Give the terms that have just arrived a concept. Returns any new ones, with their terms.

        Those of one resource become a concept beside the one of its subject that it fits best. If
        they are too few for that, or there is no room, they join it.
        """
        parents, home = self.hierarchy.parent, self.hierarchy.home
        founded: dict[int, list[int]] = {}
        if arrived <= home.keys():
            return founded
        concepts, fits = self._fit(new, corpus.dig)
        weights = self._weights(new, corpus.dig)
        founded_by: dict[int, int] = {}
        for rows in np.split(np.arange(len(fits)), run_starts(new.resource)[1:]):
            strongest = new.term[rows[np.argsort(-new.strength[rows], kind="stable")]].tolist()
            terms = [term for term in strongest if term in arrived and term not in home]
            if not terms:
                continue
            fitting = concepts[rows[np.argsort(-fits[rows], kind="stable")]].tolist()
            kindred = self._kindred(int(new.resource[rows[0]]), fitting, topics, founded_by)
            concept, parent = kindred or fitting[0], parents.get(kindred)
            is_enough = len(terms) >= FEWEST_TERMS or (concept and not kindred)
            if is_enough and countOf(parents.values(), parent) < MOST_CHILDREN:
                concept = self.last_number = self.last_number + 1
                founded_by[concept] = int(new.resource[rows[0]])
                self.profiles.add(concept, new.term[rows], weights[rows])
                parents[concept], founded[concept] = parent, terms
            if concept:
                home.update(dict.fromkeys(terms, concept))
        return founded

    def _kindred(
        self, resource: int, fitting: list[int], topics: Hierarchy, founded_by: dict[int, int]
    ) -> int:
        """Return the first concept that is of a resource's subject, or else any that is, or 0."""
        wanted, terms = subjects.subject(resource, topics), self.retrieval.terms
        if wanted is None:
            return fitting[0]
        sources = dict(founded_by)
        for concept in set(self.hierarchy.home.values()) & self.reported.keys():
            if lead := terms.get(self.reported[concept].heads[0]):
                sources[concept] = lead.state.phrase.sources[0]
        latest = sorted(sources, reverse=True)
        near = [c for c in latest if topics.home.get(sources[c]) == topics.home[resource]]
        candidates = (each for each in (*fitting, *near, *latest) if each in sources)
        return next((c for c in candidates if subjects.subject(sources[c], topics) == wanted), 0)

    def _holders(self, new: Keywords, terms: Collection[int]) -> Keywords:
        """The new keywords, and all those of the resources that have one of the terms."""
        if not terms:
            return new
        table = self.ihtc.keywords
        return table.of_resources(np.append(new.resource, table.of_terms(terms).resource))

    def _fit(self, rows: Keywords, dig: DIG) -> tuple[Ints, Floats]:
        """Return each keyword's concept, or 0, and how well its resource fits that concept."""
        concepts = np.fromiter(
            map(self.hierarchy.home.get, rows.term.tolist(), repeat(0)), np.int64
        )
        return concepts, self.profiles.fit(rows, self._weights(rows, dig), concepts)

    def _weights(self, rows: Keywords, dig: DIG) -> Floats:
        """Weigh keywords by TF-IDF, but lightly if only one resource has the term."""
        holders = self.holders[rows.term]
        rarity = np.log((len(dig.texts) + 1) / holders) * np.where(holders > 1, 1, 0.1)
        return np.asarray(rows.strength * rarity, np.float32)

    def _label(
        self,
        changes: ConceptChanges,
        founded: dict[int, list[int]],
        inherited: dict[int, labels.Heads],
        topics: Hierarchy,
        *,
        afresh: bool,
    ) -> None:
        """Report the concepts that differ. Unless `afresh`, labels change only if they must."""
        if changes.gone_terms:
            self.hierarchy.prune()
        parents = self.hierarchy.parent
        changes.gone_concepts = [concept for concept in self.reported if concept not in parents]
        for concept in changes.gone_concepts:
            del self.reported[concept]
        heads = inherited | self._heads()
        named = {concept: state.topic for concept, state in self.reported.items()}
        heads |= {c: labels.varied(own, self.retrieval) for c, own in founded.items()}
        if afresh:
            public = self.ihtc.keywords.only(self.ihtc.keywords.public)
            heads = labels.choose(self.hierarchy, public, self.retrieval, heads)
            named = {**subjects.namesakes(self._resources_of_broad(), topics)}
        elif changes.gone_terms:
            labels.mend(self.hierarchy, self.retrieval, heads)
        for concept, parent in parents.items():
            state = ConceptState(concept, parent, heads[concept], named.get(concept))
            if self.reported.get(concept) != state:
                self.reported[concept] = state
                changes.concepts.append(state)

    def _resources_of_broad(self) -> dict[int, set[int]]:
        """Return the resources of the terms below each concept that gathers others."""
        terms, broad = self.retrieval.terms, set(self.hierarchy.parent.values())
        return {
            concept: set().union(*(terms[term].resources for term in members))
            for concept, members in self.hierarchy.members().items()
            if concept in broad
        }


def _banned(rows: Keywords, corpus: Corpus) -> set[int]:
    """Return the keywords' terms that are banned."""
    if not corpus.bans.stems:
        return set()
    each = rows.only(np.unique(rows.term, return_index=True)[1])
    stems = corpus.phrases.stems_of(each.term)
    return set(each.term[~corpus.bans.allow(corpus.dig, stems, each.resource, each.span)].tolist())
