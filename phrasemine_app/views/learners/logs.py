"""The page on which an instructor uploads a log of the class's activity."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from phrasemine_app.services import selectors, uploads
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.learners.groups import render_staff
from phrasemine_app.views.page import posted, redirect_in, staff_page

LOGS_SHOWN = 10


class LogForm(forms.Form):
    log = forms.FileField(
        label=_("Log, as CSV or Excel"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"})
    )
    dates = forms.ChoiceField(
        label=_("Order of its dates"),
        required=False,
        choices=[
            ("", _("As the log shows")),
            ("dmy", _("Day, month, year")),
            ("mdy", _("Month, day, year")),
            ("ymd", _("Year, month, day")),
        ],
    )


@staff_page
def logs(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = LogForm(*posted(request))
    if form.is_valid():
        uploads.receive_log(viewer.course, form.cleaned_data["log"], form.cleaned_data["dates"])
        return redirect_in(viewer.course, "logs")
    latest = list(selectors.uploads.uploads(viewer).filter(is_log=True)[:LOGS_SHOWN])
    working = any(upload.state in uploads.WAITING for upload in latest)
    return render_staff(
        request,
        viewer,
        "logs.html",
        view="logs",
        form=form,
        rows=selectors.uploads.progress_of_uploads(viewer, latest),
        working=working,
        stalled=working and selectors.staff.is_stalled(viewer),
    )
