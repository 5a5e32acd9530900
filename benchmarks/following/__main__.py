"""Time the syncs of a small and a large course, against each stand-in LMS on loopback.

    uv run python -m benchmarks.following

The stand-ins answer at once, so a real LMS adds its own time for each request. Mining is left out.
"""

import os
import threading
import time
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from benchmarks.speed import new_site

SIZES = (100, 1000)
"""Pages. A course also has a fifth as many files."""
FILE_BYTES = 500_000


def fill_moodle(lms, texts):
    """Fill a course, and return what hides one of its pages."""
    for number, text in enumerate(texts):
        if number % 10 == 0:
            lms.add_section(f"Week {number}")
        page = lms.add("page", f"Page {number}", record={"content": text})
        if number % 5 == 0:
            lms.add("resource", f"File {number}", files={"data.bin": os.urandom(FILE_BYTES)})
    return lambda: lms.edit(page, visible=False)


def fill_canvas(lms, texts):
    for number, text in enumerate(texts):
        if number % 10 == 0:
            lms.add_module(f"Week {number}")
        page = lms.add_page(f"Page {number}", text)
        lms.add_item("Page", page["title"], page_url=page["url"])
        if number % 5 == 0:
            lms.add_file(f"{number}.bin", os.urandom(FILE_BYTES))
    return lambda: page.update(published=False)


def started(kind):
    server = kind()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def measure(kind, fill, size):
    from django.test import Client
    from django.utils import timezone

    from phrasemine_app.models import Following
    from phrasemine_app.sync import following
    from testkit.samples import prose
    from testkit.service import Service

    lms = started(kind)
    lms.store, lms.page_size = started(Service), 100
    hide = fill(lms, [f"<p>{number} {prose(500)}</p>" for number in range(size)])
    platform = lms.register()
    lms.launch(Client(SERVER_NAME="localhost"), lms.claims())
    row = Following.objects.filter(link__deployment__platform=platform)
    for name, change in (("first fill", None), ("no change", None), ("one page hidden", hide)):
        if change:
            change()
        row.update(due=timezone.now())
        start, asked = time.perf_counter(), len(lms.asked)
        while following.due().filter(pk__in=row):
            following.sync_if_due(row.get().pk)
        seconds, requests = time.perf_counter() - start, len(lms.asked) - asked
        assert not row.get().error, row.get().error
        print(f"{lms.product:7}{size:6} pages  {name:16}{seconds:6.2f} s{requests:6} requests")


def main():
    with TemporaryDirectory() as folder:
        os.environ |= new_site(folder)
        django.setup()
        call_command("migrate", verbosity=0)
        from testkit.canvas import Canvas
        from testkit.moodle import Moodle

        for kind, fill in ((Moodle, fill_moodle), (Canvas, fill_canvas)):
            for size in SIZES:
                measure(kind, fill, size)


if __name__ == "__main__":
    main()
