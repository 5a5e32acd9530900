"""Time each page in a small course and in a large one, and print the ratio.

    uv run python -m benchmarks.pages SMALL LARGE

The two are slugs of courses that have been imported and mined. Nothing is left in the database.
Each page is made anew each time, as for the first learner after a change.
"""

import argparse
import logging
import os
import statistics
import time
from collections import Counter

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elearning_site.settings")
django.setup()

from django.conf import settings  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.db import transaction  # noqa: E402
from django.test import Client, override_settings  # noqa: E402
from django.urls import reverse  # noqa: E402

from phrasemine_app.engine.search.query import words_in  # noqa: E402
from phrasemine_app.models import Course, Membership, Role  # noqa: E402
from phrasemine_app.services.access import Viewer  # noqa: E402
from phrasemine_app.urls import in_course  # noqa: E402
from phrasemine_app.views.resources import LISTS, STAFF_LISTS  # noqa: E402

SAMPLE = 10
ROUNDS = 3


def spread(values):
    """Pick a few of the values, at even steps."""
    values = list(values)
    return values[:: max(1, len(values) // SAMPLE)][:SAMPLE]


def queries(course):
    """What to search both courses for. They come from the small one, so that both have results."""
    keyphrases = course.placements.order_by("pk").values_list("keyphrases", flat=True)
    phrases = spread(phrase for own in keyphrases for phrase in own if " " in phrase)
    titles = spread(course.resources.order_by("pk").values_list("title", flat=True))
    summaries = course.placements.values_list("summary", flat=True)
    commonest = Counter(word for text in summaries for word in words_in(text)).most_common(3)
    return {
        ("search", "keyphrase"): phrases,
        ("search", "quoted"): [f'"{phrase}"' for phrase in phrases],
        ("search", "title"): titles,
        ("search", "sentence"): spread(filter(None, summaries.order_by("pk"))),
        ("search", "commonest words"): [word for word, _ in commonest],
        ("suggestions", "three letters"): [phrase[:3] for phrase in phrases],
    }


def addresses(course, asked):
    """For each page of the app, some of its addresses in this course."""

    def at(name, values=(None,), **query):
        args = ([course.slug] if value is None else [course.slug, value] for value in values)
        return [reverse(f"phrasemine:{name}", args=each, query=query) for each in args]

    live = Viewer(course).topics()
    broad = spread(live.filter(parent=None).values_list("address", flat=True))
    samples = {
        "resources": spread(course.placements.order_by("pk").values_list("pk", flat=True)),
        "topics": spread(live.values_list("address", flat=True)),
        "glossary": spread(course.definitions.order_by("pk").values_list("headword", flat=True)),
        "concepts": spread(course.concepts.order_by("number").values_list("number", flat=True)),
    }
    pages = {}
    for route in in_course:
        if not route.pattern.converters:
            pages[route.name] = at(route.name)
        elif len(route.pattern.converters) == 1 and (
            values := samples.get(str(route.pattern).partition("/")[0])
        ):
            pages[f"{route.name} of one" if route.name in pages else route.name] = at(
                route.name, values
            )
    pages["course, zoomed"] = [url for top in broad for url in at("course", zoom=top)]
    pages["topic, top-level"] = at("topic", broad)
    for show in filter(None, LISTS | STAFF_LISTS):
        pages[f"resources, {show}"] = at("resources", show=show)
    for (name, kind), texts in asked.items():
        pages[f"{name}, {kind}"] = [url for text in texts for url in at(name, q=text)]
    return dict(sorted(pages.items()))


def milliseconds(client, urls):
    """CPU time, which on SQLite includes the database's: the median of each address's best."""

    def once(url):
        start = time.process_time()
        assert client.get(url).status_code == 200, url
        return 1000 * (time.process_time() - start)

    rounds = max(ROUNDS, SAMPLE // len(urls))
    return statistics.median(min(once(url) for _ in range(rounds)) for url in urls)


@transaction.atomic
@override_settings(PHRASEMINE={**settings.PHRASEMINE, "PAGE_CACHE_BYTES": 0})
def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("slugs", nargs=2, metavar="SLUG")
    courses = [Course.objects.get(slug=slug) for slug in parser.parse_args().slugs]
    small, large = (addresses(course, queries(courses[0])) for course in courses)
    logging.disable(logging.WARNING)  # of the addresses that are not for this viewer, or not pages
    print(f"{'page':<28}{'viewer':<12}{'small ms':>9}{'large ms':>9}{'ratio':>7}")
    for role in Role:
        user, client = (
            User.objects.create(username=f"timed {role}"),
            Client(SERVER_NAME="localhost"),
        )
        Membership.objects.bulk_create(Membership(course=c, user=user, role=role) for c in courses)
        client.force_login(user)
        for page in small:
            if small[page] and large.get(page) and client.get(small[page][0]).status_code == 200:
                few, many = milliseconds(client, small[page]), milliseconds(client, large[page])
                print(f"{page:<28}{role:<12}{few:>9.1f}{many:>9.1f}{many / few:>7.2f}")
    transaction.set_rollback(True)


if __name__ == "__main__":
    main()
