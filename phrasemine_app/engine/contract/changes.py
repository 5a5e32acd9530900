"""What the engine reports after an update: plain data, and only what differs from before."""

import msgspec

RATIO_BINS, RATIO_BIN_WIDTH = 11, 0.5
"""The bins of `TopicState.histogram`. The last has no upper end."""
CONCEPT_DEPTH = 5
"""The most levels that the concept hierarchy has."""


class Phrase(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Words to show, and resources that all learners may see and that between them hold the words.

    A label of two parts may have two sources. The phrase may be shown only while each source stays
    published and unrestricted.
    """

    text: str
    sources: tuple[int, ...]


class TopicState(msgspec.Struct, frozen=True):
    """Everything that is stored of one topic."""

    number: int
    parent: int | None
    label: Phrase | None
    """None when no member may supply one."""
    keyphrases: tuple[Phrase, ...] = ()
    name: str = ""
    """The instructor's name, which is shown in place of the label."""
    hidden: bool = False
    leads: tuple[int, ...] = ()
    """Unrestricted resources that its summary may quote, the most central first."""
    earliest: tuple[int, ...] = ()
    """The leads that come first in the course's order, of which one may be its introduction."""
    histogram: tuple[int, ...] = ()
    """Members by admission ratio, where 1 admits. Empty unless the topic is a flat cluster."""
    alternatives: tuple[Phrase, ...] = ()
    """The next best labels, best first."""


class ResourceState(msgspec.Struct, frozen=True, gc=False):
    """One resource's topics, related resources and original."""

    id: int
    home: int | None
    """Its one home topic, or None when it is like nothing else in the course."""
    also: tuple[int, ...] = ()
    centrality: float = 0.0
    """Higher for resources nearer the middle of their home topic."""
    related: tuple[int, ...] = ()
    """Its nearest resources, nearest first."""
    duplicate_of: int | None = None


class ConceptState(msgspec.Struct, frozen=True):
    """One concept. Its own terms are those whose `TermState.concept` it is."""

    number: int
    parent: int | None
    heads: tuple[int, ...]
    """The terms, at or below the concept, whose texts make its label."""
    topic: int | None = None
    """For a broad concept, a topic with much the same resources, whose name it takes."""


class TermState(msgspec.Struct, frozen=True, gc=False):
    """One term of the concept hierarchy."""

    number: int
    concept: int
    phrase: Phrase
    is_key: bool = True
    """An author emphasised it, or it is a phrase that several resources use."""


class ConceptChanges(msgspec.Struct):
    """What changed in the concept hierarchy. A concept's resources are those of its terms."""

    concepts: list[ConceptState] = []
    gone_concepts: list[int] = []
    terms: list[TermState] = []
    gone_terms: list[int] = []
    """Their mentions go with them."""
    mentions: list[tuple[int, int]] = []
    """(term, resource): the term now retrieves the resource."""
    gone_mentions: list[tuple[int, int]] = []


class Changes(msgspec.Struct):
    """What one update changed. Topics and resources that are not listed stay as they were."""

    topics: list[TopicState] = []
    """New or changed topics, in no set order. A retired number may come back."""
    retired: dict[int, int | None] = {}
    """Topics that are no more, each with the topic that took most of its members, if any."""
    last_members: dict[int, list[int]] = {}
    """The resources that each retired topic had."""
    joined: dict[int, list[int]] = {}
    """By hidden topic, resources that have joined it. Add them to the members of its `Hide`."""
    resources: list[ResourceState] = []
    keyphrases: dict[int, tuple[str, ...]] = {}
    """Resources' own keyphrases, best first: given for each resource that was added or edited."""
    removed: list[int] = []
    concepts: ConceptChanges = msgspec.field(default_factory=ConceptChanges)


class KnownTopic(msgspec.Struct, frozen=True):
    """A stored topic, from which a new engine inherits numbers, labels and the tree's shape."""

    number: int
    parent: int | None
    label: str
    resources: tuple[int, ...]
    """Those whose home it is."""


class KnownConcept(msgspec.Struct, frozen=True):
    """A stored concept, from which a new engine inherits a number and a label.

    A former concept has no terms. It only keeps its number from being given again.
    """

    number: int
    parent: int | None
    terms: tuple[str, ...]
    heads: tuple[str, ...]
