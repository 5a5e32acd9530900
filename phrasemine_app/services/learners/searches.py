"""Count what learners search for, and whether it helps them, but not who asked.

A query's words are stored only once three learners have asked it. Until then its row has a digest
of them, and marks that tell a new asker from one who asks again. A mark is made from the words, the
learner and the site's secret. After its day it is cut to two bits, which fit a quarter of any
class. Two marks that differ are still two learners, so a query may wait for a fourth or a fifth
asker, but is never shown with fewer than three. The marks are deleted as the words are stored.
"""

from urllib.parse import parse_qs

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.crypto import salted_hmac

from phrasemine_app.conf import options
from phrasemine_app.engine.search.query import MOST_CHARACTERS
from phrasemine_app.models import Course, SearchTally
from phrasemine_app.models.bulk import update_rows
from phrasemine_app.models.fields import storable
from phrasemine_app.models.learners import QUERY_LENGTH
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, visits
from phrasemine_app.services.search import Results

FEWEST_ASKERS = 3
RARELY = 5
"""Results go unopened if fewer than one search in so many leads to one."""

_MARK_BITS, _LASTING_BITS = 16, 2
_LEADING = 3


def note(asked: str, results: Results, *, on_page: bool = False, answered: bool = False) -> None:
    """Count a search of the whole course. `answered` says that its page gave a definition.

    Only `on_page`, the app's own, can it be known whether a result is opened, and then only if
    results lead to the app's pages, which then get the search's address as their referrer.
    """
    viewer, text = results.viewer, _tidied(asked)
    if viewer.learns and text and not any(results.within):
        found = answered or bool(results)
        listed = on_page and found and not answered and _is_traceable(results)
        asker = getattr(viewer.user, "pk", None)
        visits.record(
            viewer, lambda _: count(viewer.course, text, asker, found=found, listed=listed)
        )


def note_opened(viewer: Viewer, referrer: str) -> None:
    """Count the opening of a result, if a resource's `referrer` is the course's search page."""
    address, _, query = referrer.partition("?")
    text = _tidied(parse_qs(query).get("q", [""])[0])
    if text and address.endswith(f"/{viewer.course.slug}/search/"):
        visits.record(viewer, lambda _: _count_opened(viewer.course, text))


@transaction.atomic(savepoint=False)
def count(course: Course, text: str, asker: object, *, found: bool, listed: bool) -> None:
    """Add one search to a query's tally. `asker` is anything that tells learners apart."""
    tally, _ = SearchTally.objects.select_for_update().get_or_create(
        {"since": activity.today()}, course=course, digest=_digest(course.pk, text)
    )
    if not tally.text:
        mark = f"{int(_digest(course.pk, text, asker), 16):0256b}"[:_MARK_BITS]
        if not mark.startswith(tuple(tally.marks)):
            tally.marks, tally.marked = [*tally.marks, mark], tally.marked or activity.today()
        if len(tally.marks) >= FEWEST_ASKERS:
            tally.text, tally.marks, tally.marked = text, [], None
    tally.searches, tally.listed, tally.found = tally.searches + 1, tally.listed + listed, found
    tally.save()


def expire() -> None:
    """Cut short the marks of earlier days, and delete the tallies that are too old."""
    today = activity.today()
    if (old := SearchTally.objects.filter(since__lte=today - options().activity_days)).exists():
        old.delete()  # a delete of nothing would still wait for SQLite's write lock
    if (marked := SearchTally.objects.filter(marked__lt=today)).exists():
        with transaction.atomic():
            rows = marked.select_for_update().values_list("marks", "pk")
            cut = [([mark[:_LASTING_BITS] for mark in marks], None, pk) for marks, pk in rows]
            update_rows(SearchTally, ["marks", "marked"], cut)


def not_found(viewer: Viewer) -> QuerySet[SearchTally]:
    """List the queries that found nothing when they were last asked, the commonest first."""
    return viewer.searches().filter(found=False)


def not_opened(viewer: Viewer) -> QuerySet[SearchTally]:
    """List the queries whose results are hardly ever opened, the commonest first."""
    rarely = Q(listed__gte=FEWEST_ASKERS, listed__gt=RARELY * F("opened"))
    return viewer.searches().filter(rarely, found=True)


def _tidied(text: str) -> str:
    words = storable(text[:MOST_CHARACTERS]).lower().split()
    return " ".join(words).strip("?!., ")[:QUERY_LENGTH]


def _is_traceable(results: Results) -> bool:
    return not any(resource.host_url for resource in results.resources(_LEADING))


def _digest(*words: object) -> str:
    return salted_hmac("phrasemine.searches", repr(words), algorithm="sha256").hexdigest()


def _count_opened(course: Course, text: str) -> None:
    course.searches.filter(digest=_digest(course.pk, text)).update(opened=F("opened") + 1)
