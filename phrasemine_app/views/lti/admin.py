"""Registering LMSs, and looking after their courses and the app's keys, in the Django admin."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables

from phrasemine_app import tasks
from phrasemine_app.lti import keys
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.lti.registration import INVITATION_LIFE, ToolUrls
from phrasemine_app.models import (
    CourseLink,
    Deployment,
    Following,
    Invitation,
    Platform,
    SigningKey,
)
from phrasemine_app.sync import connectors
from phrasemine_app.views.lti.platform_form import REGISTRATION, PlatformForm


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
    form = PlatformForm
    change_form_template = "phrasemine/lti/platform_form.html"

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fields = ["product", "service_url"]
        if obj is None or self.has_change_permission(request, obj):
            fields += ["token", "remove_token"] if obj and obj.sealed_token else ["token"]
        about = _("With a token, each course fills itself from the LMS and then follows it.")
        return [
            (None, {"fields": REGISTRATION}),
            (_("Following courses"), {"fields": fields, "description": about}),
        ]

    @method_decorator(sensitive_post_parameters("token"))
    @sensitive_variables()
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        response = super().changeform_view(request, *args, **kwargs)
        # Here the form's transaction has ended, so a slow LMS holds no lock.
        if platform := getattr(request, "platform_to_test", None):
            self._test(request, platform)
            name = f"{self.admin_site.name}:phrasemine_app_platform_change"
            return HttpResponseRedirect(reverse(name, args=[platform.pk]))
        return response

    def save_model(self, request: Any, obj: Platform, *args: Any, **kwargs: Any) -> None:
        super().save_model(request, obj, *args, **kwargs)
        request.platform_to_test = obj if "_test" in request.POST else None

    def _test(self, request: HttpRequest, platform: Platform) -> None:
        try:
            account, remarks = connectors.for_platform(platform).check()
        except LtiError as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return
        text = _("The token works. It is that of %(account)s.")
        self.message_user(request, text % {"account": account}, messages.SUCCESS)
        for remark in remarks:
            self.message_user(request, remark, messages.WARNING)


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
    list_display = ["course", "deployment", "context", "followed", "synced", "sync_report"]
    list_filter = ["deployment__platform"]
    list_select_related = ["course", "deployment__platform", "following"]
    search_fields = ["course__title", "context"]
    autocomplete_fields = ["course"]
    actions = ["sync"]

    @admin.display(description=_("material synced"), ordering="following__succeeded")
    def followed(self, link: CourseLink) -> Any:
        following = getattr(link, "following", None)
        return following and (following.error or following.succeeded)

    def save_model(self, request: HttpRequest, obj: CourseLink, form: Any, change: bool) -> None:
        """If it now ties other courses, forget what was known. The next launch starts anew."""
        if change and form.changed_data:
            Following.objects.filter(link=obj).delete()
        if "context" in form.changed_data:
            obj.export_id = obj.lms_url = ""
        super().save_model(request, obj, form, change)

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
