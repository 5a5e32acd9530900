"""Time every feature through each interface, as a course and then the site grows.

    uv run python -m benchmarks.features CORPUS [--only REGEX] [--site FOLDER]

Each is timed in a course of the usual size, in one with ten times the resources and the learners,
and in the first again once the site has many like it. Learners come from a mock LMS. A class that
is too small to have groups leaves out a group's own addresses, and the last line says so.
"""

import argparse
import logging
import os
import re
import sys
import threading
from collections import Counter
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from benchmarks import corpus
from benchmarks.learners.browsing import Plan, simulate
from benchmarks.speed import new_site, write
from benchmarks.stopwatch import timed

CLICKS = 20
FEWEST_RESOURCES = 4
"""That a simulated learner can have an interest in."""
WORTH_REPEATING = 1.0
"""Seconds. Work that takes longer is timed once."""


class Files(NamedTuple):
    catalogue: Path
    activity: Path


def media_files():
    """A page with a picture, a recording with captions and a PDF, for the addresses of those."""
    from PIL import Image

    from testkit.samples import drawn, pdf, prose

    Image.effect_noise((800, 600), 50).save(picture := BytesIO(), "PNG")
    return {
        "figure.md": f"{prose(200)} ![Noise](noise.png)",
        "noise.png": picture.getvalue(),
        "talk.mp4": bytes(2**20),
        "talk.vtt": f"WEBVTT\n\n00:01.000 --> 00:09.000\n{prose(20)}",
        "handout.pdf": pdf([drawn(prose(8), 700)]),
    }


def fill(slug, documents, learners, files, lms):
    """A mined course whose class came by LTI, with a row of each kind that an address can name."""
    from django.core.files.base import ContentFile

    from benchmarks.scenarios import command, largest_topics, serve_roster, timed_learner
    from phrasemine_app.models import Course, Deployment
    from phrasemine_app.services import uploads, work
    from phrasemine_app.services.access import Viewer, viewer_for
    from phrasemine_app.services.learners import own_profile, teams
    from phrasemine_app.services.resources import ingest
    from phrasemine_app.services.topics import curate
    from testkit.samples import zipped

    write(documents, files.catalogue.parent).catalogue.rename(files.catalogue)
    command("import", "--course", slug, "--publish", "--wait", files.catalogue)
    course = Course.objects.get(slug=slug)
    uploads.receive(course, ContentFile(zipped(media_files()), "media.zip"), publish=True)
    for name in ("syllabus.txt", "damaged.zip"):  # only a failed upload keeps its original
        uploads.receive(course, ContentFile(b"The term has twelve weeks.", name))
    work.mine(course)
    syllabus = course.resources.get(key="syllabus.txt")  # its first file becomes a revision
    ingest.upsert(course, syllabus.key, file=ContentFile(b"It has ten weeks.", "syllabus.txt"))
    topics = largest_topics(course)
    if len(topics) < 2 or not course.terms.exclude(headword="").exists():
        course.delete()
        sys.exit("The scenarios need a course with two topics and a term. Give a larger --size.")
    curate.rename(topics[0], "Week 1")
    Deployment.objects.get().links.create(
        context=slug, course=course, roster_url=f"{lms.url}/roster"
    )
    serve_roster(lms, slug, learners)
    command("lti", "sync", "--course", slug)
    read = corpus.Corpus(slug, documents)
    width = "chapter" if max(Counter(read.classes).values()) >= FEWEST_RESOURCES else "book"
    readers = simulate(read, Plan(learners, 20, width), 1, CLICKS)
    lines = (
        f"{slug}{number},{document},{1_700_000_000 + 86_400 * (number % 60 + at)}\n"
        for number, reader in enumerate(readers)
        for at, document in enumerate(reader.clicks)
    )
    files.activity.write_text("learner,resource,time\n" + "".join(lines))
    command("activity", "--course", slug, "--wait", files.activity)
    own_profile.add_interest(viewer_for(timed_learner(course).user, course), topics[0].label)
    teams.build(Viewer(course, is_staff=True), "Projects", 4, "similar", saved=True)
    work.group(course)


def start_lms():
    from phrasemine_app.models import CourseLink, Platform
    from testkit.lms import Lms

    lms = Lms()
    threading.Thread(target=lms.serve_forever, daemon=True).start()
    urls = {f"{name}_url": f"{lms.url}/{name}" for name in ("login", "token", "keys")}
    platform, _ = Platform.objects.update_or_create(urls | {"issuer": lms.url}, client_id="tool")
    platform.deployments.get_or_create(key="one")
    CourseLink.objects.update(roster_url=f"{lms.url}/roster")
    return lms


def milliseconds(scenario):
    """CPU time, the best of up to three. Whatever it changed is undone."""

    @transaction.atomic
    def once():
        scenario.before()
        spent = timed(scenario.work).cpu
        transaction.set_rollback(True)
        return spent

    times = [once()]
    while len(times) < 3 and sum(times) < WORTH_REPEATING:
        times.append(once())
    return 1000 * min(times)


def prepare(options, folder):
    """The scenarios of the usual course, and of the large one."""
    from django.contrib.auth.models import User

    from benchmarks.scenarios import Scenarios
    from phrasemine_app.models import Course
    from phrasemine_app.services import api_tokens

    lms, found = start_lms(), []
    user, _ = User.objects.get_or_create(username="timed", is_superuser=True, is_staff=True)
    for slug, times in (("usual", 1), ("large", 10)):
        files = Files(folder / f"{slug}.jsonl", folder / f"{slug}.csv")
        if not Course.objects.filter(slug=slug).exists():
            documents = corpus.read(options.path).documents[: times * options.size]
            fill(slug, documents, times * options.learners, files, lms)
        course = Course.objects.get(slug=slug)
        found.append(Scenarios(course, files, lms, api_tokens.issue(user, "Timing")).all())
    return found


@transaction.atomic
def compare(usual, large, options):
    from benchmarks.scenarios import ROUTES, asked
    from phrasemine_app.models import Course, Pending
    from phrasemine_app.services.copying import copy_course

    def time_all(scenarios):
        connection.cursor().execute("ANALYZE")
        return [milliseconds(scenarios[name]) for name in names]

    names = [name for name in usual if name in large and re.search(options.only, name)]
    columns = [time_all(usual), time_all(large)]
    for number in range(options.courses - 2):
        copy_course(Course.objects.get(slug="usual"), f"copy-{number}", f"Copy {number}")
    Pending.objects.all().delete()  # each copy's rebuild, which would only add its concepts
    columns.append(time_all(usual))
    transaction.set_rollback(True)
    print(
        f"{'CPU ms':40}{'usual':>10}{'ten times':>10}{'ratio':>7}{f'among {options.courses}':>12}"
    )
    for name, few, many, among in zip(names, *columns, strict=True):
        print(f"{name:40}{few:10.0f}{many:10.0f}{many / few:7.1f}{among:12.0f}")
    if missed := ROUTES.keys() - asked:
        print("No scenario takes these addresses:", *sorted(missed))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, metavar="CORPUS")
    parser.add_argument("--size", type=int, default=200, help="Resources in the usual course.")
    parser.add_argument("--learners", type=int, default=1000, help="In the usual course.")
    parser.add_argument("--courses", type=int, default=500)
    parser.add_argument("--only", default="", metavar="REGEX", help="Of the names to time.")
    parser.add_argument("--site", type=Path, metavar="FOLDER", help="Keep the site for next time.")
    options = parser.parse_args()
    if options.size < FEWEST_RESOURCES or options.learners < 2:
        parser.error(f"The scenarios need {FEWEST_RESOURCES} resources and two learners, or more.")
    with TemporaryDirectory() as scratch:
        folder = options.site or Path(scratch)
        os.environ |= new_site(str(folder))
        django.setup()
        settings.PHRASEMINE |= {"API_RATE": None}
        logging.disable(logging.WARNING)  # of the addresses that answer no GET
        call_command("migrate", verbosity=0)
        compare(*prepare(options, folder), options)


if __name__ == "__main__":
    main()
