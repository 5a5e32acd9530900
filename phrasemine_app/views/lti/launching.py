"""The views that an LMS calls: login, launch, key set and registration."""

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from phrasemine_app import tasks
from phrasemine_app.lti import deep_linking, handshake, keys, registration, reinstalling
from phrasemine_app.lti.admission import admit
from phrasemine_app.lti.claims import Launch, tidy
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.handshake import LOGIN_SECONDS, Login
from phrasemine_app.lti.registration import ToolUrls
from phrasemine_app.models import Platform
from phrasemine_app.models.lti import new_secret
from phrasemine_app.services.access import Viewer
from phrasemine_app.sync import launches
from phrasemine_app.views.lti.embedding import begin_visit, embedded_url
from phrasemine_app.views.lti.framing import framed, notice, set_cookie

LOGIN_PARAMETERS = ("iss", "client_id", "login_hint", "lti_message_hint")


@framed
def login(request: HttpRequest, framers: set[str]) -> HttpResponse:
    """Start a launch, and send the browser back to the LMS to be identified."""
    sent = request.POST if request.method == "POST" else request.GET
    if not (sent.get("iss") and sent.get("login_hint")):
        raise LtiError(_("The login names no issuer or no user. Only an LMS can start one."))
    platform = handshake.registered(sent["iss"], sent.get("client_id", ""))
    framers |= platform.origins
    handshake.require_active(platform)
    secret = new_secret()
    begun = Login.begin(platform, secret)
    hints = {name: sent[name] for name in LOGIN_PARAMETERS if name in sent}
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame"):
        onward = reverse("phrasemine:lti_cookie_check", query={**hints, "state": begun.state})
    else:
        onward = handshake.authentication_url(platform, begun, hints, ToolUrls.at(request).launch)
    response = HttpResponseRedirect(onward)
    set_cookie(response, begun.cookie, secret, _root(), LOGIN_SECONDS)
    return response


@framed
def cookie_check(request: HttpRequest, framers: set[str]) -> HttpResponse:
    """Continue a login in a frame, or offer a new window if the frame keeps no cookie."""
    begun = Login.of(request.GET.get("state", ""))
    platform = begun.platform()
    framers |= platform.origins
    hints = {name: request.GET[name] for name in LOGIN_PARAMETERS if name in request.GET}
    if not begun.began_in(request.COOKIES):
        return notice(request, "new_window.html", href=reverse("phrasemine:lti_login", query=hints))
    launch_url = ToolUrls.at(request).launch
    return HttpResponseRedirect(handshake.authentication_url(platform, begun, hints, launch_url))


@framed
@sensitive_post_parameters("id_token")
def launch(request: HttpRequest, framers: set[str]) -> HttpResponse:
    """Accept the LMS's ID token, admit its user, and redirect into the course."""
    if "state" not in request.POST:
        raise LtiError(_("This address takes only LTI 1.3 launches, and this is not one."))
    begun = Login.of(request.POST.get("state", ""))
    platform = begun.platform()
    framers |= platform.origins
    if error := request.POST.get("error"):
        fault = tidy(request.POST.get("error_description") or error)
        raise LtiError(_("The LMS would not identify you: %(fault)s") % {"fault": fault})
    message = handshake.accept(platform, begun, request.POST.get("id_token", ""), request.COOKIES)
    with transaction.atomic():
        viewer = admit(platform, message)
        response = HttpResponseRedirect(_destination(platform, message, viewer), status=303)
        launches.note(viewer.course.lti_link, message)
    tasks.sync_if_eager(viewer.course.lti_link)
    begin_visit(response, viewer)
    set_cookie(response, begun.cookie, "", _root(), 0)
    return response


@login_not_required
@require_safe
@cache_control(public=True, max_age=300)
def key_set(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"keys": [key.public for key in keys.published()]})


@framed
def register(request: HttpRequest, framers: set[str], secret: str) -> HttpResponse:
    invitation = registration.invitation_with(secret)
    framers |= registration.sites_of(invitation)
    if not (url := request.GET.get("openid_configuration")):
        raise LtiError(_("This is a registration address. Paste it into the LMS's tool settings."))
    token = request.GET.get("registration_token", "")
    platform = registration.register(invitation, url, token, ToolUrls.at(request))
    response = notice(request, "registered.html", platform=platform)
    # The page tells the window that opened it when it is done.
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"
    return response


def _destination(platform: Platform, message: Launch, viewer: Viewer) -> str:
    if message.kind == "LtiDeepLinkingRequest":
        ticket = deep_linking.ticket_for(platform, message, viewer)
        return reverse("phrasemine:lti_choose", args=[viewer.course.slug, ticket])
    if (
        viewer.is_staff
        and not viewer.course.resources.exists()
        and reinstalling.earlier_links(viewer.course.lti_link, viewer.user).exists()
    ):
        return reverse("phrasemine:lti_earlier", args=[viewer.course.slug])
    # A link that was copied with the LMS's course names a topic of another course.
    if (wanted := message.parameter("topic")) and (topic := viewer.topic_at(wanted)):
        return embedded_url(viewer.course, "topic", topic.address)
    return embedded_url(viewer.course, "course")


def _root() -> str:
    return reverse("phrasemine:lti_login").removesuffix("login/")
