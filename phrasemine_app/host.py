"""The Python API: all that a host site needs to import. docs/python-api.md describes it.

A function that takes a `user` gives only what that user's pages would, and an outsider nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from django.apps import apps
from django.db.models import Model, QuerySet
from django.db.models.signals import post_delete, post_save

from phrasemine_app import tasks
from phrasemine_app.formats import sections
from phrasemine_app.models import Concept, Course, Definition, Resource, Role, Topic
from phrasemine_app.services import search as searching
from phrasemine_app.services import selectors, work
from phrasemine_app.services.access import Policy, User, Viewer, viewer_for
from phrasemine_app.services.courses import enrol, ensure_course
from phrasemine_app.services.jobs.events import course_mined, resource_failed
from phrasemine_app.services.learners import own_profile, searches, visits
from phrasemine_app.services.learners import suggestions as suggesting
from phrasemine_app.services.learners.groups import Groups, GroupSummary
from phrasemine_app.services.reports.report import Report
from phrasemine_app.services.resources import mirroring
from phrasemine_app.services.resources.mirroring import Adapter, Content
from phrasemine_app.services.selectors.glossary import Entry
from phrasemine_app.services.selectors.lms import SyncStatus
from phrasemine_app.services.selectors.outline import section_id
from phrasemine_app.services.selectors.resources import Relation

__all__ = [
    "Adapter",
    "Content",
    "Course",
    "Policy",
    "Resource",
    "Role",
    "concepts",
    "course_mined",
    "definition",
    "enrol",
    "ensure_course",
    "follow",
    "glossary",
    "groups",
    "key_terms",
    "lms_status",
    "mine",
    "record_view",
    "register",
    "related",
    "report",
    "resource_failed",
    "resources_of",
    "search",
    "suggestions",
    "sync",
    "sync_with_lms",
    "topics",
    "topics_of",
]

A = TypeVar("A", bound=type[Adapter])
R = TypeVar("R", Resource, Topic, Concept)


def register(model: type[Model]) -> Callable[[A], A]:
    """Register a model's adapter, as a class decorator. Its saves and deletes are then mined."""

    def connect(adapter: A) -> A:
        mirroring.adapters[model] = adapter(model)
        # By sender, since a receiver for all would turn off Django's fast deletes everywhere.
        for sender in apps.get_models():
            if issubclass(sender, model):
                post_save.connect(_row_changed, sender)
                post_delete.connect(_row_changed, sender)
        return adapter

    return connect


def sync(rows: QuerySet[Any]) -> Counter[str]:
    """Catch up after a write that sends no signal, such as `update` or `bulk_create`."""
    return mirroring.sync(mirroring.adapter_for(rows.model), _pks(rows))


def resources_of(rows: QuerySet[Any]) -> QuerySet[Resource]:
    """The resources that mirror these rows, with the parts of long ones. For `Policy.granted`."""
    wholes = mirroring.mirrors(mirroring.adapter_for(rows.model), _pks(rows))
    return wholes | Resource.objects.filter(part_of__in=wholes.values("pk"))


def mine(course: Course | str) -> None:
    """Bring topics, groups and search up to date in this process. For scripts and tests."""
    work.finish(course if isinstance(course, Course) else Course.objects.get(slug=course))


def topics(course: Course | str, user: User, parent: Topic | None = None) -> list[Topic]:
    """List the top-level topics or those just below `parent`, in the order taught."""
    if (viewer := _viewer(course, user)) is None:
        return []
    return _linkable(
        viewer, selectors.topics.with_keyphrases(viewer.topics().filter(parent=parent))
    )


def topics_of(item: Model, user: User) -> list[Topic]:
    """List the topics of a resource or a registered row, with its home topic first."""
    if not (found := _visible(item, user)):
        return []
    home, also = selectors.resources.topics_of(*found)
    return _linkable(found[0], [home, *also] if home else also)


def related(item: Model, user: User) -> list[Relation]:
    """List the resources nearest to a resource or a registered row, with their shared phrases."""
    if not (found := _visible(item, user)):
        return []
    viewer, resource = found
    placement = getattr(resource, "placement", None)
    relations = selectors.resources.related(viewer, placement) if placement else []
    _linkable(viewer, [relation.resource for relation in relations])
    return relations


class Hits(list[searching.Hit]):
    """What `search` found."""

    searched = ""
    """The query, with its spelling corrected."""


def search(
    course: Course | str,
    user: User,
    text: str,
    limit: int = 20,
    *,
    topic: Topic | None = None,
    section: Sequence[str] = (),
    kind: str = "",
    as_typed: bool = False,
) -> Hits:
    """List the best matches for the words or their meaning, with all of the "quoted phrases"."""
    names, hits = sections.checked(section), Hits()
    if kind and kind not in Resource.Kind.values:
        raise ValueError(f"A kind is one of {', '.join(Resource.Kind.values)}.")
    hits.searched = text
    if viewer := _viewer(course, user):
        within = searching.Narrowing(topic, section_id(names) if names else "", kind)
        results = searching.search(viewer, text, within, as_typed=as_typed)
        hits.extend(results.first(limit))
        hits.searched = results.searched
        searches.note(text, results)
    return hits


def glossary(
    course: Course | str, user: User, text: str = "", limit: int = 100, offset: int = 0
) -> list[Entry]:
    """List the terms from A to Z, or those that hold `text`, with their definitions."""
    if (viewer := _viewer(course, user)) is None:
        return []
    headwords = selectors.glossary.headwords(viewer, text)[offset : offset + limit]
    return selectors.glossary.entries(viewer, list(headwords))


def definition(course: Course | str, user: User, term: str) -> Definition | None:
    """Return the best definition of a term, or of a search such as "what is osmosis?"."""
    viewer = _viewer(course, user)
    return selectors.glossary.definition_of(viewer, term) if viewer else None


def key_terms(item: Model, user: User) -> list[Entry]:
    """List the terms that a resource or a registered row defines, and then others that it uses."""
    found = _visible(item, user)
    return selectors.glossary.key_terms(*found) if found else []


def concepts(course: Course | str, user: User, parent: Concept | None = None) -> list[Concept]:
    """List the top-level concepts or those just below `parent`, alphabetically."""
    if (viewer := _viewer(course, user)) is None:
        return []
    return _linkable(viewer, selectors.concepts.subconcepts(viewer, parent))


def suggestions(course: Course | str, user: User, limit: int = 5) -> list[suggesting.Suggestion]:
    """List what a learner might open next, and why."""
    if (viewer := _viewer(course, user)) is None:
        return []
    found = suggesting.suggestions(viewer, limit)
    _linkable(viewer, [suggestion.resource for suggestion in found])
    return found


def record_view(item: Model, user: User) -> None:
    """Record that the user opened a resource or a registered row on one of the host's pages."""
    if found := _visible(item, user):
        visits.note(found[0], found[1].pk)


def follow(course: Course | str, user: User, topics: Iterable[Topic]) -> None:
    """Have a learner follow topics, as picking them on the course's first page does."""
    if viewer := _viewer(course, user):
        own_profile.follow_all(viewer, viewer.topics().filter(pk__in=[each.pk for each in topics]))


def groups(course: Course | str, user: User) -> list[GroupSummary]:
    """List the finest groups with their evidence, largest first. Only staff get any."""
    viewer = _viewer(course, user)
    if not (viewer and viewer.is_staff):
        return []
    tasks.group_if_no_worker(viewer.course)
    return Groups(viewer).finest


def report(course: Course | str, user: User) -> Report | None:
    """Return the report on a class, or None unless the user is its staff."""
    viewer = _viewer(course, user)
    return Report(viewer) if viewer and viewer.is_staff else None


def lms_status(course: Course | str, user: User) -> SyncStatus | None:
    """Say how a course's syncs with its LMS stand, or return None unless the user is its staff."""
    viewer = _viewer(course, user)
    return selectors.lms.sync_status(viewer.course) if viewer and viewer.is_staff else None


def sync_with_lms(course: Course | str, user: User) -> bool:
    """Queue a sync as "Sync now" does. False if the user is no staff, or no LMS is followed."""
    viewer = _viewer(course, user)
    link = selectors.lms.followed_link(viewer.course) if viewer and viewer.is_staff else None
    if link:
        tasks.ask_for_sync(link)
    return link is not None


def _linkable(viewer: Viewer, rows: list[R]) -> list[R]:
    """Attach the course to each row, so that `get_absolute_url` makes no query."""
    for row in rows:
        row.course = viewer.course
    return rows


def _viewer(course: Course | str, user: User) -> Viewer | None:
    found = course if isinstance(course, Course) else Course.objects.filter(slug=course).first()
    return viewer_for(user, found) if found else None


def _visible(item: Model, user: User) -> tuple[Viewer, Resource] | None:
    mirror: QuerySet[Resource]
    if isinstance(item, Resource):
        mirror = Resource.objects.filter(pk=item.pk)
    else:
        mirror = mirroring.mirrors(mirroring.adapter_for(type(item)), [item.pk])
    located = mirror.select_related("course").defer("body").first()
    if located is None or (viewer := viewer_for(user, located.course)) is None:
        return None
    resource = selectors.resources.listed(viewer).filter(pk=located.pk).first()
    return (viewer, resource) if resource else None


def _pks(rows: QuerySet[Any]) -> Iterable[object]:
    return list(rows.values_list("pk", flat=True))


def _row_changed(sender: type[Model], instance: Model, raw: bool = False, **_: Any) -> None:
    """Sync a row in the host's own transaction, so that its words leave the pages with it."""
    if not raw:
        mirroring.sync(mirroring.adapter_for(sender), [instance.pk])
