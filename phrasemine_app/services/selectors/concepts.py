"""What the pages show of the concept hierarchy."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.db.models.functions import Lower

from phrasemine_app.models import Concept, Mention, Resource, Term, Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.selectors.resources import listed
from phrasemine_app.services.selectors.topics import topics_by_id

TRAIL = "parent__parent__parent__parent"
"""How far up a concept's breadcrumbs reach."""
SAMPLE = 100
"""How many of a concept's resources say where it is taught."""


def subconcepts(viewer: Viewer, parent: Concept | None) -> QuerySet[Concept]:
    """List the concepts below one alphabetically, each with whether it `branches`."""
    below = viewer.concepts().filter(parent=parent).exclude(label="")
    branches = Exists(Concept.objects.filter(parent=OuterRef("pk")))
    return below.annotate(branches=branches).order_by(Lower("label"), "number")


def concept_at(viewer: Viewer, number: int) -> tuple[Concept, list[Concept]] | None:
    """A concept with its nearest ancestors, from the top down."""
    concept = viewer.concepts().select_related(TRAIL).filter(number=number).first()
    if concept is None:
        return None
    line = [concept]
    while len(line) <= TRAIL.count("parent") and (parent := line[-1].parent):
        line.append(parent)
    return concept, line[:0:-1]


def terms(viewer: Viewer, concept: Concept) -> list[Term]:
    """List a concept's own terms. One that only gathers other concepts has none."""
    return sorted(viewer.terms().filter(concept=concept).order_by(), key=lambda term: term.number)


def retrieved(viewer: Viewer, by: Sequence[Term]) -> list[int]:
    """Ids of the resources that these terms retrieve, those with the most of them first."""
    visible = viewer.resources().filter(pk=OuterRef("resource"))
    mentions = Mention.objects.filter(Exists(visible), term__in=by)
    counts = Counter(mentions.values_list("resource", flat=True))
    return sorted(counts, key=lambda pk: (-counts[pk], pk))


def resources_in_order(viewer: Viewer, ids: Sequence[int]) -> list[Resource]:
    found = listed(viewer).in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def taught_in(viewer: Viewer, ids: Sequence[int], limit: int = 6) -> list[Topic]:
    """The topics that are home to the most of the first of these resources."""
    homes = Counter(viewer.placements().filter(pk__in=ids[:SAMPLE]).values_list("topic", flat=True))
    topics = topics_by_id(viewer, homes)
    return sorted(topics.values(), key=lambda topic: -homes[topic.pk])[:limit]


def concepts_in(viewer: Viewer, ids: Iterable[int], limit: int = 6) -> list[Concept]:
    """The concepts that these resources mention most."""
    mentions = Mention.objects.filter(resource__in=ids).exclude(term__text="")
    counted = mentions.values("term__concept").annotate(times=Count("pk"))
    most = counted.order_by("-times", "term__concept").values_list("term__concept", flat=True)
    ranked = list(most[:limit])
    found = viewer.concepts().exclude(label="").order_by().in_bulk(ranked)
    return [found[pk] for pk in ranked if pk in found]
