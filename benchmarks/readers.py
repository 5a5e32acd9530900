"""Times each reader on a small file and on one ten times larger.

    uv run python -m benchmarks.readers [BOOK.pdf]

A reader that is linear takes about ten times the time and memory for the larger. Given a PDF, this
also compares its reader with pypdfium2 asking for the text and each character's font.
"""

import ctypes
import json
import sys
import time
import tracemalloc
from functools import partial
from itertools import pairwise
from pathlib import Path

import pypdfium2

from phrasemine_app.formats.isolation.parent import read_isolated
from phrasemine_app.formats.packages import is_package
from phrasemine_app.formats.readers.office import libreoffice
from phrasemine_app.formats.reading import read_file
from testkit import samples

SMALL = 200
"""Sections, of a heading and about a hundred words each."""


def files(count):
    sections = [(f"Topic {n}", samples.prose(100, n)) for n in range(count)]

    def joined(template):
        return "".join(template.format(title, text) for title, text in sections)

    def pdf_table(words):
        cells = ((word, *divmod(at, 5)) for at, word in enumerate(words))
        return "".join(samples.drawn(word, 680 - 20 * y, 72 + 90 * x) for word, y, x in cells)

    def pdf_page(title, text):
        lines = (samples.drawn(text[at : at + 70], 680 - at // 6) for at in range(0, len(text), 70))
        return samples.drawn(title, 720, size=16) + "".join(lines)

    paragraph = samples.word_paragraph
    pages = {f"{title}.html": f"<p>{text}</p>" for title, text in sections}
    resources = "".join(
        f'<resource identifier="{name}" type="webcontent" href="{name}"/>' for name in pages
    )
    cells = [{"cell_type": "markdown", "source": f"## {title}\n{text}"} for title, text in sections]
    activities = {
        f"{title}/{name}": content
        for title, text in sections
        for name, content in [
            ("module.xml", "<module/>"),
            ("page.xml", f"<activity><page><content>{text}</content></page></activity>"),
        ]
    }
    listed = joined("<activity><modulename>page</modulename><directory>{}</directory></activity>")
    backup = (
        f"<m><information><contents><activities>{listed}</activities></contents></information></m>"
    )
    texts = [{"library": "H5P.Text", "params": {"text": text}} for _, text in sections]
    units = joined('<vertical display_name="{}"><html>{}</html></vertical>')
    frame = "<draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"
    lines = joined(r"{{\b {}}}\par {}\par ")
    converted = {
        "a.rtf": rf"{{\rtf1 {lines}}}".encode(),
        # A deck is seldom as long as a book.
        "a.odp": samples.odp(*(("", frame.format(text)) for _, text in sections[::10])),
    }
    return {
        "a.txt": joined("{}\n-----\n{}\n\n").encode(),
        "a.md": joined("## {}\n{}\n\n").encode(),
        "a.qmd": joined("::: note\n## {}\n$x^2$ {}\n:::\n```{{r}}\nf(1)\n```\n").encode(),
        "a.html": joined("<div><h2>{}</h2><p>{}</p></div>").encode(),
        "a.rst": joined("{}\n----------\n\n{}\n\n").encode(),
        "a.tex": joined("\\section{{{}}}\n\\emph{{Note}} $x^2$ {}\n\n").encode(),
        "a.py": joined("name = '{}'\n# {:.400}\n").encode(),
        "a.h5p": samples.h5p("H5P.Column", {"content": texts}),
        "a.srt": joined("1\n00:00:01,000 --> 00:00:02,000\n{}\n{}\n\n").encode(),
        "a.ipynb": json.dumps({"cells": cells}).encode(),
        "a.docx": samples.docx(joined(paragraph("{}", "U1") + paragraph("{}"))),
        "a.odt": samples.odt(joined("<h>{}</h><p>{}</p>")),
        "a.pptx": samples.pptx([samples.shape(a, "title") + samples.shape(b) for a, b in sections]),
        **(converted if libreoffice.program() else {}),
        "a.epub": samples.epub([f"<h1>{title}</h1><p>{text}</p>" for title, text in sections]),
        "a.vtt": "".join(
            f"00:01.000 --> 00:02.000\nAnn Lee: {above}\nAnn Lee: {text}\n\n"
            for (_, above), (_, text) in pairwise(sections)
        ).encode(),
        "grid.pdf": samples.pdf([pdf_table(text.split()) for _, text in sections]),
        "a.pdf": samples.pdf([pdf_page(*section) for section in sections]),
        "a.csv": ("title,text\n" + joined("{},{}\n")).encode(),
        "a.jsonl": joined('{{"title": "{}", "text": "{}"}}\n').encode(),
        "a.xlsx": samples.xlsx([("title", "text"), *sections]),
        "a.zip": samples.zipped(pages),
        "a.imscc": samples.zipped(pages | {"imsmanifest.xml": f"<m>{resources}</m>"}),
        "a.mbz": samples.tarred(activities | {"moodle_backup.xml": backup}),
        "olx.tgz": samples.tarred({"course.xml": f'<course org="X">{units}</course>'}),
    }


def seconds(work, clock=time.process_time):
    times = []
    for _ in range(3):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def peak_bytes(work):
    """Measure the peak size of Python's objects. What a C library allocates is not counted."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def text_with_fonts(data):
    name, flags = ctypes.create_string_buffer(256), ctypes.c_int()
    for page in pypdfium2.PdfDocument(data):
        text = page.get_textpage()
        text.get_text_range()
        for index in range(text.count_chars()):
            pypdfium2.raw.FPDFText_GetFontSize(text.raw, index)
            pypdfium2.raw.FPDFText_GetFontInfo(text.raw, index, name, 256, flags)


def main():
    large = files(SMALL * 10)
    print(f"{'file':9}{'small ms':>10}{'large ms':>10}{'time':>8}{'memory':>8}")
    for name, data in files(SMALL).items():
        read = samples.items if is_package(name) else read_file
        runs = [partial(read, name, data), partial(read, name, large[name])]
        (quick, slow), (lean, heavy) = map(seconds, runs), map(peak_bytes, runs)
        ratios = f"{slow / quick:7.1f}x{heavy / lean:7.1f}x"
        print(f"{name:9}{quick * 1000:10.1f}{slow * 1000:10.1f}{ratios}")
    trip = seconds(partial(read_isolated, "a.txt", b"A few words."), time.perf_counter)
    print(f"A tiny file through the child process: {trip * 1000:.1f} ms")
    for path in map(Path, sys.argv[1:]):
        data = path.read_bytes()
        ours = seconds(partial(read_file, path.name, data))
        theirs = seconds(partial(text_with_fonts, data))
        print(f"{path.name}: {ours:.2f} s, {ours / theirs:.2f} times pypdfium2's {theirs:.2f} s")


if __name__ == "__main__":
    main()
