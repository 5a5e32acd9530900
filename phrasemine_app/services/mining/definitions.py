"""Find the definitions in the resources that an update has changed, and store them."""

from collections.abc import Mapping

from phrasemine_app.engine.concepts import definitions
from phrasemine_app.engine.concepts.definitions import Basis
from phrasemine_app.engine.labelling.bans import Bans
from phrasemine_app.models import Definition
from phrasemine_app.models.bulk import delete_rows, insert_rows
from phrasemine_app.services.mining.numbers import surviving
from phrasemine_app.services.mining.summaries import load_sources

Found = dict[str, definitions.Definition]
"""One resource's definitions, by headword."""

_FIELDS = ["resource", "headword", "term", "text", "place", "score", "marked"]


def find_definitions(languages: Mapping[int, str], bans: Bans) -> dict[int, Found]:
    """Find the definitions in the resources that `languages` lists, but none of a banned term."""
    found = {}
    for pk, source in load_sources(languages):
        language = languages[pk]
        every = definitions.find(source.title, source.blocks, language, spoken=source.spoken)
        found[pk] = {key: it for key, it in every.items() if not bans.forbid(it.term, [language])}
    return found


def store_definitions(course_id: int, found: Mapping[int, Found]) -> None:
    """Replace the definitions of some resources."""
    delete_rows(Definition, resource__in=found)
    rows = (
        (pk, key, it.term, it.text, it.place, it.score, it.basis > Basis.WORDING)
        for pk in sorted(surviving(pk for pk in found if found[pk]))
        for key, it in found[pk].items()
    )
    insert_rows(Definition, _FIELDS, rows, course=course_id)
