"""Find the definitions in a resource, and store them."""

from collections.abc import Mapping, Sequence

from phrasemine_app.blocks import Block
from phrasemine_app.engine.concepts import definitions
from phrasemine_app.engine.concepts.definitions import Basis
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.models import Definition
from phrasemine_app.models.bulk import delete_rows, insert_rows
from phrasemine_app.services.mining.numbers import surviving

Found = dict[str, definitions.Definition]
"""One resource's definitions, by headword."""

_FIELDS = ["resource", "headword", "term", "text", "place", "score", "marked"]


def find_definitions(
    title: str, blocks: Sequence[Block], language: str, bans: Bans, *, spoken: bool
) -> Found:
    """Find a resource's definitions, but none of a banned term."""
    every = definitions.find(title, blocks, language, spoken=spoken)
    return {key: it for key, it in every.items() if not bans.forbid(it.term, [language])}


def store_definitions(course_id: int, found: Mapping[int, Found]) -> None:
    """Replace the definitions of some resources."""
    delete_rows(Definition, resource__in=found)
    rows = (
        (pk, key, it.term, it.text, it.place, it.score, it.basis > Basis.WORDING)
        for pk in sorted(surviving(pk for pk in found if found[pk]))
        for key, it in found[pk].items()
    )
    insert_rows(Definition, _FIELDS, rows, course=course_id)
