"""Remember what each former concept meant, so that its address leads to the same terms."""

from collections.abc import Set
from zlib import crc32

from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.engine.structures.identity import successor
from phrasemine_app.models import Concept, FormerConcept, Term
from phrasemine_app.models.bulk import insert_rows

SAMPLE = 40
"""About how many of a concept's terms are remembered."""


def record(course_id: int, numbers: Set[int]) -> None:
    """Remember some concepts that are about to be deleted."""
    if not numbers:
        return
    hierarchy, checksums = _load(course_id)
    heads = dict(Concept.objects.filter(course=course_id).values_list("number", "heads"))
    members, broad, rows = hierarchy.members(), set(hierarchy.parent.values()), []
    for number in sorted(numbers & heads.keys()):
        terms = [*heads[number], *members[number][:: 1 + len(members[number]) // SAMPLE]]
        rows.append((number, number in broad, [checksums[t] for t in terms if t in checksums]))
    insert_rows(FormerConcept, ["number", "broad", "terms"], rows, course=course_id)


def heir(former: FormerConcept) -> int | None:
    """Return the number of the concept with its leading term or, for a broad one, most of them."""
    hierarchy, checksums = _load(former.course_id)
    term_with = {checksum: term for term, checksum in checksums.items()}
    terms = [term_with[each] for each in former.terms if each in term_with]
    if not terms:
        return None
    line = list(hierarchy.lineage(hierarchy.home[terms[0]]))
    if not former.broad:
        return line[0]
    # If its terms have been scattered, the one that led its name decides.
    return most if (most := successor(terms, hierarchy)) in line else line[min(1, len(line) - 1)]


def _load(course_id: int) -> tuple[Hierarchy, dict[int, int]]:
    """Return the stored hierarchy, and the checksum of each term that is shown, all by number."""
    parents: dict[int, int | None] = dict(
        Concept.objects.filter(course=course_id).values_list("number", "parent__number")
    )
    shown = Term.objects.filter(course=course_id).exclude(text="").order_by("number")
    terms = [
        row for row in shown.values_list("number", "concept__number", "text") if row[1] in parents
    ]
    return (
        Hierarchy(parents, {number: concept for number, concept, _ in terms}),
        {number: crc32(headword(text).encode()) for number, _, text in terms},
    )
