"""Time the API's lists in a small course and in a large one, and print the ratio.

    uv run python -m benchmarks.api SMALL LARGE

The two are slugs of courses that have been imported and mined. Nothing is left in the database.
"""

import argparse

from benchmarks.pages import milliseconds, spread  # it sets Django up, so it comes first

# isort: split
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client, override_settings

from phrasemine_app.models import Course, Membership
from phrasemine_app.services import api_tokens
from phrasemine_app.services.access import Viewer

PAGE = "page_size=10"
"""Short enough for a small course to fill."""


def addresses(course):
    root, viewer = f"/api/v1/courses/{course.slug}", Viewer(course)
    ids = {
        "resources": spread(viewer.placements().order_by("pk").values_list("pk", flat=True)),
        "topics": spread(viewer.topics().values_list("address", flat=True)),
        "concepts": spread(viewer.concepts().values_list("number", flat=True)),
    }
    found = {kind: [f"{root}/{kind}/?{PAGE}"] for kind in ids}
    for kind, rest in (
        ("resources", ""),
        ("resources", "related/"),
        ("topics", "resources/"),
        ("concepts", "resources/"),
    ):
        found[f"{kind}/id/{rest}"] = [f"{root}/{kind}/{id}/{rest}?{PAGE}" for id in ids[kind]]
    return found


@transaction.atomic
@override_settings(PHRASEMINE={"API_RATE": None})
def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("slugs", nargs=2, metavar="SLUG")
    courses = [Course.objects.get(slug=slug) for slug in parser.parse_args().slugs]
    user = User.objects.create(username="timed learner")
    Membership.objects.bulk_create(Membership(course=course, user=user) for course in courses)
    headers = {"Authorization": f"Bearer {api_tokens.issue(user, 'Timing')}"}
    client = Client(SERVER_NAME="localhost", headers=headers)
    small, large = map(addresses, courses)
    print(f"{'endpoint':<28}{'small ms':>9}{'large ms':>9}{'ratio':>7}")
    for name in small:
        few, many = milliseconds(client, small[name]), milliseconds(client, large[name])
        print(f"{name:<28}{few:>9.1f}{many:>9.1f}{many / few:>7.2f}")
    transaction.set_rollback(True)


if __name__ == "__main__":
    main()
