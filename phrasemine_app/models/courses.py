"""Courses, and who belongs to them."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import models, transaction
from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.bulk import atomic_retried, filter_in

roles_given = Signal()
"""Sent with `memberships` after they are added or changed, one at a time or in bulk."""


class CourseQuerySet(models.QuerySet["Course"]):
    @atomic_retried
    def delete(self) -> tuple[int, dict[str, int]]:
        self.lock_for_deletion()
        return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]

    def lock_for_deletion(self) -> None:
        """Lock courses, so that nothing is added after Django has listed what to delete."""
        ids = list(self.values_list("pk", flat=True))
        # In the order in which a worker's commit takes them.
        for name in ("MiningState", "GroupingState", "Course"):
            rows = apps.get_model("phrasemine_app", name).objects.filter(pk__in=ids)
            list(rows.select_for_update().order_by("pk").values("pk"))


class Course(models.Model):
    """A set of resources that are organised together."""

    slug = models.SlugField(_("short name"), max_length=100, unique=True)
    title = models.CharField(_("title"), max_length=255)
    language = models.CharField(
        _("language"),
        max_length=10,
        blank=True,
        help_text=_("A code such as en or es. If blank, it is found from the resources."),
    )
    words_only = models.BooleanField(default=False, editable=False)
    """Its topics date from before outlines and meaning were used, and keep to words alone until
    staff choose to organise it again."""
    copies_expire = models.DateTimeField(null=True, editable=False)
    """If it follows an LMS, when learners get links in place of copies, unless a sync succeeds."""
    created = models.DateTimeField(_("created"), auto_now_add=True)

    objects = CourseQuerySet.as_manager()

    class Meta:
        ordering = ["title", "pk"]
        verbose_name = _("course")
        verbose_name_plural = _("courses")

    def __str__(self) -> str:
        return self.title or self.slug

    def get_absolute_url(self) -> str:
        return reverse("phrasemine:course", args=[self.slug])

    @property
    def copies_have_expired(self) -> bool:
        return self.copies_expire is not None and self.copies_expire <= timezone.now()

    @atomic_retried
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        Course.objects.filter(pk=self.pk).lock_for_deletion()
        return super().delete(*args, **kwargs)


class Role(models.TextChoices):
    LEARNER = "learner", _("Learner")
    INSTRUCTOR = "instructor", _("Instructor")
    OBSERVER = "observer", _("Observer")
    """Sees what learners see, but is not recorded, grouped or put in a team."""


class MembershipQuerySet(models.QuerySet["Membership"]):
    @transaction.atomic
    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        created = super().bulk_create(objs, *args, **kwargs)
        roles_given.send(Membership, memberships=created)
        return created

    @transaction.atomic
    def update(self, **values: Any) -> int:
        ids, count = list(self.values_list("pk", flat=True)), super().update(**values)
        changed = filter_in(Membership.objects.all(), pk__in=ids)
        roles_given.send(Membership, memberships=changed)
        return count


class Membership(models.Model):
    """A person's role in a course."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="phrasemine_memberships"
    )
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.LEARNER)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "user"], name="phrasemine_one_membership")
        ]
        verbose_name = _("membership")
        verbose_name_plural = _("memberships")

    def __str__(self) -> str:
        return f"{self.user} ({self.get_role_display()})"

    @transaction.atomic
    def save(self, **kwargs: Any) -> None:
        super().save(**kwargs)
        roles_given.send(Membership, memberships=[self])
