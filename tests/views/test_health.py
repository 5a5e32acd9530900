from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from phrasemine_app.services.jobs import heartbeat


def test_a_site_that_no_worker_has_served_says_so(client, db):
    response = client.get(reverse("phrasemine:health"))
    assert response.status_code == 200
    assert response.json() == {
        "working": False,
        "queue_depth": 0,
        "oldest_pending_seconds": None,
        "last_heartbeat": None,
    }


def test_anyone_may_see_the_backlog_but_not_whose_it_is(client, course, add_lesson):
    add_lesson("cells", 0)
    course.pending.update(created=timezone.now() - timedelta(hours=1))
    add_lesson("cells", 1)
    heartbeat.beat()
    response = client.get(reverse("phrasemine:health"))
    pulse = response.json()
    assert (pulse["working"], pulse["queue_depth"]) == (True, 2)
    assert pulse["oldest_pending_seconds"] // 60 == 60
    assert pulse["last_heartbeat"]
    assert "science" not in response.text.lower()
    assert "no-store" in response["Cache-Control"]
