"""Describe corrections in words, for the pages and the API."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import Max
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from phrasemine_app.engine.contract import corrections as said
from phrasemine_app.models import Correction, Placement, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.topics import history
from phrasemine_app.services.topics.recording import Kind, in_force

_REPLACEABLE = (Kind.RENAME, Kind.SUMMARISE, Kind.MOVE, Kind.REORDER, Kind.PIN)


class Described(NamedTuple):
    correction: Correction
    sentence: str
    """What it did, with each topic named as it was then."""
    lapse: str
    """Why it has no effect at present. It is blank while the correction stands."""


def described(corrections: Iterable[Correction]) -> list[Described]:
    """Describe some corrections of one course."""
    if not (listed := list(corrections)):
        return []
    titles = history.former_titles(c.pk for c in listed if c.kind not in (Kind.BAN, Kind.REGRAIN))
    concerned = {each.pk: _resources(each.instruction) for each in listed}
    placements = Placement.objects.filter(resource__published=True).values_list("pk", flat=True)
    placed = set(filter_in(placements, pk__in=set().union(*concerned.values())))
    replaced = _replaced(listed)

    def lapse(correction: Correction) -> str:
        gone = correction.topic is None or correction.topic.retired
        if correction.pk in replaced:
            return _("A later correction has replaced it.")
        if concerned[correction.pk] and placed.isdisjoint(concerned[correction.pk]):
            return _("What it applied to is no longer published.")
        if gone and correction.kind in {Kind.CREATE, *_REPLACEABLE} - {Kind.PIN}:
            return _("Its topic has since been merged or emptied.")
        if correction.mined and _has_no_topic_left(correction):
            return _("The topics that it made have since been merged or emptied.")
        return ""

    return [Described(each, _sentence(each, titles), lapse(each)) for each in listed]


def _resources(instruction: said.Correction) -> tuple[int, ...]:
    """Return the resources without which a correction does nothing."""
    match instruction:
        case said.Pin(resource) | said.Distinct(resource):
            return (resource,)
        case said.Hide(topic) | said.Merge(topic) | said.Split(part=topic):
            return topic.members
    return ()


def _has_no_topic_left(correction: Correction) -> bool:
    if not isinstance(step := correction.instruction, said.Regroup):
        return False
    live = Topic.objects.filter(course=correction.course_id, retired=False)
    made = {*said.new_numbers(step), *(group.number for group in step.groups)}
    return made.isdisjoint(live.values_list("number", flat=True))


def _replaced(listed: list[Correction]) -> set[int]:
    """Return the ids of those corrections that a later one overrides."""

    def key(kind: str, topic: int | None, resource: int | None) -> tuple[str, int | None]:
        return kind, resource if kind == Kind.PIN else topic

    rows = in_force(listed[0].course_id, *_REPLACEABLE).values_list("kind", "topic", "resource")
    latest = {key(*row): pk for *row, pk in rows.annotate(last=Max("pk")).order_by("last")}
    for (kind, topic), pk in list(latest.items()):
        if kind == Kind.MOVE:  # it leaves the siblings among which it had its place
            latest[Kind.REORDER, topic] = max(pk, latest.get((Kind.REORDER, topic), 0))
    keys = {each.pk: key(each.kind, each.topic_id, each.resource_id) for each in listed}
    return {pk for pk, own in keys.items() if own[1] and latest.get(own, pk) > pk}


def _sentence(correction: Correction, titles: Mapping[tuple[int, int], str]) -> str:
    def called(topic: said.Subject) -> str:
        """Name a topic as it was or, if those words are withdrawn, as well as is possible."""
        now = correction.topic
        title = titles.get((correction.pk, topic.number))
        if not title and now and now.number == topic.number:
            title = now.label if correction.kind == Kind.RENAME else now.name or now.label
        if title:
            return _("“%s”") % title
        size = len(topic.members)
        counted = ngettext("a topic of %d resource", "a topic of %d resources", size) % size
        return counted if size else _("a topic")

    instruction = correction.instruction
    topics = dict(zip(("topic", "other"), map(called, said.subjects(instruction)), strict=False))
    resource = _("“%s”") % correction.resource if correction.resource else _("a deleted resource")
    names = {**topics, "resource": resource}
    match instruction:
        case said.Rename(name=name):
            return _("Renamed %(topic)s to “%(name)s”") % {**names, "name": name}
        case said.Summarise(text=""):
            return _("Went back to the mined summary of %(topic)s") % names
        case said.Summarise():
            return _("Wrote a summary of %(topic)s") % names
        case said.Hide():
            return _("Hid %(topic)s from learners") % names
        case said.Merge():
            return _("Merged %(topic)s into %(other)s") % names
        case said.Move(under=None):
            return _("Moved %(topic)s to the top level") % names
        case said.Move():
            return _("Moved %(topic)s under %(other)s") % names
        case said.Reorder(number, order):
            return _("Moved %(topic)s to place %(place)d of %(count)d") % {
                "topic": called(said.Subject(number, ())),
                "place": order.index(number) + 1,
                "count": len(order),
            }
        case said.Create(name=name, under=None):
            return _("Added the topic “%(name)s”") % {"name": name}
        case said.Create(name=name):
            return _("Added the topic “%(name)s” under %(topic)s") % {**names, "name": name}
        case said.Split(part=part):
            return ngettext(
                "Split %(count)d resource from %(topic)s",
                "Split %(count)d resources from %(topic)s",
                len(part.members),
            ) % {**names, "count": len(part.members)}
        case said.Pin():
            return _("Put %(resource)s in %(topic)s") % names
        case said.Distinct():
            return _("Said that %(resource)s is not a duplicate") % names
        case said.Ban(phrase=phrase):
            return _("Banned the phrase “%(phrase)s”") % {"phrase": phrase}
        case said.Regrain(step=step):
            return _("Asked for finer topics") if step > 0 else _("Asked for broader topics")
        case said.Regroup(groups, divisions):
            change = len(said.new_numbers(instruction)) - sum(len(each.topics) for each in groups)
            if divisions:
                return _("Made the topics finer, with %d more") % change
            return _("Made the topics broader, with %d fewer") % -change
