"""The team builder, and the files of groups and teams for an LMS."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models import TeamSet
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import downloads, teams
from phrasemine_app.tasks import group_if_no_worker
from phrasemine_app.views.learners.groups import render_staff
from phrasemine_app.views.page import chosen_ids, posted, redirect_in, staff_page
from phrasemine_app.views.paging import paged

LEARNERS_ON_A_PAGE = 120


class TeamsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, initial=_("Project teams"))
    size = forms.IntegerField(
        label=_("Team size"),
        min_value=teams.SMALLEST,
        max_value=teams.LARGEST,
        initial=4,
        help_text=_("If the class does not divide evenly, teams differ by one at most."),
    )
    mix = forms.ChoiceField(
        label=_("Put together"),
        choices=TeamSet.Mix,
        initial=TeamSet.Mix.SIMILAR,
        widget=forms.RadioSelect,
    )


class DownloadForm(forms.Form):
    lms = forms.ChoiceField(
        label=_("For"), choices=downloads.LMS_NAMES, initial="canvas", widget=forms.RadioSelect
    )
    moodle_course = forms.CharField(
        label=_("The course's short name in Moodle"),
        max_length=255,
        required=False,
        help_text=_("Only Moodle needs it."),
    )

    def clean_moodle_course(self) -> str:
        name: str = self.cleaned_data["moodle_course"]
        if not name and self.cleaned_data.get("lms") == "moodle":
            raise ValidationError(_("Moodle's file names the course on each line. Give its name."))
        return name


class GroupsDownloadForm(DownloadForm):
    broad = forms.BooleanField(label=_("Only the broad groups"), required=False)


@staff_page
def team_sets(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = TeamsForm(*posted(request))
    if form.is_valid():
        group_if_no_worker(viewer.course)
        try:
            return redirect_in(
                viewer.course, "team_set", teams.build(viewer, **form.cleaned_data).pk
            )
        except ValidationError as error:
            form.add_error(None, error)
    page = paged(request, viewer.team_sets())
    return render_staff(request, viewer, "team_sets.html", view="team_sets", form=form, page=page)


@staff_page
def team_set(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    found = get_object_or_404(viewer.team_sets(), pk=pk)
    if request.method == "POST":
        return _change(request, viewer, found)
    page = paged(request, found.numbers, LEARNERS_ON_A_PAGE // found.size)
    return render_staff(
        request,
        viewer,
        "team_set.html",
        team_set=found,
        page=page,
        teams=teams.line_up(viewer, found, page.items),
        choices=[(number, found.team_name(number)) for number in found.numbers],
        longest=teams.NAME_LENGTH,
        unassigned=teams.unassigned(viewer, found)[:LEARNERS_ON_A_PAGE],
    )


@staff_page
def download(request: HttpRequest, viewer: Viewer, pk: int | None = None) -> HttpResponse:
    """Download a team set or, with no `pk`, the groups. It first says who would be left out."""
    chosen = None if pk is None else get_object_or_404(viewer.team_sets(), pk=pk)
    form = (DownloadForm if chosen else GroupsDownloadForm)(*posted(request))
    form.initial = downloads.defaults(viewer)
    teamless = list(teams.unassigned(viewer, chosen).only("name", "key")) if chosen else []
    file = None
    if form.is_valid():
        asked = form.cleaned_data
        if chosen:
            memberships = downloads.of_teams(viewer, chosen)
        else:
            memberships = downloads.of_groups(viewer, broad=asked["broad"])
        file = downloads.group_file(viewer, memberships, asked["lms"], asked["moodle_course"])
        if file.text and (
            not (file.missing or teamless) or request.POST.get("anyway") == asked["lms"]
        ):
            name = f"{slugify(chosen.name if chosen else 'groups') or 'teams'}-{asked['lms']}.csv"
            headers = {"Content-Disposition": f'attachment; filename="{name}"'}
            return HttpResponse(file.text, "text/csv; charset=utf-8", headers=headers)
    return render_staff(
        request,
        viewer,
        "download.html",
        form=form,
        team_set=chosen,
        file=file,
        teamless=teamless,
        ungrouped=0 if chosen else viewer.learners().filter(group=None).count(),
    )


def _change(request: HttpRequest, viewer: Viewer, found: TeamSet) -> HttpResponse:
    if "delete" in request.POST:
        found.delete()
        return redirect_in(viewer.course, "team_sets")
    try:
        if done := _apply(request, viewer, found):
            messages.success(request, done)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    response = redirect_in(viewer.course, "team_set", found.pk)
    response["Location"] += f"?{request.GET.urlencode()}".rstrip("?")
    return response


def _apply(request: HttpRequest, viewer: Viewer, found: TeamSet) -> str:
    """Make whichever change the form posted, and say what was done."""
    sent = request.POST
    if "save" in sent:
        teams.save(found)
        return gettext("Saved. These teams now change only if you change them.")
    if "set_name" in sent:
        teams.rename(found, sent["set_name"])
        return gettext("These teams are now called “%(name)s”.") % {"name": found}
    if "add" in sent:
        name = found.team_name(teams.add_team(found, sent.get("name", "")))
        return gettext("“%(team)s” is added. Tick learners to move them to it.") % {"team": name}
    for team in chosen_ids(request, "rename"):
        teams.rename_team(found, team, sent.get("name", ""))
        return gettext("The team is now called “%(team)s”.") % {"team": found.team_name(team)}
    for team in chosen_ids(request, "remove"):
        name = found.team_name(team)
        teams.remove_team(found, team)
        return gettext("“%(team)s” is removed. Its members are in no team.") % {"team": name}
    return _move(request, viewer, found) if "team" in sent else ""


def _move(request: HttpRequest, viewer: Viewer, found: TeamSet) -> str:
    ticked = list(viewer.learners().filter(pk__in=chosen_ids(request, "learner")))
    if not ticked:
        raise ValidationError(gettext("Tick the learners to move first."))
    team = None if request.POST["team"] == "none" else next(iter(chosen_ids(request, "team")), 0)
    for learner in ticked:
        teams.move(found, learner, team)
    names = ", ".join(map(str, ticked))
    if team is None:
        return gettext("Now in no team: %(learners)s.") % {"learners": names}
    return gettext("Now in “%(team)s”: %(learners)s.") % {
        "team": found.team_name(team),
        "learners": names,
    }
