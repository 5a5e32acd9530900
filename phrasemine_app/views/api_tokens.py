"""The page on which a person makes and revokes their own API tokens."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext_lazy as _

from phrasemine_app.services.api_tokens import issue, owned_by
from phrasemine_app.views.page import chosen_ids, posted, render_page, signed_in


class TokenForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=100, help_text=_("The program that will use it.")
    )


@signed_in
def tokens(request: HttpRequest) -> HttpResponse:
    if revoked := chosen_ids(request, "revoke"):
        owned_by(request.user).filter(pk__in=revoked).delete()
        return HttpResponseRedirect(request.path)
    form, secret = TokenForm(*posted(request)), ""
    if form.is_valid():
        # Shown without a redirect, which would have to keep the secret in a cookie or a session.
        secret, form = issue(request.user, form.cleaned_data["name"]), TokenForm()
    response = render_page(
        request, None, "tokens.html", form=form, secret=secret, tokens=owned_by(request.user)
    )
    add_never_cache_headers(response)
    return response
