"""One course's engine: resources in, changes to its topics and concepts out.

>>> from phrasemine_app.engine.text.analysis import analyse
>>> titles = {1: "Cell membranes", 2: "Crossing cell membranes", 3: "Market price"}
>>> entries = {key: Entry(analyse(title, [], "en")) for key, title in titles.items()}
>>> [topic.label.text for topic in Engine().update(Update(entries)).topics]
['Cell Membranes', 'Market Price']
"""

from collections.abc import Callable, KeysView, Mapping, Sequence, Set
from functools import cache, partial
from hashlib import blake2b

import msgspec
from scipy import sparse

from phrasemine_app.engine import choices
from phrasemine_app.engine.clustering.duplicates import DuplicateTest
from phrasemine_app.engine.clustering.embeddings import Embeddings
from phrasemine_app.engine.clustering.incremental import Clustering, Options
from phrasemine_app.engine.clustering.local_moving import LocalMoving
from phrasemine_app.engine.clustering.protocols import Batch, Measure, Mode
from phrasemine_app.engine.concepts.concept_index import Concepts
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import Changes, KnownConcept, KnownTopic, Phrase
from phrasemine_app.engine.contract.corrections import (
    Ban,
    Correction,
    Create,
    Distinct,
    Regrain,
    Rename,
)
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.curation import Curated, anchors, uncorrected
from phrasemine_app.engine.dig.graph import DIG, Subgraphs
from phrasemine_app.engine.dig.same_text import SameText
from phrasemine_app.engine.dig.similarity import word_features
from phrasemine_app.engine.fusion import Fusion, Scales
from phrasemine_app.engine.hiding import Past
from phrasemine_app.engine.labelling import keyphrases
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.engine.labelling.meaning import Embed, Meaning
from phrasemine_app.engine.labelling.naming import Name, Naming
from phrasemine_app.engine.labelling.offers import Corpus
from phrasemine_app.engine.labelling.phrases import Phrases
from phrasemine_app.engine.outline.evidence import Outline
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.printed.clustering import SHC
from phrasemine_app.engine.report import Mined, Report
from phrasemine_app.engine.structures.arrays import Sparse
from phrasemine_app.engine.structures.hierarchy import Hierarchy, Uncorrected
from phrasemine_app.engine.structures.identity import Identities
from phrasemine_app.engine.text.analysis import Analysis
from phrasemine_app.engine.text.statements import sounds_spoken

ENGINE_VERSION = "14"
"""Raise it when an update would replay differently. A change of the schema is noticed without."""

_NEAR_COPY = 0.75
"""The similarity from which a preview expects a resource to follow its neighbour."""
_BYTES_PER_FEATURE, _BYTES_PER_FORM, _BYTES_PER_PHRASE, _BYTES_PER_PAIR = 48, 400, 35, 600
_BYTES_PER_RESOURCE = 8_500
"""Fitted to what tracemalloc counts in courses of 88 to 18,281 resources, to within a tenth."""
_BYTES_PER_EMBEDDING = 2_700


class Entry(msgspec.Struct, frozen=True, array_like=True):
    """One resource, as the engine takes it."""

    analysis: Analysis
    restricted: bool = False
    """Only some learners may see it: it gets a topic, but supplies no phrase or concept."""
    filing: Filing | None = None
    """None if the outline is not to be used."""
    embedding: bytes = b""
    """Its unit vector from the sentence model, as little-endian 16-bit floats, if it has one."""


class Update(msgspec.Struct, frozen=True):
    """One batch of changes to a course."""

    entries: dict[int, Entry] = {}
    """Resources that are new or edited, by id."""
    removed: list[int] = []
    corrections: list[Correction] = []
    """Every correction that is in force, oldest first."""
    course_title: str = ""
    refiled: dict[int, Filing] = {}
    """Resources that have only moved in the outline."""
    restored: dict[int, str] = {}
    """By topic, labels to inherit, such as those from before a correction that is undone."""
    phrase_vectors: dict[str, bytes] = {}
    """The embeddings of candidate labels. `Engine.update` adds those that it has had made."""


class Engine(msgspec.Struct):
    """One course's mining state. The same updates in the same order always give the same state."""

    methods: Methods = Methods()
    dig: DIG = msgspec.field(default_factory=DIG)
    phrases: Phrases = msgspec.field(default_factory=Phrases)
    clustering: Clustering[LocalMoving | SHC] = msgspec.field(
        default_factory=lambda: Clustering(LocalMoving())
    )
    embeddings: Embeddings = msgspec.field(default_factory=Embeddings)
    outline: Outline = msgspec.field(default_factory=Outline)
    scales: Scales = msgspec.field(default_factory=Scales)
    naming: Naming = msgspec.field(default_factory=Naming)
    concepts: Concepts = msgspec.field(default_factory=Concepts)
    report: Report = msgspec.field(default_factory=Report)
    restricted: set[int] = set()
    bans: Bans = msgspec.field(default_factory=Bans)
    course_title: str = ""
    first_number: int | None = 1
    """The number for the first new topic, until the first update."""
    inherited: Hierarchy | None = None
    """The uncorrected tree to start from, if it is known, until the first update."""
    just_refitted: bool = False
    """The last update brought every resource anew, and so would be slow to replay."""

    @classmethod
    def inheriting(
        cls,
        topics: Sequence[KnownTopic],
        next_number: int,
        methods: Methods | None = None,
        *,
        retired: Mapping[int, list[int]] | None = None,
        concepts: Sequence[KnownConcept] = (),
        uncorrected: Uncorrected | None = None,
    ) -> "Engine":
        """Return an empty engine whose first update keeps these topics, given all their resources.

        `retired` has the last members of topics that return if those gather again.
        """
        hierarchy = Hierarchy(
            {topic.number: topic.parent for topic in topics},
            {resource: topic.number for topic in topics for resource in topic.resources},
        )
        clustered = uncorrected.hierarchy.copy() if uncorrected else None
        return cls(
            methods or Methods(),
            clustering=Clustering(
                LocalMoving(), identities=Identities(retired=dict(retired or {}))
            ),
            concepts=Concepts(known=list(concepts)),
            naming=Naming({topic.number: Name(topic.label) for topic in topics}),
            report=Report(hierarchy, kept_out=uncorrected.kept_out if uncorrected else set()),
            first_number=max([next_number - 1, *(clustered.parent if clustered else ())]) + 1,
            inherited=clustered,
        )

    @property
    def uncorrected(self) -> Uncorrected:
        return Uncorrected(self.clustering.hierarchy, self.report.kept_out)

    @property
    def resources(self) -> KeysView[int]:
        return self.dig.languages.keys()

    @property
    def size_in_bytes(self) -> int:
        """Roughly how many bytes of memory the engine takes."""
        return (
            _BYTES_PER_FEATURE * int(self.dig.features.counts.sum())
            + _BYTES_PER_RESOURCE * len(self.resources)
            + _BYTES_PER_FORM * len(self.dig.vocabulary.forms)
            + _BYTES_PER_PHRASE * self.phrases.mass.size
            + _BYTES_PER_PAIR * len(self.concepts.ihtc.edges)
            + _BYTES_PER_EMBEDDING * len(self.embeddings.packed)
        )

    def update(
        self,
        update: Update,
        embed: Embed | None = None,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Changes:
        """Index, cluster, correct and label the course, and return what has changed.

        With `embed`, labels are judged by meaning too. A replay of the same update needs none.
        `progress` is told roughly what share of the work is done.
        """
        removed = [r for r in dict.fromkeys(update.removed) if r in self.resources]
        changes = Changes(removed=[r for r in removed if r not in update.entries])
        withdrawn = {*removed, *(update.entries.keys() & self.resources)}
        past = Past(
            self.report.hierarchy, partial(self._drifted, self.clustering.hierarchy, update)
        )
        self.restricted -= withdrawn
        self.restricted |= {key for key, entry in update.entries.items() if entry.restricted}
        if self.first_number is not None:
            self._start_clustering(update, self.first_number - 1)

        filed = self.outline.filings
        left = [r for r, new in update.refiled.items() if filed.get(r, new).section != new.section]
        found = self._index(update, changes.removed)
        progress(0.25)
        touched = self._cluster(update, found, changes.removed)
        progress(0.45)
        curated = Curated(
            self.clustering.hierarchy, self.clustering.index, update.corrections, past
        )
        changes.joined = curated.joined()

        rebanned = self.bans.update(_banned(update.corrections), self.dig.vocabulary)
        corpus, outdated = self._corpus(update, curated, embed), withdrawn.union(found.reread, left)
        moved = curated.hierarchy.moved_since(self.report.hierarchy)
        disturbed = self.report.disturbed(curated.hierarchy, moved, outdated)
        self.naming.names.update((n, Name(label)) for n, label in update.restored.items())
        reviewed = self.naming.update(
            curated.hierarchy,
            disturbed,
            outdated,
            corpus,
            review_all=rebanned or bool(update.restored) or self.just_refitted,
        )
        progress(0.7)
        due = [*self.resources] if rebanned else [*update.entries, *found.reread]
        changes.keyphrases = keyphrases.of_resources(self.dig, self.phrases, due, self.bans)
        changes.concepts = self.concepts.update(
            found,
            {key: _is_spoken(entry) for key, entry in update.entries.items()},
            withdrawn,
            corpus,
            words=self._words,
            topics=curated.hierarchy,
            copies=self.clustering.index.original_of,
            rebanned=rebanned,
        )

        mined = Mined(
            curated, self.clustering, self.naming.names, self.restricted, self.outline.filings
        )
        relinked = self.report.add_resources(changes, mined, [*touched, *due], moved)
        self.report.add_topics(changes, mined, {*disturbed, *relinked}, set(reviewed))
        return changes

    def restate(self, changes: Changes, resources: Set[int]) -> None:
        """Add to an update's changes everything that quotes these resources, changed or not."""
        listed = {topic.number for topic in changes.topics}
        changes.topics += [
            topic
            for number, topic in self.report.topics.items()
            if number not in listed
            and (resources & {*topic.leads, *self.naming.names[number].sources})
        ]
        self.concepts.restate(changes.concepts, resources)
        if due := sorted(resources - changes.keyphrases.keys()):
            changes.keyphrases |= keyphrases.of_resources(self.dig, self.phrases, due, self.bans)

    def preview(self, analysis: Analysis) -> int | None:
        """Return the topic that a resource would join, and change nothing."""
        row = choices.similarity(self.methods, self.dig).vectors(self.dig.trial(analysis))
        companion = self.clustering.preview(row, _NEAR_COPY)
        return None if companion is None else self.report.hierarchy.home.get(companion)

    def fingerprint(self) -> str:
        """Return a digest of the outcome, by which to check that a replay gave the same one."""
        names = [name.label for name in self.naming.names.values()]
        outcome = (self.report.hierarchy, names, self.concepts.reported, sorted(self.restricted))
        return blake2b(codec.dump(outcome), digest_size=16).hexdigest()

    def _start_clustering(self, update: Update, last_number: int) -> None:
        """Set up the chosen clustering, from the inherited topics without their corrections."""
        inherited, parentless = (
            (self.inherited, [])
            if self.inherited
            else uncorrected(self.report.hierarchy, update.corrections)
        )
        inherited.home = {r: t for r, t in inherited.home.items() if r in update.entries}
        # A correction may have kept a topic on the pages after its own resources had left.
        retired = {**anchors(update.corrections), **self.clustering.identities.retired}
        flat = choices.flat_clustering(self.methods, last_number)
        self.clustering = Clustering.inheriting(flat, inherited, last_number)
        self.clustering.identities.retired = {
            number: [*members]
            for number, members in retired.items()
            if number > 0 and number not in inherited.parent
        }
        for leaf in parentless:
            del self.clustering.nodes.parent[leaf]
        self.first_number = self.inherited = None

    def _index(self, update: Update, removed: list[int]) -> Subgraphs:
        """Update the DIG and the candidate phrases, and return the documents that were indexed."""
        changed = len(update.entries) + len(removed)
        retitled, self.course_title = update.course_title != self.course_title, update.course_title
        self.just_refitted = retitled or self.clustering.needs_refit(changed)
        self.dig.forget(removed)
        self.phrases.forget(removed)
        analyses = {key: entry.analysis for key, entry in update.entries.items()}
        found = self.dig.learn(analyses, afresh=self.just_refitted, course_title=self.course_title)
        self.phrases.learn(self.dig, found)
        return found

    def _cluster(self, update: Update, found: Subgraphs, removed: list[int]) -> list[int]:
        """Update the clusters, and return the resources whose neighbours may have changed."""
        similarity = choices.similarity(self.methods, self.dig)
        measure: Measure = similarity
        if self.methods.similarity == self.methods.clustering == "default":
            entries = update.entries.items()
            self.embeddings.update({key: entry.embedding for key, entry in entries}, removed)
            filings = {key: entry.filing for key, entry in entries if entry.filing}
            self.outline.entitle({key: update.entries[key].analysis.title for key in filings})
            self.outline.file(filings | update.refiled, removed, self._mentions)
            measure = Fusion(
                self.clustering.index, self.embeddings, self.outline, self.scales, self._mentions
            )
        options = Options(
            measure=measure,
            duplicates=DuplicateTest(
                0, cache(_same_text(self.dig, update.corrections)), self.outline.digest
            ),
            supporting=self.outline.supporting,
            corrected=self.report.hierarchy.home,
            grain=sum(each.step for each in update.corrections if isinstance(each, Regrain)),
            broad=partial(word_features, self.dig),
            stands_alone=self._stands_alone,
            anchors=anchors(update.corrections),
            more_links=self.outline.links_between,
            more_products=self.embeddings.products,
            overlay=self._with_units,
        )
        items, rows = [*found.documents], similarity.vectors(found)
        if recast := self._recast(update.refiled.keys() - {*items, *removed}):
            known = self.clustering.index.vectors.matrix(recast)
            for each in (rows, known):
                each.resize(each.shape[0], max(rows.shape[1], known.shape[1]))
            items, rows = items + recast, sparse.vstack([rows, known], "csr")
        return self.clustering.update(items, rows, removed, options)

    def _recast(self, moved: Set[int]) -> list[int]:
        """Return the resources that have become supporting files by moving, or have ceased to."""
        supporting, index = self.outline.supporting([*moved]), self.clustering.index
        return [r for r in sorted(moved) if (r in supporting) != index.is_supporting(r)]

    def _mentions(self, phrase: str, resources: Sequence[int]) -> int:
        return len(list(self.dig.holders(phrase, resources)))

    def _with_units(self, mined: Hierarchy, batch: Batch) -> Hierarchy:
        leads, new_id = self.clustering.index.lead_of, self.clustering.flat.new_id
        inherited = self.clustering.hierarchy if batch.mode is Mode.INHERIT else None
        return self.outline.arrange(mined, leads, new_id, grain=batch.grain, inherited=inherited)

    def _teachers_names(self, absorbed: Mapping[int, int]) -> dict[int, Phrase]:
        """Return the name of each unit's topic, from a resource that every learner may see."""
        number_of, given = self.clustering.identities.number_of, {}
        for node, names in self.outline.unit_names.items():
            public = (item for item, name in names.items() if name and item not in self.restricted)
            if node in number_of and (source := min(public, default=None)) is not None:
                given[number_of[node]] = Phrase(names[source], (source,))
        return {heir: given[unit] for unit, heir in absorbed.items() if unit in given} | given

    def _drifted(self, before: Hierarchy, update: Update, resource: int) -> bool:
        was, now = ([*o.lineage(o.home.get(resource))] for o in (before, self.clustering.hierarchy))
        return resource in self.report.kept_out or (was != now and resource not in update.entries)

    def _words(self, resources: list[int]) -> Sparse:
        return word_features(self.dig, self.clustering.index.vectors.matrix(resources))

    def _stands_alone(self, resource: int) -> bool:
        """Whether a resource could make a topic of its own, and give that a label."""
        if resource in self.restricted:
            return resource in self.clustering.index.lead_of.values()
        if resource in self.outline.about_the_course or self.outline.supporting([resource]):
            return False
        return self.phrases.candidates.sizes[resource] > 0

    def _corpus(self, update: Update, curated: Curated, embed: Embed | None) -> Corpus:
        readings = self.dig.vocabulary.readings
        names = [each.name for each in update.corrections if isinstance(each, Rename | Create)]
        reserved = {frozenset(s) for name in (update.course_title, *names) for s in readings(name)}
        ranking = choices.ranking(self.methods, self.dig)
        return Corpus(
            self.dig,
            self.phrases,
            self.restricted,
            self.bans,
            reserved,
            ranking,
            self._teachers_names(curated.absorbed),
            self._section_subjects,
            Meaning(self.embeddings.packed, update.phrase_vectors, embed),
            self.clustering.index.is_supporting,
            len(self.clustering.index.graph.nearest),
            self.outline.position,
            self.outline.first_lesson,
        )

    def _section_subjects(self, resource: int) -> list[str]:
        filing = self.outline.filings.get(resource)
        return [s for name in (filing.section if filing else ()) if (s := read_name(name).subject)]


def _same_text(dig: DIG, corrections: Sequence[Correction]) -> Callable[[int, int], bool]:
    """Return the test of whether a second resource duplicates a first."""
    pairs = {(each.resource, each.original) for each in corrections if isinstance(each, Distinct)}
    cleared, same = {resource for resource, _ in pairs}, SameText(dig)
    return lambda a, b: b not in cleared and (a, b) not in pairs and same(a, b)


def _is_spoken(entry: Entry) -> bool:
    is_captions = entry.filing is not None and entry.filing.kind == "captions"
    return is_captions or sounds_spoken(entry.analysis.text, entry.analysis.language)


def _banned(corrections: Sequence[Correction]) -> list[str]:
    return [each.phrase for each in corrections if isinstance(each, Ban)]
