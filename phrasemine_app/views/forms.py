"""The forms for courses, people and resources. They check input, and services act on it."""

from operator import itemgetter
from typing import Any

from django import forms
from django.core.validators import URLValidator
from django.utils.html import escape
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from phrasemine_app.engine.text.languages import LANGUAGES
from phrasemine_app.models import Course, Resource, Role
from phrasemine_app.models.fields import TITLE_LENGTH, URL_LENGTH
from phrasemine_app.services.resources import ingest
from phrasemine_app.views.staff.changed_fields import ChangedFieldsForm
from phrasemine_app.views.staff.section_field import SectionField


class CopyForm(forms.Form):
    """The title and short name of a new course."""

    title = forms.CharField(label=_("Title"), max_length=255)
    slug = forms.SlugField(
        label=_("Short name"),
        max_length=100,
        required=False,
        help_text=_("Used in the course's address. If blank, it is made from the title."),
    )

    def clean_slug(self) -> str:
        title = self.cleaned_data.get("title")
        slug: str = self.cleaned_data["slug"] or slugify(title or "")[:100]
        if title and not slug:
            raise forms.ValidationError(_("Give a short name in Latin letters or digits."))
        if Course.objects.filter(slug__iexact=slug).exists():
            message = _("Another course has the short name “%(slug)s”. Choose a different one.")
            raise forms.ValidationError(message, params={"slug": slug})
        return slug


def _language_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=[
            ("", _("Find it from the resources")),
            *sorted(LANGUAGES.items(), key=itemgetter(1)),
        ],
    )


class CourseForm(CopyForm):
    language = _language_field()


class SettingsForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=255)
    language = _language_field()


class DeleteCourseForm(forms.Form):
    """Asks for the course's short name, so that no slip deletes a course."""

    slug = forms.CharField(label=_("Short name"), widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, *args: Any, course: Course) -> None:
        super().__init__(*args)
        self.course = course
        self.fields["slug"].help_text = _("Type “%s” to confirm.") % escape(course.slug)

    def clean_slug(self) -> None:
        if self.cleaned_data["slug"] != self.course.slug:
            raise forms.ValidationError(_("That is not this course's short name."))


class EnrolForm(forms.Form):
    people = forms.CharField(
        label=_("User names or e-mail addresses"),
        widget=forms.Textarea({"rows": 6}),
        help_text=_("One on each line, or separated by commas. Each needs an account here."),
    )
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.LEARNER)


class ResourceForm(ChangedFieldsForm):
    """A form that adds a file, a text or a link or, given a `resource`, edits it."""

    file = forms.FileField(
        label=_("File"),
        required=False,
        help_text=_("A document to read, such as a PDF, or any other file as an attachment."),
    )
    body = forms.CharField(
        label=_("Text"), required=False, strip=False, widget=forms.Textarea({"rows": 7})
    )
    format = forms.ChoiceField(
        label=_("Format of the text"), choices=Resource.Format.choices, initial="markdown"
    )
    url = forms.CharField(
        label=_("Link"),
        required=False,
        max_length=URL_LENGTH,
        validators=[URLValidator(schemes=["http", "https"])],
        widget=forms.URLInput,
        help_text=_("Optional. The page behind it is not read, so describe it in the text."),
    )
    title = forms.CharField(
        label=_("Title"),
        required=False,
        max_length=TITLE_LENGTH,
        help_text=_("If blank, it is taken from the text or the file."),
    )
    section = SectionField()
    published = forms.BooleanField(
        label=_("Published"),
        required=False,
        help_text=_("Learners see only published resources, and only those join topics."),
    )

    def __init__(self, *args: Any, resource: Resource | None = None) -> None:
        super().__init__(*args)
        self.resource = resource
        if resource is None:
            return
        if resource.file:
            del self.fields["body"], self.fields["format"]
            self.fields["file"].label = _("Replace the file")
            self.fields["file"].help_text = escape(resource.filename)
        else:
            del self.fields["file"]
            self.fields["body"].widget.attrs["rows"] = 18
        shown = self.fields.keys() - {"file", "shown"}
        self.initial = {name: getattr(resource, name) for name in shown}
        if resource.state == Resource.State.FAILED and resource.approved:
            self.initial["published"] = True  # as it will be, once it can be read
        self.remember_shown()
        self.order_fields(["title"])

    def clean_file(self) -> Any:
        if file := self.cleaned_data["file"]:
            ingest.check_new_file(file)
        return file

    def clean_body(self) -> str:
        body: str = self.cleaned_data["body"]
        return body.replace("\r\n", "\n")

    def clean(self) -> None:
        given = self.cleaned_data
        has_text = bool(given.get("body", "").strip())
        if given.get("file") and has_text:
            raise forms.ValidationError(_("Give a file or a text, not both."))
        has_file = given.get("file") or (self.resource and self.resource.file)
        if not (self.errors or has_file or has_text or (given["url"] and given["title"])):
            raise forms.ValidationError(_("Choose a file, write a text, or give a link a title."))
