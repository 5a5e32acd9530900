"""The Django admin. What is mined is read-only here, since corrections are made on the pages."""

from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.db.models import QuerySet, URLField
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from phrasemine_app.lti import admin as lti_admin  # noqa: F401 (it registers its models)
from phrasemine_app.models import (
    Alias,
    Concept,
    Course,
    Keyphrase,
    Membership,
    Resource,
    Term,
    Token,
    Topic,
)
from phrasemine_app.services import ingest, work
from phrasemine_app.services.learners import names

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    TabularInline = admin.TabularInline[Any, Any]
else:
    ModelAdmin, TabularInline = admin.ModelAdmin, admin.TabularInline


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OwnsDerivedRows(ModelAdmin):
    """Derived rows go with their owner, though no one may delete them directly."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        owners = list(objs)
        counts = {self.opts.verbose_name_plural: len(owners)}
        needed = set()
        if self.model is Course:
            for model in (Resource, Membership):
                count = model.objects.filter(course__in=owners).count()
                counts[model._meta.verbose_name_plural] = count
                permission = f"{model._meta.app_label}.delete_{model._meta.model_name}"
                if count and not request.user.has_perm(permission):
                    needed.add(model._meta.verbose_name)
        return [str(owner) for owner in owners], counts, needed, []


@admin.register(Course)
class CourseAdmin(OwnsDerivedRows):
    list_display = ["title", "slug", "language", "created"]
    search_fields = ["title", "slug"]
    prepopulated_fields = {"slug": ["title"]}
    actions = ["rebuild"]

    @admin.action(description=_("Rebuild the topics of selected courses"), permissions=["change"])
    def rebuild(self, request: HttpRequest, courses: QuerySet[Course]) -> None:
        for course in courses:
            work.rebuild(course)
        self.message_user(request, _("The rebuild is queued."))


@admin.register(Membership)
class MembershipAdmin(ModelAdmin):
    list_display = ["user", "course", "role"]
    list_filter = ["role", "course"]
    raw_id_fields = ["user"]
    autocomplete_fields = ["course"]


def _stands_alone(resource: Resource | None) -> bool:
    """A part follows its upload, and a mirror its host's row."""
    return not (resource and (resource.part_of_id or resource.origin))


@admin.register(Resource)
class ResourceAdmin(OwnsDerivedRows):
    list_display = ["__str__", "course", "kind", "published", "restricted", "state", "topic"]
    list_filter = ["state", "published", "restricted", "kind", "course"]
    list_select_related = ["course", "placement__topic"]
    search_fields = ["title", "key"]
    autocomplete_fields = ["course"]
    actions = ["publish", "unpublish", "retry"]
    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Resource]:
        """An action on a whole course would else load all its texts."""
        return super().get_queryset(request).defer("body")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _stands_alone(obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _stands_alone(obj) and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Nothing is deleted if a mirror is among them, or a part without its upload."""
        chosen = {resource.pk for resource in objs}
        bound = [str(r) for r in objs if not (_stands_alone(r) or r.part_of_id in chosen)]
        return *super().get_deleted_objects(objs, request)[:3], bound

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["course", "kind", "state", "error", "topic"] if obj else []

    @admin.display(description=_("topic"))
    def topic(self, resource: Resource) -> Topic | None:
        placement = getattr(resource, "placement", None)
        return placement.topic if placement and resource.published else None

    @admin.action(description=_("Publish selected resources"), permissions=["change"])
    def publish(self, request: HttpRequest, resources: QuerySet[Resource]) -> None:
        count = ingest.publish(resources.filter(part_of=None))
        self.message_user(request, _("Published: %d.") % count)

    @admin.action(description=_("Unpublish selected resources"), permissions=["change"])
    def unpublish(self, request: HttpRequest, resources: QuerySet[Resource]) -> None:
        count = ingest.unpublish(resources.filter(part_of=None))
        self.message_user(request, _("Unpublished: %d.") % count)

    @admin.action(description=_("Retry selected failed resources"), permissions=["change"])
    def retry(self, request: HttpRequest, resources: QuerySet[Resource]) -> None:
        self.message_user(request, _("Queued again: %d.") % ingest.retry(resources))


@admin.register(Alias)
class AliasAdmin(ModelAdmin):
    list_display = ["name", "resource", "course"]
    list_filter = ["course"]
    search_fields = ["name"]
    fields = ["resource", "name"]
    autocomplete_fields = ["resource"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Alias, form: Any, change: bool) -> None:
        [obj.pk] = names.add_aliases(obj.resource, [obj.name])


class KeyphraseInline(ReadOnly, TabularInline):
    model = Keyphrase
    fields = ["rank", "text"]


@admin.register(Topic)
class TopicAdmin(ReadOnly, ModelAdmin):
    list_display = ["__str__", "course", "parent", "size", "hidden", "retired"]
    list_filter = ["retired", "hidden", "course"]
    list_select_related = ["course", "parent"]
    search_fields = ["label", "name", "address"]
    fields = ["course", "address", "parent", "label", "name", "summary", "size", "successor"]
    inlines = [KeyphraseInline]


@admin.register(Keyphrase)
class KeyphraseAdmin(ReadOnly, ModelAdmin):
    list_display = ["text", "topic", "rank"]
    fields = ["text", "topic", "rank"]
    list_filter = ["topic__course"]
    search_fields = ["text"]
    ordering = ["pk"]  # a topic's are stored together and by rank, so this needs no sort


class TermInline(ReadOnly, TabularInline):
    model = Term
    fields = ["text"]


@admin.register(Concept)
class ConceptAdmin(ReadOnly, ModelAdmin):
    list_display = ["__str__", "course", "parent"]
    list_filter = ["course"]
    list_select_related = ["course", "parent"]
    search_fields = ["label"]
    fields = ["course", "parent", "label"]
    inlines = [TermInline]


@admin.register(Token)
class TokenAdmin(ModelAdmin):
    """For revoking. A token is made by its owner, or with `phrasemine_token`."""

    list_display = ["name", "user", "created", "used"]
    readonly_fields = ["user", "created", "used"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
