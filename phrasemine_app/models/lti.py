"""The LMSs that may launch the app by LTI, and what their ids stand for here."""

import secrets
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.fields import ExactCharField
from phrasemine_app.models.groups import TeamSet
from phrasemine_app.models.provenance import export_digest
from phrasemine_app.models.workers import Leasable


def origin(url: str) -> str:
    """The scheme, host and port of a web address, or "" if it is none."""
    try:
        URLValidator(["http", "https"])(url)
        parts = urlsplit(url)
        port = parts.port
    except (ValidationError, ValueError):
        return ""
    if "@" in parts.netloc or not url.isascii():
        return ""
    usual = ":443" if parts.scheme == "https" else ":80"
    host = parts.netloc.lower()
    return f"{parts.scheme}://{host.removesuffix(usual) if port else host}"


def validate_address(url: str) -> None:
    """Require HTTPS, or HTTP on loopback, since tokens travel to these URLs."""
    if not (site := origin(url)) or (site.startswith("http:") and not is_loopback(site)):
        raise ValidationError(_("“%(url)s” is not an https:// address."), params={"url": url})


def validate_addresses(text: str) -> None:
    for url in text.split():
        validate_address(url)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Product(models.TextChoices):
    """The LMSs whose courses can be followed and linked to."""

    MOODLE = "moodle", "Moodle"
    CANVAS = "canvas", "Canvas"


class Doubt(models.TextChoices):
    """What an LMS may close to some learners without telling. Staff settle it by its label."""

    GROUP_DATES = "group_dates", _("No group has its own dates")
    RESTRICTIONS = "restrictions", _("Nothing is restricted to some learners")
    PERMISSIONS = "permissions", _("Students have lost no permission to view anything")


class Platform(models.Model):
    """One registration with an LMS. Hosted Canvas sites share an issuer, but no client id."""

    name = models.CharField(_("name"), max_length=255)
    issuer = ExactCharField(_("issuer"), max_length=255, help_text=_("Also called platform ID."))
    client_id = ExactCharField(_("client ID"), max_length=255)
    login_url = models.CharField(
        _("authentication request URL"), max_length=500, validators=[validate_address]
    )
    token_url = models.CharField(
        _("access token URL"), max_length=500, validators=[validate_address]
    )
    keys_url = models.CharField(
        _("public key set URL"), max_length=500, validators=[validate_address]
    )
    token_audience = models.CharField(
        _("access token audience"),
        max_length=500,
        blank=True,
        help_text=_("Leave it blank unless the LMS names one."),
    )
    sites = models.TextField(
        _("other addresses"),
        blank=True,
        validators=[validate_addresses],
        help_text=_(
            "One a line, such as https://school.instructure.com. Only these sites and those of "
            "the URLs above may frame the pages or be asked for a roster."
        ),
    )
    any_deployment = models.BooleanField(
        _("accept new deployments"),
        default=False,
        help_text=_("Otherwise a launch must come from one of the deployments listed."),
    )
    active = models.BooleanField(_("active"), default=True)
    product = models.CharField(_("kind of LMS"), max_length=10, choices=Product, blank=True)
    service_url = models.CharField(
        _("address of the LMS"),
        max_length=500,
        blank=True,
        validators=[validate_address],
        help_text=_("Such as https://moodle.example.edu. The token is sent nowhere else."),
    )
    sealed_token = models.TextField(blank=True, editable=False)
    """The service token, as `sync.tokens` encrypts it."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "client_id"], name="phrasemine_one_platform")
        ]
        verbose_name = _("LTI platform")
        verbose_name_plural = _("LTI platforms")

    def __str__(self) -> str:
        return self.name

    @property
    def origins(self) -> set[str]:
        """The sites that the registration vouches for."""
        urls = [self.login_url, self.token_url, self.keys_url, *self.sites.split()]
        return set(map(origin, urls)) - {""}


class Deployment(models.Model):
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="deployments")
    key = ExactCharField(_("deployment ID"), max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "key"], name="phrasemine_one_deployment")
        ]
        verbose_name = _("deployment")
        verbose_name_plural = _("deployments")

    def __str__(self) -> str:
        return f"{self.platform}: {self.key}"


class CourseLink(Leasable):
    """Ties a course to the LMS's course, which LTI calls a context."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="links")
    context = ExactCharField(_("context ID"), max_length=255)
    course = models.OneToOneField(Course, models.CASCADE, related_name="lti_link")
    roster_url = models.TextField(_("roster URL"), blank=True, editable=False)
    synced = models.DateTimeField(_("roster synced"), null=True, editable=False)
    sync_due = models.DateTimeField(null=True, editable=False, db_index=True)
    """Set while a sync is owed."""
    sync_asker = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    sync_report = models.TextField(_("last sync"), blank=True, editable=False)
    product = models.CharField(max_length=10, choices=Product, blank=True, editable=False)
    short_name = models.CharField(max_length=255, blank=True, editable=False)
    lms_url = models.CharField(max_length=600, blank=True, editable=False)
    """What the addresses of its material start with: Moodle's own, or the course's in Canvas."""
    export_id = models.CharField(max_length=600, blank=True, editable=False)
    """What an export of the LMS's course gives as its `Listing.course`."""
    starts_afresh = models.BooleanField(default=False, editable=False)
    """Its staff have turned down an earlier course's corrections."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["deployment", "context"], name="phrasemine_one_context")
        ]
        verbose_name = _("LTI course")
        verbose_name_plural = _("LTI courses")

    def __str__(self) -> str:
        return str(self.course)

    @property
    def platform(self) -> Platform:
        return self.deployment.platform

    @property
    def source_course(self) -> str:
        """The `source_course` of the resources that came from the LMS's course."""
        return export_digest(self.export_id)


class Following(Leasable):
    """How far a course has followed its LMS's material. `sync.following` keeps it."""

    link = models.OneToOneField(
        CourseLink, models.CASCADE, primary_key=True, related_name="following"
    )
    stopped = models.BooleanField(default=False)
    """Staff have chosen not to follow the LMS."""
    launched = models.DateTimeField()
    """Roughly when someone last came from the LMS. A course that no one opens is left alone."""
    due = models.DateTimeField(db_index=True)
    asked = models.DateTimeField(null=True)
    """Set while staff wait for a sync: the first one, or one that they asked for."""
    fetched = models.PositiveIntegerField(default=0)
    """How many files that sync has fetched so far."""
    succeeded = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    """Why the last sync failed, if it did."""
    gaps = models.JSONField(default=list)
    """A sentence for each thing that the last good sync had to leave as it was."""
    doubts = models.JSONField(default=list)
    """Each `Doubt` that the last good sync met."""
    settled = models.JSONField(default=dict)
    """For each doubt that staff have settled, whether what it concerns may be published."""
    closed = models.BooleanField(default=False)
    """The LMS hides the whole course from its learners."""
    fingerprint = models.CharField(max_length=64, blank=True)
    """Of what was last imported, and of the resources as that left them."""
    completion_due = models.DateTimeField(null=True)
    completion_after = models.BigIntegerField(default=0)
    """The id of the last learner whose completions this round has asked for."""
    completion_error = models.TextField(blank=True)

    @property
    def open_doubts(self) -> list[Doubt]:
        return [Doubt(each) for each in self.doubts if each not in self.settled]

    @property
    def assurances(self) -> list[Doubt]:
        """The doubts of which staff have said that they do not apply to their course."""
        return [Doubt(each) for each, publish in self.settled.items() if publish]


class Fetched(models.Model):
    """A file or a text as the LMS gave it, kept so that it is not asked for until it changes."""

    following = models.ForeignKey(Following, models.CASCADE, related_name="originals")
    stamp = models.CharField(max_length=64)
    """A digest of what the LMS's listing says of this version of it."""
    file = models.CharField(max_length=255, blank=True, db_index=True)
    text = models.TextField(blank=True)
    retry = models.DateTimeField(null=True)
    """If the file could not be had, when to try again. `text` then says why."""


class SentTeams(Leasable):
    """A set of teams that staff have sent to the LMS as groups."""

    team_set = models.OneToOneField(TeamSet, models.CASCADE, primary_key=True, related_name="sent")
    asked = models.DateTimeField(null=True, db_index=True)
    """Set while the sending is owed."""
    remote = models.CharField(max_length=255, blank=True)
    """What the LMS knows the set by, so that sending it again changes the same groups."""
    groups = models.JSONField(default=dict)
    """The LMS's id for each team's group, by the team's number as text."""
    finished = models.DateTimeField(null=True)
    failed = models.BooleanField(default=False)
    report = models.TextField(blank=True)


class Identity(models.Model):
    """A person as one platform knows them, and the account that was made for them."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="identities")
    subject = ExactCharField(max_length=255)
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="phrasemine_identity"
    )
    name = models.CharField(max_length=255, blank=True)
    # What the LMS's group files know a person by. None of them ever finds an account.
    email = models.CharField(max_length=255, blank=True)
    username = models.CharField(max_length=255, blank=True)
    sis_id = models.CharField(max_length=255, blank=True)
    canvas_id = models.CharField(max_length=255, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "subject"], name="phrasemine_one_identity")
        ]

    def __str__(self) -> str:
        return self.name or self.subject


class Invitation(models.Model):
    """An admin's permission for one LMS to register itself, once."""

    name = models.CharField(_("name of the LMS"), max_length=255)
    sites = models.TextField(
        _("its addresses"),
        validators=[validate_addresses],
        help_text=_("One a line, such as https://moodle.example.edu. No other site can use it."),
    )
    secret = ExactCharField(max_length=64, unique=True, default=new_secret, editable=False)
    created = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("LTI invitation")
        verbose_name_plural = _("LTI invitations")

    def __str__(self) -> str:
        return self.name


class SigningKey(models.Model):
    """One of the app's own RSA keys."""

    kid = models.CharField(_("key ID"), max_length=64, unique=True, editable=False)
    private = models.TextField(editable=False)
    public = models.JSONField(editable=False)
    created = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        ordering = ["-created", "-pk"]
        verbose_name = _("LTI signing key")
        verbose_name_plural = _("LTI signing keys")

    def __str__(self) -> str:
        return self.kid


class SpentNonce(models.Model):
    """A launch that was accepted. A row, so that no other web process accepts it again."""

    value = models.CharField(max_length=64, unique=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)
