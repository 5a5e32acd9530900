"""The Django admin. What is mined is read-only here, since corrections are made on the pages."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db.models import F, QuerySet, URLField
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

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
from phrasemine_app.models.bulk import atomic_retried, chunks
from phrasemine_app.models.watching import resources_deleting
from phrasemine_app.services import work
from phrasemine_app.services.learners import names
from phrasemine_app.services.resources import ingest
from phrasemine_app.views.lti import admin as lti_admin  # noqa: F401 (it registers its models)
from phrasemine_app.views.staff.changed_fields import ChangedFieldsForm
from phrasemine_app.views.staff.section_field import SectionField

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    TabularInline = admin.TabularInline[Any, Any]
    ModelForm = forms.ModelForm[Resource]
else:
    ModelAdmin, TabularInline, ModelForm = admin.ModelAdmin, admin.TabularInline, forms.ModelForm


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OwnsDerivedRows(ModelAdmin):
    """Derived rows go with their owner, though no one may delete them directly."""

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        view = super().delete_view  # whose own transaction would keep a deadlock from a retry
        return (atomic_retried(view) if request.method == "POST" else view)(
            request, *args, **kwargs
        )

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


class ResourceAdminForm(ChangedFieldsForm, ModelForm):
    """Checks a resource by the rules of the course's own pages."""

    section = SectionField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.remember_shown()

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"] or self.instance.key
        others = Resource.objects.exclude(pk=self.instance.pk)
        # On the Add page the course is a field, and Django checks the constraint itself.
        if self.instance.pk and others.filter(course=self.instance.course_id, key=key).exists():
            raise ValidationError(_("Another resource of this course has this key."))
        return key

    def clean_file(self) -> Any:
        if isinstance(file := self.cleaned_data["file"], UploadedFile):
            ingest.check_new_file(file)
        return file

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        given = self.cleaned_data
        if given["file"] and given["body"].strip() and "body" in self.changed_data:
            raise ValidationError(_("Give a file or a text, not both."))
        ingest.check_content(given["body"], given["file"], given["url"])
        if self.instance.pk and isinstance(given["file"], UploadedFile):
            ingest.check_replacement(self.instance, given["file"])

    def changed_values(self) -> dict[str, Any]:
        values = super().changed_values()
        file = values.pop("file", None)
        if isinstance(file, UploadedFile) or file is False:  # False is the "clear" box
            values["file"] = file or ""
        return values


@admin.register(Resource)
class ResourceAdmin(OwnsDerivedRows):
    form = ResourceAdminForm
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

    def save_model(self, request: HttpRequest, obj: Resource, form: Any, change: bool) -> None:
        values = form.changed_values()
        if change:
            ingest.edit_resource(Resource.objects.get(pk=obj.pk), **values)
        else:
            obj.pk = ingest.add_from_form(values.pop("course"), **values).pk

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


@receiver(resources_deleting)
def forget_titles(ids: list[int], **_kwargs: Any) -> None:
    """Take deleted resources' titles out of the admin's history."""
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(Resource))
    for some in chunks(map(str, ids)):
        entries.filter(object_id__in=some).update(object_repr=F("object_id"))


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
