"""Sync each course that follows its LMS: on a timer, at a launch, and when staff ask."""

import logging
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from phrasemine_app.conf import options
from phrasemine_app.formats import outages
from phrasemine_app.formats.document import ReadError
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Course, CourseLink, Fetched, Following
from phrasemine_app.models.fields import storable
from phrasemine_app.models.lti import Doubt
from phrasemine_app.services.importing.following import Follower, followed, state_of
from phrasemine_app.services.jobs.leases import OUTAGE, Lease
from phrasemine_app.sync import completion, connectors
from phrasemine_app.sync.connector import Connector
from phrasemine_app.sync.export import Export, discard

logger = logging.getLogger(__name__)

TRUSTED_FOR = timedelta(days=1)
"""How long after a good sync learners are shown copies."""
RESTS_AFTER = timedelta(days=30)
"""A course that no one has opened from the LMS for so long is not synced until someone does."""
LATE = timedelta(seconds=30)
"""A sync that has waited so long goes ahead of other work."""
MOST_GAPS = 20


def launched(link: CourseLink) -> None:
    """Start following at a course's first launch, or wake one that has been resting."""
    now = timezone.now()
    if link.platform.sealed_token:
        Following.objects.get_or_create({"launched": now, "due": now, "asked": now}, link=link)
    Following.objects.filter(link=link, launched__lt=now - timedelta(days=1)).update(launched=now)


def ask(link: CourseLink) -> None:
    """Sync as soon as a worker is free, and follow the LMS again if staff had stopped that."""
    now = timezone.now()
    asked = {"stopped": False, "launched": now, "due": now, "asked": now, "fetched": 0}
    Following.objects.update_or_create(asked | {"completion_due": None}, link=link)
    Fetched.objects.filter(following=link.pk, file="").delete()  # texts and failures: try afresh


@transaction.atomic
def settle(link: CourseLink, doubt: Doubt, *, publish: bool) -> None:
    """Record whether staff rule a doubt out for their course. The next sync acts on it."""
    for following in Following.objects.select_for_update().filter(link=link):
        following.settled[doubt.value] = publish
        following.save(update_fields=["settled"])


def unsettle(link: CourseLink) -> None:
    Following.objects.filter(link=link).update(settled={})


@transaction.atomic
def stop(link: CourseLink) -> None:
    """Stop following. The copies stay as they are, like uploaded ones."""
    for following in Following.objects.select_for_update().filter(link=link):
        release(following)
    idle = {"asked": None, "error": "", "fingerprint": "", "closed": False}
    Following.objects.filter(link=link).update(stopped=True, doubts=[], **idle)


def release(following: Following) -> None:
    """Delete what was kept for syncing, and let the course's copies stand by themselves."""
    discard(following.originals.all())
    Course.objects.filter(lti_link=following.pk).update(copies_expire=None)


def due(*, late: bool = False) -> QuerySet[Following]:
    """Return the courses whose sync is owed and that no worker holds, the longest owed first."""
    now = timezone.now()
    return _owed(now - LATE if late else now).exclude(leased_until__gt=now).order_by("due")


@sensitive_variables()
def sync_if_due(link_id: int) -> None:
    """Sync a course if that is owed, unless another worker is at it."""
    start = timezone.now()
    if not _owed(start).filter(pk=link_id).exists():
        return
    lease = Lease(Following.objects.filter(pk=link_id))
    if not lease.take():
        return
    following = lease.rows.select_related("link__course", "link__deployment__platform").get()
    next_due = start + timedelta(seconds=options().sync_seconds)
    outcome: dict[str, Any] = {}
    with lease.renewed():
        try:
            connector = connectors.for_course(following.link)
            export, outcome = _sync(following, connector, start)
            if export.postponed:
                next_due = start
            else:
                completion.record_some(following, connector)
        except (LtiError, ReadError) as refusal:
            outcome["error"] = storable(str(refusal))
        except OUTAGE:
            raise  # It is taken again once its lease runs out.
        except Exception as error:
            logger.exception("Course %s could not be synced", following.link.course_id)
            unknown = _("Something went wrong on this site. The worker's log says what.")
            outcome["error"] = outages.reason_of(error) or unknown
    _finish(following, lease, outcome, next_due, is_done=next_due > start)


def _owed(by: datetime) -> QuerySet[Following]:
    rows = Following.objects.filter(stopped=False, due__lte=by)
    return rows.filter(launched__gt=timezone.now() - RESTS_AFTER)


def _sync(
    following: Following, connector: Connector, start: datetime
) -> tuple[Export, dict[str, Any]]:
    """Fetch and import the course. Returns its export, and the values that its row takes."""
    link = following.link
    export = Export(following, connector.download)
    connector.write(export)
    if export.lms_url != link.lms_url:
        CourseLink.objects.filter(pk=link.pk).update(lms_url=export.lms_url)
    if export.postponed and not following.succeeded:
        return export, {"error": ""}  # one large import gives better topics than several
    outcome: dict[str, Any] = {"error": "", "succeeded": start, "closed": export.is_closed}
    outcome["doubts"] = sorted(export.doubts)
    if _fingerprint(export, link) != following.fingerprint:
        outcome["gaps"] = _import(export, link, start + TRUSTED_FOR)
        export.share_files(followed(link.course, link.source_course))
        outcome["fingerprint"] = _fingerprint(export, link)
    export.drop_unused()
    return export, outcome


def _import(export: Export, link: CourseLink, trusted_until: datetime) -> list[str]:
    """Import an export, and return a sentence for each thing that could not be."""
    with export.opened() as package:
        follower = Follower(link.course, link.export_id, package, export.unread)
        refused = follower.update(link.get_product_display(), trusted_until)
    # A file that was not fetched fails as a missing one, and the export knows the true reason.
    failed = {
        item.title or item.filename: item.error
        for item in follower.gaps.values()
        if item.error and item.filename not in {*export.faults, *export.postponed}
    }
    reasons = export.faults | failed | refused
    return [storable(f"{name}: {reason}") for name, reason in reasons.items()][:MOST_GAPS]


def _fingerprint(export: Export, link: CourseLink) -> str:
    return sha256(
        (export.digest() + state_of(link.course, link.source_course)).encode()
    ).hexdigest()


@transaction.atomic
def _finish(
    following: Following, lease: Lease, outcome: dict[str, Any], due: datetime, *, is_done: bool
) -> None:
    row = lease.rows.select_for_update().first()
    if row is None:
        return
    if row.stopped:
        release(row)
        outcome = {}
    elif row.asked == following.asked:  # if not, staff have asked again since it began
        outcome |= {"due": due, "asked": None if is_done else row.asked}
    lease.release(**outcome)
    if succeeded := outcome.get("succeeded"):
        # Copies are trusted no longer than the course is synced.
        trusted_until = min(succeeded + TRUSTED_FOR, row.launched + RESTS_AFTER)
        expiry = succeeded if outcome["closed"] else trusted_until
        Course.objects.filter(pk=following.link.course_id).update(copies_expire=expiry)
