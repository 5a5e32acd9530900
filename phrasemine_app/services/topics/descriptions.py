"""Describe corrections in words, for the pages and the API."""

from collections.abc import Iterable

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from phrasemine_app.engine.contract.corrections import Ban, Hide, Merge, Pin, Regrain, Rename, Split
from phrasemine_app.models import Correction


def described(corrections: Iterable[Correction]) -> list[tuple[Correction, str]]:
    """Pair each correction with a sentence that says what it did."""
    return [(correction, _sentence(correction)) for correction in corrections]


def _sentence(correction: Correction) -> str:
    """Word one correction, with the names that its topic and resource have now."""
    names = {
        "topic": correction.topic or _("Untitled topic"),
        "resource": correction.resource or _("Deleted resource"),
    }
    match correction.instruction:
        case Rename(name=name):
            return _("Renamed a topic to “%(name)s”") % {"name": name}
        case Hide(topic=hidden) if correction.topic is None or correction.topic.retired:
            return ngettext(
                "Hid a topic of %(count)d resource from learners",
                "Hid a topic of %(count)d resources from learners",
                len(hidden.members),
            ) % {"count": len(hidden.members)}
        case Hide():
            return _("Hid “%(topic)s” from learners") % names
        case Merge(topic=merged):
            return ngettext(
                "Merged a topic of %(count)d resource into “%(topic)s”",
                "Merged a topic of %(count)d resources into “%(topic)s”",
                len(merged.members),
            ) % {**names, "count": len(merged.members)}
        case Split(part=part):
            return ngettext(
                "Split %(count)d resource from “%(topic)s”",
                "Split %(count)d resources from “%(topic)s”",
                len(part.members),
            ) % {**names, "count": len(part.members)}
        case Pin():
            return _("Pinned “%(resource)s” to “%(topic)s”") % names
        case Ban(phrase=phrase):
            return _("Banned the phrase “%(phrase)s”") % {"phrase": phrase}
        case Regrain(step=step):
            return _("Asked for finer topics") if step > 0 else _("Asked for broader topics")
