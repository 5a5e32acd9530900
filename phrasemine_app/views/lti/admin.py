"""Registering LMSs, and looking after their courses and the app's keys, in the Django admin."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from phrasemine_app import tasks
from phrasemine_app.lti import keys
from phrasemine_app.lti.registration import INVITATION_LIFE, ToolUrls
from phrasemine_app.models import CourseLink, Deployment, Invitation, Platform, SigningKey


class ShowsUrls(admin.ModelAdmin):  # type: ignore[type-arg]
    """An admin whose form starts with the URLs to give the LMS."""

    change_form_template = "phrasemine/lti/admin_form.html"

    def addresses(self, request: HttpRequest, obj: Any) -> dict[Any, str]:
        tool = ToolUrls.at(request)
        return {
            _("Login URL"): tool.login,
            _("Launch, redirect and deep linking URL"): tool.launch,
            _("Public key set URL"): tool.keys,
        }

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["addresses"] = self.addresses(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)


class DeploymentInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Deployment
    extra = 1


@admin.register(Platform)
class PlatformAdmin(ShowsUrls):
    list_display = ["name", "issuer", "client_id", "active"]
    search_fields = ["name", "issuer", "client_id"]
    inlines = [DeploymentInline]


@admin.register(Invitation)
class InvitationAdmin(ShowsUrls):
    list_display = ["name", "expires"]

    def addresses(self, request: HttpRequest, obj: Any) -> dict[Any, str]:
        if obj is None:
            return {}
        path = reverse("phrasemine:lti_register", args=[obj.secret])
        return {_("Registration URL, good for one use"): request.build_absolute_uri(path)}

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        """Go straight to the page that shows the registration URL."""
        name = f"{self.admin_site.name}:phrasemine_app_invitation_change"
        return HttpResponseRedirect(reverse(name, args=[obj.pk]))

    @admin.display(description=_("expires"))
    def expires(self, invitation: Invitation) -> Any:
        return invitation.created + INVITATION_LIFE


@admin.register(CourseLink)
class CourseLinkAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["course", "deployment", "context", "synced", "sync_report"]
    list_filter = ["deployment__platform"]
    list_select_related = ["course", "deployment__platform"]
    search_fields = ["course__title", "context"]
    autocomplete_fields = ["course"]
    actions = ["sync"]

    @admin.action(description=_("Sync the rosters of selected courses"), permissions=["change"])
    def sync(self, request: HttpRequest, links: QuerySet[CourseLink]) -> None:
        for link in links:
            tasks.ask_for_roster(link)
        self.message_user(request, _("Each sync's outcome appears in this list when it is done."))


@admin.register(SigningKey)
class SigningKeyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Lists and rotates the signing keys. It never shows a private key."""

    list_display = ["kid", "created", "signs"]
    readonly_fields = ["kid", "created"]
    actions = ["rotate"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.display(description=_("signs"), boolean=True)
    def signs(self, key: SigningKey) -> bool:
        return key == keys.signer()

    @admin.action(description=_("Rotate: add a key to take over"), permissions=["change"])
    def rotate(self, request: HttpRequest, selected: QuerySet[SigningKey]) -> None:
        keys.rotate()
        self.message_user(request, _("The new key is published, and signs from an hour from now."))
