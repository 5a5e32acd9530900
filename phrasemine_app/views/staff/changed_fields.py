"""Save only what its user changed in a form, so that one left open undoes no one else's work."""

from hashlib import sha256
from typing import Any

from django import forms

from phrasemine_app.formats import sections


class ChangedFieldsForm(forms.Form):
    """A form that carries a digest of each value that it first showed."""

    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def remember_shown(self) -> None:
        """Record the initial values. Call it once they are set."""
        self.initial["shown"] = " ".join(
            _digest(name, self.initial[name]) for name in self.fields if name in self.initial
        )

    def changed_values(self) -> dict[str, Any]:
        """Return the cleaned values that differ from those first shown, less an empty file."""
        values = dict(self.cleaned_data)
        shown = values.pop("shown").split()
        return {
            name: value
            for name, value in values.items()
            if value is not None and (name == "file" or _digest(name, value) not in shown)
        }


def _digest(name: str, value: object) -> str:
    """Hash a value, ignoring the line ends and outer spaces that a round trip changes."""
    if isinstance(value, list):  # a section, whose names may themselves hold the separator
        value = sections.parse(sections.SEPARATOR.join(value))
    lines = str(value).strip().splitlines()
    return sha256(ascii([name, lines]).encode()).hexdigest()[:12]
