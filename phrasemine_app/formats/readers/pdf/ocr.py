"""Scanned pages, read by Tesseract where it is installed."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from contextlib import closing
from statistics import median
from typing import NamedTuple

import pypdfium2

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.readers.pdf.lines import Line

_SCALE = 300 / 72
_LONGEST_SIDE = 4200
"""In pixels: a scanner may give a page one point for each of its dots."""
_STAMP = 300
"""A scan may carry this many characters of real text, such as a library's copyright notice."""
_MOST_LANGUAGES = 4
_MISREAD_BULLET = re.compile(r"^[¢«°©e] (?=[A-Z])")


class ScannedWord(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    height: float


def is_scan(page: pypdfium2.PdfPage, lines: list[Line]) -> bool:
    width, height = page.get_size()
    if sum(len(line.text) for line in lines) > _STAMP:
        return False
    if width > height and any(line.size > height / 40 for line in lines):
        return False  # a slide with a picture behind it
    images = page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    if not lines:
        return next(images, None) is not None
    boxes = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > 0.7 * width * height)


def read_scans(pdf: pypdfium2.PdfDocument, scans: list[int]) -> dict[int, list[Line]]:
    """Return the lines of those of these pages that are read, by their indexes."""
    # A cover or a few plates, in a book that has its text, are not worth seconds each.
    if len(scans) * 10 <= len(pdf) or not _command():
        return {}
    read = {}
    for index in scans:
        with closing(pdf[index]) as page:
            read[index] = _lines(scanned_rows(page))
    return read


def scanned_rows(page: pypdfium2.PdfPage) -> list[list[ScannedWord]]:
    """Return a page's words, placed in points from its top left corner. Without Tesseract, none."""
    if not (command := _command()):
        return []
    scale = min(_SCALE, _LONGEST_SIDE / max(*page.get_size(), 1))
    bitmap = page.render(scale=scale, grayscale=True, draw_annots=False)
    image = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer)
    rows: defaultdict[tuple[str, ...], list[ScannedWord]] = defaultdict(list)
    for cells in (row.split("\t") for row in _run(command, image).splitlines()[1:]):
        if len(cells) == 12 and cells[11].strip():
            left, top, width, height = (int(cell) / scale for cell in cells[6:10])
            rows[tuple(cells[2:5])].append(ScannedWord(cells[11], left, left + width, top, height))
    return list(rows.values())


def _command() -> list[str]:
    if (program := shutil.which("tesseract")) is None:
        return []
    installed = _run([program, "--list-langs"]).splitlines()[1:]
    languages = sorted(set(installed) - {"osd"}, key=lambda name: (name != "eng", name))
    # Each language slows it down, and a machine that has them all tells nothing by that.
    chosen = "+".join(languages if len(languages) <= _MOST_LANGUAGES else languages[:1])
    return [program, "stdin", "stdout", "-l", chosen, "--dpi", "300", "tsv"]


def _run(command: list[str], image: bytes = b"") -> str:
    # Its threads fight the other workers for the cores, and take longer than one does.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(command, input=image, capture_output=True, env=environment, check=False)
    if done.returncode:
        raise ReadError("Tesseract could not read the scan. Upload a PDF with selectable text.")
    return done.stdout.decode(errors="replace")


def _lines(rows: list[list[ScannedWord]]) -> list[Line]:
    usual = median(word.height for words in rows for word in words) if rows else 1
    lines = []
    for words in rows:
        text = _MISREAD_BULLET.sub("• ", " ".join(word.text for word in words))
        # A word's height depends on its letters, so only a much taller line counts as larger type.
        larger = median(word.height for word in words) > 1.5 * usual and not text[0].islower()
        size = round(usual * (2.2 if larger else 1.4))
        baseline = -median(word.top + word.height for word in words)
        lines.append(Line(text, words[0].left, words[-1].right, baseline, size, is_scanned=True))
    return lines
