"""Compare a course's profiles and groups with its activity. Work still owed is no fault."""

from collections.abc import Iterator
from math import isclose

from phrasemine_app.engine.learners.grouping import Grouping
from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.models import Course, GroupingState, Learner
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit.faults import Fault, differing, fault_in
from phrasemine_app.services.learners import schedule
from phrasemine_app.services.learners.grouping import shown_hierarchy, store
from phrasemine_app.services.learners.weighing import InterestWeights


def faults(course: Course) -> Iterator[Fault]:
    # This one holds at every moment, whatever is owed.
    left = course.learners.filter(opted_out=True).values_list("pk", "group", "active", "shares")
    kept = (pk for pk, *profile in left if any(profile))
    yield from fault_in("Learners who opted out but have a profile or a group", kept)

    state = GroupingState.objects.filter(course=course).first() or GroupingState(course=course)
    upgraded = state.snapshot and state.stamp != store.stamp()
    if upgraded or schedule.outdated().filter(course=course).exists():
        return
    grouping = store.restore(state)
    if grouping is None and state.parts.exists():
        yield Fault("The stored grouping is damaged")
        return
    held = grouping.weights if grouping else {}
    present = course.learners.filter(opted_out=False).values_list("pk", flat=True)
    yield from fault_in("Learners who are gone but still grouped", held.keys() - set(present))
    yield from _groups(course, grouping)
    if not course.pending.exists():  # until then the pages' topics run ahead of the profiles
        yield from _profiles(course, grouping)


def _groups(course: Course, grouping: Grouping | None) -> Iterator[Fault]:
    shown, hierarchy = shown_hierarchy(course), grouping.hierarchy if grouping else Hierarchy()
    moved = differing(shown.home.items(), hierarchy.home.items())
    yield from fault_in("Learners who are not where the grouping has them", moved)
    wrong = differing(shown.parent.items(), hierarchy.parent.items())
    stats = grouping.stats(hierarchy.parent) if grouping else {}
    rows = course.groups.values_list("number", "cohesion", "favourites")
    for number, cohesion, favourites in rows:
        due = stats.get(number)
        if due and not (favourites == due.favourites and _close(cohesion, due.cohesion)):
            wrong.add(number)
    yield from fault_in("Groups that are not as the grouping has them", wrong)


def _profiles(course: Course, grouping: Grouping | None) -> Iterator[Fault]:
    learners, weigher = Viewer(course, is_staff=True).learners().order_by(), InterestWeights(course)
    shown = {pk: rest for pk, *rest in learners.values_list("pk", "active", "shares")}
    held = grouping.weights if grouping else {}
    wrong = set()
    for pk, weighed in weigher.weigh(sorted(shown)):
        weights = weighed.weights if weighed.active else {}
        due = [bool(weights), weigher.shares(weights)]
        grouped = weights if grouping is None or grouping.can_place(weights) else {}
        if shown[pk] != due or not _alike(held.get(pk, {}), grouped):
            wrong.add(pk)
    # Read last, so that whoever was active during the check is seen to be owed work.
    current = learners.filter(progress=Learner.Progress.CURRENT).values_list("pk", flat=True)
    yield from fault_in(
        "Learners whose profile does not follow from their activity", wrong.intersection(current)
    )


def _alike(one: Weights, other: Weights) -> bool:
    return one.keys() == other.keys() and all(_close(one[pk], other[pk]) for pk in one)


def _close(one: float, other: float) -> bool:
    return isclose(one, other, abs_tol=1e-4)
