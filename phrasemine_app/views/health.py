"""The health check that a monitor polls."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from phrasemine_app.services.jobs import heartbeat


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Report on the workers and the queue. It is open to anyone, so it holds totals only.

    With no worker it still answers 200, since pages are served and a load balancer may be asking.
    """
    pulse = heartbeat.pulse()._asdict()
    return JsonResponse({key: value for key, value in pulse.items() if value != ""})
