"""What the pages show of the concept hierarchy."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import filterfalse

from django.db.models import Count, Exists, OuterRef, QuerySet

from phrasemine_app.engine.contract.changes import CONCEPT_DEPTH
from phrasemine_app.engine.search.terms import plain
from phrasemine_app.models import Concept, FormerConcept, Mention, Resource, Term, Topic
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.selectors.glossary import Link
from phrasemine_app.services.selectors.resources import listed
from phrasemine_app.services.selectors.topics import topics_by_id
from phrasemine_app.services.topics import former_concepts

_ABOVE = ["__parent" * level for level in range(CONCEPT_DEPTH)]
"""The lookups from a concept to itself and to each of its ancestors."""
SAMPLE = 100
"""How many of a concept's resources say where it is taught."""


def subconcepts(viewer: Viewer, parent: Concept | None) -> list[Concept]:
    """List the concepts below one alphabetically, each with whether it `branches`."""
    below = viewer.concepts().filter(parent=parent).exclude(label="")
    branches = Exists(Concept.objects.filter(parent=OuterRef("pk")))
    return sorted(below.annotate(branches=branches), key=lambda concept: plain(concept.title))


def concept_at(viewer: Viewer, number: int) -> Concept | None:
    """The concept at an address or, if that one is no more, the one that has its terms."""
    concepts = viewer.concepts().select_related(*(f"{up}__topic"[2:] for up in _ABOVE))
    if concept := concepts.filter(number=number).first():
        return concept
    former = FormerConcept.objects.filter(course=viewer.course, number=number).first()
    heir = former_concepts.heir(former) if former else None
    return None if heir is None else concepts.filter(number=heir).first()


def is_former(viewer: Viewer, number: int) -> bool:
    """Whether the address once led to a concept."""
    return FormerConcept.objects.filter(course=viewer.course, number=number).exists()


def ancestors(concept: Concept) -> list[Concept]:
    """List the concepts above one, from the top down."""
    return [*ancestors(concept.parent), concept.parent] if concept.parent else []


def terms(viewer: Viewer, concept: Concept, limit: int) -> list[Link]:
    """List the terms at or below a concept, those that retrieve the most resources first."""
    rows = Term.objects.filter(concept__in=_below(viewer, concept)).exclude(text="")
    first = rows.annotate(uses=Count("mentions")).order_by("-uses", "number")[:limit]
    return [Link(*row) for row in first.values_list("text", "headword")]


def retrieved(viewer: Viewer, concept: Concept) -> list[int]:
    """Ids of the resources that the terms at or below a concept retrieve, those with most first."""
    mentions = viewer.mentions().filter(term__concept__in=_below(viewer, concept))
    counted = mentions.values("resource").annotate(terms=Count("pk"))
    ids = counted.order_by("-terms", "resource_id").values_list("resource", flat=True)
    return list(filterfalse(set(viewer.withheld_ids()).__contains__, ids))


def _below(viewer: Viewer, concept: Concept) -> list[int]:
    """List the ids of a concept and of all below it.

    The tree is walked here, since PostgreSQL plans its joins badly for a course that is new to it.
    """

    def find_children() -> dict[int | None, list[int]]:
        children: dict[int | None, list[int]] = defaultdict(list)
        for pk, parent in viewer.concepts().values_list("pk", "parent"):
            children[parent].append(pk)
        return children

    children, found = cached(viewer, "subconcepts", find_children), [concept.pk]
    for pk in found:
        found += children.get(pk, ())
    return found


def resources_in_order(viewer: Viewer, ids: Sequence[int]) -> list[Resource]:
    found = listed(viewer).in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def taught_in(viewer: Viewer, ids: Sequence[int], limit: int = 6) -> list[Topic]:
    """The topics that are home to the most of the first of these resources."""
    homes = Counter(viewer.placements().filter(pk__in=ids[:SAMPLE]).values_list("topic", flat=True))
    topics = topics_by_id(viewer, homes)
    return sorted(topics.values(), key=lambda topic: -homes[topic.pk])[:limit]


def concepts_in(viewer: Viewer, ids: Collection[int], limit: int = 6) -> list[Concept]:
    """The concepts that these resources mention most."""
    ranked = _most_mentioned(viewer, ids, limit=limit)
    found = {concept.pk: concept for concept in _labelled(viewer, ranked)}
    return [found[pk] for pk in ranked if pk in found]


@prepared_for_viewer
def _most_mentioned(viewer: Viewer, ids: Collection[int], *, limit: int) -> QuerySet[Mention, int]:
    mentions = viewer.mentions().filter(resource__in=ids)
    counted = mentions.values("term__concept").annotate(times=Count("pk"))
    most = counted.order_by("-times", "term__concept").values_list("term__concept", flat=True)
    return most[:limit]


@prepared_for_viewer
def _labelled(viewer: Viewer, ids: Collection[int]) -> QuerySet[Concept]:
    return viewer.concepts().exclude(label="").order_by().filter(pk__in=ids)
