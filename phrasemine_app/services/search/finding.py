"""Find the resources that answer a query, by its words and by its meaning."""

from datetime import datetime
from functools import partial

from phrasemine_app.engine.search.correcting import corrections
from phrasemine_app.engine.search.index import Index
from phrasemine_app.engine.search.query import parse, respelled
from phrasemine_app.engine.search.ranking import match
from phrasemine_app.models import PassageVectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.search.narrowing import Narrowing
from phrasemine_app.services.search.results import Answer, Results
from phrasemine_app.services.search.segments import with_index


def search(
    viewer: Viewer,
    text: str,
    within: Narrowing | None = None,
    *,
    as_typed: bool = False,
    by_meaning: bool = True,
) -> Results:
    """Find resources with any of the words or their meaning, and all the quoted phrases.

    Any text is a query. Unless it is `as_typed`, words that the course lacks are corrected.
    """
    answer = with_index(viewer, partial(_answer, viewer, text, as_typed, by_meaning))
    return Results(viewer, answer, within or Narrowing())


def _answer(viewer: Viewer, text: str, as_typed: bool, by_meaning: bool, index: Index) -> Answer:
    query = parse(text, index.languages, as_typed=as_typed)
    if index.size and not as_typed and (corrected := corrections(index, query)):
        text = respelled(text, corrected)
        query = parse(text, index.languages)
    matches = match(index, query)
    answer = Answer(text, query, index, matches.scores, matches)
    if not (by_meaning and query.wanted and index.size):
        return answer
    if newest := cached(viewer, "newest vectors", partial(_newest_vectors, viewer)):
        # These load NumPy and the model, which a site that works on words alone is spared.
        from phrasemine_app.engine.search.blending import blend
        from phrasemine_app.services.search import vectors

        if nearness := vectors.nearness(viewer, newest, text):
            scores = blend(index, query, matches, nearness)
            return answer._replace(scores=scores, passages=nearness.passages)
    return answer


def _newest_vectors(viewer: Viewer) -> tuple[int, datetime] | None:
    whole = PassageVectors.objects.filter(course=viewer.course).exclude(spans=b"")
    return whole.order_by("pk").values_list("pk", "created").last()
