"""The admin's form for a platform. It takes a service token, and never gives it back."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from phrasemine_app.models import Platform
from phrasemine_app.sync import tokens

REGISTRATION = (
    *("name", "issuer", "client_id", "login_url", "token_url", "keys_url", "token_audience"),
    *("sites", "any_deployment", "active"),
)


class PlatformForm(forms.ModelForm):  # type: ignore[type-arg]
    token = forms.CharField(
        label=_("Service token"),
        required=False,
        max_length=4096,
        widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}),
        validators=[RegexValidator(r"^[!-~]+\Z", _("A token has no spaces or accented letters."))],
        help_text=_("It is stored encrypted, and is never shown again."),
    )
    remove_token = forms.BooleanField(label=_("Remove the stored token"), required=False)

    class Meta:
        model = Platform
        fields = (*REGISTRATION, "product", "service_url")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.sealed_token and "token" in self.fields:
            self.fields["token"].help_text = _("A token is stored. Leave this blank to keep it.")

    @sensitive_variables()
    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if given.get("token"):
            for name in ("product", "service_url"):
                if given.get(name) == "":
                    self.add_error(name, _("A token needs this."))
            self.instance.sealed_token = tokens.seal(given["token"], given.get("service_url", ""))
        elif given.get("remove_token"):
            self.instance.sealed_token = ""
        elif self.instance.sealed_token and {"product", "service_url"} & {*self.changed_data}:
            self.add_error("token", _("Enter the token again, since it would go somewhere else."))
