"""Where another system posts xAPI statements, with the token of one of the course's staff."""

from base64 import b64decode
from contextlib import suppress

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from phrasemine_app.formats.activity import xapi
from phrasemine_app.formats.document import MB, ReadError
from phrasemine_app.models import Course
from phrasemine_app.services import tokens
from phrasemine_app.services.access import viewer_for
from phrasemine_app.services.learners import activity

MOST_BYTES = 20 * MB


@login_not_required
@csrf_exempt  # no cookie opens it
@require_POST
def statements(request: HttpRequest, slug: str) -> JsonResponse:
    user = tokens.owner(_secret(request))
    if user is None:
        return _refusal(401, _("Send an API token, as a bearer token or as the password."))
    course = Course.objects.filter(slug=slug).first()
    if course is None or (viewer := viewer_for(user, course)) is None:
        return _refusal(404, _("There is no such course."))
    if not viewer.is_staff:
        return _refusal(403, _("Only the course's staff may send its activity."))
    if len(body := request.read(MOST_BYTES + 1)) > MOST_BYTES:
        return _refusal(413, _("Send at most %(size)d MB at a time.") % {"size": MOST_BYTES // MB})
    try:
        receipt = activity.record_rows(course, xapi.read(body))
    except ReadError as error:
        return _refusal(400, str(error))
    refused = [{"index": int(where), "reason": reason} for where, reason in receipt.refused]
    return JsonResponse(vars(receipt) | {"refused": refused})


def _secret(request: HttpRequest) -> str:
    """Most xAPI senders know only Basic authentication."""
    scheme, _space, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).decode().partition(":")[2]
    return value.strip()


def _refusal(status: int, detail: str) -> JsonResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JsonResponse({"detail": detail}, status=status, headers=headers)
