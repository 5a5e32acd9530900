"""Keep what undoing a correction needs: the tree without corrections, and the labels before it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db.models import QuerySet

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.structures.hierarchy import Hierarchy, Uncorrected
from phrasemine_app.models import Correction, FormerLabel, Placement, Topic, UncorrectedTree
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows

_FIELDS = ["correction", "number", "name", "label", "source"]


def shown_tree(course_id: int) -> Hierarchy:
    """Read the tree that staff see, by topic number."""
    live = Topic.objects.filter(course=course_id, retired=False).order_by("number")
    placed = Placement.objects.filter(course=course_id, topic__retired=False).order_by("pk")
    return Hierarchy(
        dict(live.values_list("number", "parent__number")),
        dict(placed.values_list("pk", "topic__number")),
    )


def load_tree(course_id: int) -> Uncorrected | None:
    row = UncorrectedTree.objects.filter(course=course_id).first()
    return codec.load(row.packed, Uncorrected) if row else None


def store_tree(course_id: int, tree: Uncorrected | None) -> None:
    UncorrectedTree.objects.filter(course=course_id).delete()
    if tree is not None:
        UncorrectedTree.objects.create(course_id=course_id, packed=codec.dump(tree))


def remember_labels(correction: Correction, topics: QuerySet[Topic]) -> None:
    """Record what these topics are called before a correction takes effect."""
    rows = [
        (correction.pk, number, name, label, source)
        for number, name, label, sources in topics.values_list(
            "number", "name", "label", "label_sources"
        )
        for source in sources or [None]
    ]
    insert_rows(FormerLabel, _FIELDS, rows)


def former_labels(correction_ids: Collection[int]) -> dict[int, str]:
    """Return, by topic number, the labels from before the earliest of these corrections."""
    rows = FormerLabel.objects.exclude(label="").values_list("correction", "number", "label")
    found = sorted(filter_in(rows, correction__in=correction_ids), reverse=True)
    return {number: label for _, number, label in found}


def pass_on_labels(undone: Correction) -> None:
    """Have later corrections remember the labels that come back, not those that `undone` caused."""
    own = defaultdict(list)
    for number, *label in undone.former_labels.exclude(label="").values_list(
        "number", *_FIELDS[3:]
    ):
        own[number].append(label)
    later = FormerLabel.objects.filter(
        correction__course=undone.course_id, correction__gt=undone.pk
    ).values_list("pk", *_FIELDS[:4])
    differing = [row for row in filter_in(later, number__in=own) if row[4] != own[row[2]][0][0]]
    delete_rows(FormerLabel, pk__in=[row[0] for row in differing])
    topics = dict.fromkeys(row[1:4] for row in differing)
    insert_rows(
        FormerLabel, _FIELDS, [(*each, *label) for each in topics for label in own[each[1]]]
    )


def former_titles(correction_ids: Iterable[int]) -> dict[tuple[int, int], str]:
    """Return what each topic was called, by correction and topic number."""
    rows = FormerLabel.objects.values_list("correction", "number", "name", "label")
    found = filter_in(rows, correction__in=correction_ids)
    return {(pk, number): name or label for pk, number, name, label in found}


def labels_quoting(resource_ids: Collection[int]) -> dict[tuple[int, int], Phrase]:
    """Return the former labels that have words from these resources, by correction and number."""
    rows = FormerLabel.objects.values_list("correction", "number", "label", "source")
    quoting = {row[:2]: row[2] for row in filter_in(rows, source__in=resource_ids)}
    sources = defaultdict(list)
    for pk, number, _, source in filter_in(rows, correction__in={pk for pk, _ in quoting}):
        sources[pk, number].append(source)
    return {key: Phrase(label, tuple(filter(None, sources[key]))) for key, label in quoting.items()}


def forget_label(correction_id: int, number: int) -> None:
    rows = FormerLabel.objects.filter(correction=correction_id, number=number)
    rows.update(label="", source=None)


def copy(
    course_id: int, copy_id: int, corrections: Mapping[int, int], resources: Mapping[int, int]
) -> None:
    """Copy a course's history, given the ids of the copied corrections and resources."""
    labels = filter_in(FormerLabel.objects.values_list(*_FIELDS), correction__in=corrections)
    rows = [(corrections[pk], *rest, resources.get(source)) for pk, *rest, source in labels]
    insert_rows(FormerLabel, _FIELDS, rows)
    if corrections and (tree := load_tree(course_id)):
        homes = {resources[pk]: n for pk, n in tree.hierarchy.home.items() if pk in resources}
        kept_out = {resources[pk] for pk in tree.kept_out if pk in resources}
        store_tree(copy_id, Uncorrected(Hierarchy(tree.hierarchy.parent, homes), kept_out))
