"""Times a PDF's import and mining against pypdfium2 reading its text with fonts.

    uv run python -m benchmarks.importing BOOK.pdf

The command starts cold each time. The warm worker has already imported and mined another course.
"""

import inspect
import os
import subprocess
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from benchmarks.readers import seconds, text_with_fonts
from benchmarks.speed import new_site

COLD_PDFIUM = """import ctypes, sys, pypdfium2
from pathlib import Path
{source}
text_with_fonts(Path(sys.argv[1]).read_bytes())"""


def main(path):
    django.setup()
    call_command("migrate", verbosity=0)
    slugs = (f"book-{number}" for number in count())

    def arguments():
        return ["phrasemine_import", "--course", next(slugs), "--publish", "--wait", "-v0", path]

    def wall(work):
        return seconds(work, time.perf_counter)

    script = COLD_PDFIUM.format(source=inspect.getsource(text_with_fonts))
    run = partial(subprocess.run, check=True)
    cold = wall(lambda: run([sys.executable, "manage.py", *arguments()]))
    their_script = wall(partial(run, [sys.executable, "-c", script, path]))
    theirs = wall(partial(text_with_fonts, Path(path).read_bytes()))
    call_command(*arguments())
    warm = wall(lambda: call_command(*arguments()))
    print(f"pypdfium2: {theirs:.2f} s, or {their_script:.2f} s as a script of its own")
    print(f"Command: {cold:.2f} s, {cold / theirs:.1f} and {cold / their_script:.1f} times those")
    print(f"Warm worker: {warm:.2f} s, {warm / theirs:.1f} times the first")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ |= new_site(folder)
        main(sys.argv[1])
