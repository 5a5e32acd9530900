"""Take a banned phrase off the pages at once, as it was typed. The engine finds its inflections."""

from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.engine.text.folding import folded
from phrasemine_app.models import Definition, Placement, Term, Topic
from phrasemine_app.models.bulk import delete_rows, update_rows
from phrasemine_app.services.topics import phrases


def remove_phrase(course_id: int, phrase: str) -> None:
    banned = folded(phrase)

    def allowed(text: str) -> bool:
        return banned not in folded(text)

    topics = Topic.objects.filter(course=course_id, retired=False).values_list("pk", flat=True)
    old = phrases.load_wordings(topics)
    new = {pk: was.filtered(lambda p: p if allowed(p.text) else None) for pk, was in old.items()}
    phrases.store_wordings(new, old)

    terms = Term.objects.filter(course=course_id).values_list("pk", "concept", "text")
    banned_terms = {pk: concept for pk, concept, text in terms if not allowed(text)}
    phrases.store_terms(dict.fromkeys(banned_terms, phrases.NO_PHRASE))
    phrases.relabel_concepts(banned_terms.values())
    defined = Definition.objects.filter(course=course_id).values_list("pk", "term", "headword")
    filed = f"-{headword(phrase)}-"  # which a plural has too
    barred = [pk for pk, term, key in defined if filed in f"-{key}-" or not allowed(term)]
    delete_rows(Definition, pk__in=barred)

    rows = [
        (list(filter(allowed, own)), pk)
        for pk, own in Placement.objects.filter(course=course_id).values_list("pk", "keyphrases")
        if not allowed(" ".join(own)) and not all(map(allowed, own))
    ]
    update_rows(Placement, ["keyphrases"], rows)
