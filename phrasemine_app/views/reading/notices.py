"""Say in plain words what could not be read or shown."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from phrasemine_app.formats.document import Notice, NoticeKind
from phrasemine_app.views.reading.layout import place_name

SENTENCES: dict[NoticeKind, Any] = {
    "scan": ngettext_lazy(
        "%d page is a scan whose words were not read, so search does not find them.",
        "%d pages are scans whose words were not read, so search does not find them.",
    ),
    "picture": ngettext_lazy(
        "%d picture is damaged, or is in a format that cannot be shown.",
        "%d pictures are damaged, or are in a format that cannot be shown.",
    ),
    "missing_picture": ngettext_lazy(
        "%d picture is missing, because its file is not available in this course.",
        "%d pictures are missing, because their files are not available in this course.",
    ),
    "drawing": ngettext_lazy(
        "%d chart or diagram could not be drawn in this text.",
        "%d charts or diagrams could not be drawn in this text.",
    ),
    "formula": ngettext_lazy(
        "%d formula could not be typeset.", "%d formulas could not be typeset."
    ),
    "media": ngettext_lazy(
        "%d video or sound cannot be played here.", "%d videos or sounds cannot be played here."
    ),
    "interactive": ngettext_lazy(
        "%d interactive element does not work here.", "%d interactive elements do not work here."
    ),
    "output": ngettext_lazy(
        "%d cell's output is very long, so only its start and its end are shown.",
        "%d cells' outputs are very long, so only their starts and their ends are shown.",
    ),
    "missing_link": ngettext_lazy(
        "%d link leads to something that is not available in this course.",
        "%d links lead to things that are not available in this course.",
    ),
}
_MOST_PLACES = 5


def worded(notices: Iterable[Notice]) -> list[str]:
    """Return a sentence for each kind of notice, with the first places where it applies."""
    by_kind = defaultdict(list)
    for notice in notices:
        by_kind[notice.kind].append(notice)
    sentences = []
    for kind in filter(by_kind.__contains__, SENTENCES):
        sentence = SENTENCES[kind] % sum(notice.count for notice in by_kind[kind])
        places = sorted({each.place for each in by_kind[kind]} - {""}, key=lambda p: (len(p), p))
        named = ", ".join(map(place_name, places[:_MOST_PLACES]))
        if more := len(places[_MOST_PLACES:]):
            named = _("%(places)s and %(count)d more") % {"places": named, "count": more}
        sentences.append(f"{sentence} ({named})" if named else sentence)
    return sentences
