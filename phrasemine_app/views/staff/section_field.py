"""A form field for a resource's section, which is typed on one line."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from phrasemine_app.formats import sections


class SectionField(forms.Field):
    """Shows a list of names as "Unit 2 / Atoms", and cleans that to a list."""

    def __init__(self) -> None:
        help_text = _("Its place in the outline, such as “Unit 2 / Atoms”. It may be blank.")
        super().__init__(label=_("Section"), required=False, help_text=help_text)

    def prepare_value(self, value: Any) -> Any:
        return sections.SEPARATOR.join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str] | None:
        """Return None if the request has no such field, which leaves the section as it is."""
        if value is None:
            return None
        try:
            return list(sections.checked(sections.parse(value)))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
