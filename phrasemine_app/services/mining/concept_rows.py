"""Write the concepts, terms and mentions that an update changed."""

from phrasemine_app.engine.contract.changes import ConceptChanges
from phrasemine_app.models import Citation, Concept, Mention, Term, Topic
from phrasemine_app.models.bulk import chunks, delete_rows, filter_in, insert_rows, update_rows
from phrasemine_app.services.mining.numbers import ids_of, surviving
from phrasemine_app.services.topics import former_concepts
from phrasemine_app.services.topics.phrases import relabel_concepts, store_terms


def store_concepts(course_id: int, changes: ConceptChanges, whole: bool) -> None:
    listed = [concept.number for concept in changes.concepts]
    stored = Concept.objects.filter(course=course_id)
    going = stored.values_list("number", flat=True) if whole else changes.gone_concepts
    former_concepts.record(course_id, set(going).difference(listed))
    if whole:
        stored.delete()
    named = [*(c.parent for c in changes.concepts), *(term.concept for term in changes.terms)]
    concepts = ids_of(Concept, course_id, [*listed, *named])
    new = [number for number in listed if number not in concepts]
    insert_rows(Concept, ["number"], [(number,) for number in new], course=course_id)
    concepts |= ids_of(Concept, course_id, new)
    topics = ids_of(Topic, course_id, (concept.topic for concept in changes.concepts))
    rows = [
        (concepts.get(each.parent), each.heads, topics.get(each.topic), concepts[each.number])
        for each in changes.concepts
    ]
    update_rows(Concept, ["parent", "heads", "topic"], rows)

    gone = ids_of(Term, course_id, changes.gone_terms).values()
    delete_rows(Mention, term__in=gone)
    delete_rows(Citation, term__in=gone)
    delete_rows(Term, pk__in=gone)
    _store_mentions(changes, _store_terms(course_id, changes, concepts))
    # Last, so that the terms that have moved out of them do not go with them.
    for some in chunks(set(changes.gone_concepts).difference(listed)):
        Concept.objects.filter(course=course_id, number__in=some).delete()
    relabel_concepts(concepts[n] for n in (*listed, *(term.concept for term in changes.terms)))


def _store_terms(
    course_id: int, changes: ConceptChanges, concepts: dict[int | None, int]
) -> dict[int | None, int]:
    """Write the changed terms, and return the ids of every term that the changes name."""
    mentioned = {term for term, _ in (*changes.mentions, *changes.gone_mentions)}
    ids = ids_of(Term, course_id, [*(term.number for term in changes.terms), *mentioned])
    moved = [
        (concepts[t.concept], t.is_key, ids[t.number]) for t in changes.terms if t.number in ids
    ]
    update_rows(Term, ["concept", "is_key"], moved)
    new = [(t.number, concepts[t.concept], t.is_key) for t in changes.terms if t.number not in ids]
    insert_rows(Term, ["number", "concept", "is_key"], new, course=course_id)
    ids |= ids_of(Term, course_id, [number for number, *_ in new])
    store_terms({ids[term.number]: term.phrase for term in changes.terms})
    return ids


def _store_mentions(changes: ConceptChanges, terms: dict[int | None, int]) -> None:
    gone = {(pk, terms.get(term)) for term, pk in changes.gone_mentions}
    mentions = Mention.objects.values_list("pk", "resource", "term")
    rows = filter_in(mentions, resource__in=[pk for pk, _ in gone])
    delete_rows(Mention, pk__in=[row[0] for row in rows if row[1:] in gone])
    present = surviving(resource for _, resource in changes.mentions)
    added = sorted((pk, terms[term]) for term, pk in changes.mentions if pk in present)
    insert_rows(Mention, ["resource", "term"], added)
