"""Send a set of teams to the LMS as groups. A worker does it, since it takes many requests."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.debug import sensitive_variables

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import CourseLink, SentTeams, TeamSet
from phrasemine_app.models.fields import storable
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.jobs.leases import Lease
from phrasemine_app.services.learners import teams
from phrasemine_app.sync import connectors
from phrasemine_app.sync.completion import launched_learners
from phrasemine_app.sync.connector import Teams


def ask(team_set: TeamSet) -> None:
    SentTeams.objects.update_or_create({"asked": timezone.now()}, team_set=team_set)


def due() -> QuerySet[SentTeams]:
    """Return the sets whose sending is owed and that no worker holds."""
    owed = SentTeams.objects.filter(asked__isnull=False)
    return owed.exclude(leased_until__gt=timezone.now())


@sensitive_variables()
def send_if_due(team_set_id: int) -> None:
    lease = Lease(SentTeams.objects.filter(pk=team_set_id, asked__isnull=False))
    if not lease.take():
        return
    sent = lease.rows.select_related("team_set__course").get()
    failed, report = True, _("Something went wrong on this site. The worker's log says what.")
    try:
        with lease.renewed():
            failed, report = False, _send(sent)
    except LtiError as refusal:
        report = str(refusal)
    finally:
        outcome = {"failed": failed, "report": storable(report), "finished": timezone.now()}
        lease.release(asked=None, remote=sent.remote, groups=sent.groups, **outcome)


def _send(sent: SentTeams) -> str:
    """Send the teams, and return a sentence on who is in no group, if anyone is."""
    team_set = sent.team_set
    link = CourseLink.objects.filter(course=team_set.course).first()
    if link is None:
        raise LtiError(_("The course is no longer tied to an LMS."))
    connector = connectors.for_course(link)
    found = {learner.pk: connector.user_id(person) for learner, person in launched_learners(link)}
    ids = {pk: user_id for pk, user_id in found.items() if user_id is not None}
    seats = list(teams.memberships(Viewer(link.course, is_staff=True), team_set))
    members: dict[int, set[int]] = {n: set() for n in (*team_set.numbers, *team_set.removed)}
    for seat in seats:
        if seat.learner_id in ids:
            members[seat.team].add(ids[seat.learner_id])
    sending = Teams(
        team_set.pk,
        team_set.name,
        members,
        set(ids.values()),
        sent.remote,
        team_set.removed,
        {int(number): name for number, name in team_set.names.items()},
        {int(number): pk for number, pk in sent.groups.items()},
    )
    try:
        refused = connector.send_teams(sending)
    finally:
        sent.remote, sent.groups = sending.remote, sending.groups
    # Only a count is kept, since a name here would outlive the erasure of its learner.
    missing = sum(seat.learner_id not in ids or ids[seat.learner_id] in refused for seat in seats)
    text = ngettext(
        "%d learner was left out, whom the LMS does not have in this course.",
        "%d learners were left out, whom the LMS does not have in this course.",
        missing,
    )
    return text % missing if missing else ""
