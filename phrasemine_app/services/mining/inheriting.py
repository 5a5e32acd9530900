"""Make the empty engine for a rebuild, which inherits the course's stored topics and addresses."""

from collections import defaultdict
from collections.abc import Container

from django.utils.translation import gettext

from phrasemine_app.engine.contract.changes import Changes, KnownConcept, KnownTopic
from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import successor
from phrasemine_app.models import Course, FormerConcept, WithheldLabel
from phrasemine_app.services.mining import engines
from phrasemine_app.services.topics import history, ordering
from phrasemine_app.services.topics.reorganising import Preview, ProposedTopic


def new_engine(course: Course, resource_ids: Container[int]) -> Engine:
    """Make an engine that inherits the course's topics, for a first update of `resource_ids`."""
    # A split's part has a negative number, and only its correction can bring it back.
    retired = course.topics.filter(retired=True, number__gt=0).order_by("changed", "number")
    return Engine.inheriting(
        _topics(course, resource_ids),
        _next_number(course),
        engines.methods(),
        retired={
            number: ids for number, ids in retired.values_list("number", "last_members") if ids
        },
        concepts=_concepts(course),
        uncorrected=history.load_tree(course.pk),
    )


class Succession:
    """An engine that organises a course afresh, and what becomes of the present topics in it."""

    def __init__(self, course: Course, resource_ids: Container[int]) -> None:
        self._course_id = course.pk
        self._ranks = dict(course.topics.exclude(rank=None).values_list("number", "rank"))
        topics = _topics(course, resource_ids)
        self._members = Hierarchy(
            {topic.number: topic.parent for topic in topics},
            {pk: topic.number for topic in topics for pk in topic.resources},
        ).members()
        concealed = set(course.topics.filter(concealed=True).values_list("number", flat=True))
        # Taken as retired, a number passes to a new topic that has much the same members. A
        # concealed one is given none, so that no topic in view gets its number and its name.
        retired = {n: [] if n in concealed else ids for n, ids in self._members.items() if n > 0}
        self.engine = Engine.inheriting(
            [], _next_number(course), engines.methods(), retired=retired, concepts=_concepts(course)
        )

    def add_retired(self, changes: Changes) -> None:
        """Add to the changes of the engine's first update the topics that it has not kept."""
        changes.retired |= self._successors()
        changes.last_members |= {number: self._members[number] for number in changes.retired}

    def preview(self) -> Preview:
        """Describe the topics that the engine's first update has found."""
        report = self.engine.report
        sizes, topics = report.hierarchy.sizes(), []
        for n in ordering.as_taught(self._course_id, report.hierarchy, self._ranks):
            topic = report.topics[n]
            title = topic.name or (topic.label.text if topic.label else gettext("Untitled topic"))
            concealed = any(report.topics[above].hidden for above in report.hierarchy.lineage(n))
            held = n not in self.engine.clustering.hierarchy.parent and not concealed
            topics.append(ProposedTopic(n, topic.parent, title, sizes[n], concealed, held))
        return Preview(topics, self._successors())

    def _successors(self) -> dict[int, int | None]:
        new = self.engine.report.hierarchy
        hidden = {n for n, topic in self.engine.report.topics.items() if topic.hidden}
        gone = (n for n in self._members if n not in new.parent)
        return {n: successor(self._members[n], new, hidden) for n in gone}


def _next_number(course: Course) -> int:
    return max([0, *course.topics.values_list("number", flat=True)]) + 1


def _topics(course: Course, resource_ids: Container[int]) -> list[KnownTopic]:
    rows = course.topics.filter(retired=False).order_by("number")
    topics = list(rows.values_list("pk", "number", "parent__number", "label"))
    # After the topics, so that an edit made between the two queries is not missed.
    withheld = dict(WithheldLabel.objects.filter(topic__course=course).values_list("pk", "text"))
    members = defaultdict(list)
    for pk, topic in course.placements.order_by("pk").values_list("pk", "topic"):
        if pk in resource_ids:
            members[topic].append(pk)
    live = {number for _, number, _, _ in topics}
    return [
        KnownTopic(
            number, parent if parent in live else None, withheld.get(pk, label), tuple(members[pk])
        )
        for pk, number, parent, label in topics
    ]


def _concepts(course: Course) -> list[KnownConcept]:
    terms, texts = defaultdict(list), {}
    shown = course.terms.exclude(text="").order_by("number")
    for concept, number, text in shown.values_list("concept", "number", "text"):
        terms[concept].append(text)
        texts[number] = text
    rows = course.concepts.order_by("number").values_list("pk", "number", "parent__number", "heads")
    known = [
        KnownConcept(number, parent, tuple(terms[pk]), tuple(texts[n] for n in heads if n in texts))
        for pk, number, parent, heads in rows
    ]
    former = FormerConcept.objects.filter(course=course).order_by("-number")
    return known + [KnownConcept(each.number, None, (), ()) for each in former[:1]]
