"""Texts, and the packages that hold them."""

import io
import zipfile
from xml.sax.saxutils import escape

from django.core.files.base import ContentFile

TIDES = "The moon pulls the sea into two bulges, and the earth turns under them twice a day."
TIDES_2 = TIDES.replace("twice a day", "about twice a day")
TIDES_3 = TIDES.replace("The moon pulls", "The moon and the sun pull")
DUNES = "Wind carries sand up the gentle side of a dune and drops it down the steep side."
ICE = "A glacier forms where more snow falls each winter than can melt in the summer."
RIVERS = "A river drops its silt where it slows, which builds a delta at the coast."
ANSWERS = "Answers to the exam: the first is basalt, the second granite and the third marble."


def upload(name, content):
    return ContentFile(content.encode() if isinstance(content, str) else content, name)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as packed:
        for path, content in files.items():
            packed.writestr(path, content)
    return data.getvalue()


def archive(files):
    return ContentFile(zipped(files), "folder")


def table(*rows, columns="id,title,text"):
    return "\n".join([columns, *(",".join(f'"{cell}"' for cell in row) for row in rows)])


def moodle(pages, course_id=7, kind="course", module="<visible>1</visible>", more=()):
    """A backup whose pages are given by module id. `module` describes the first of them."""
    listed = "".join(
        f"<activity><moduleid>{n}</moduleid><sectionid>1</sectionid><modulename>page</modulename>"
        f"<title>Page {n}</title><directory>activities/page_{n}</directory></activity>"
        for n in pages
    )
    files = {
        "moodle_backup.xml": "<moodle_backup><information>"
        "<original_site_identifier_hash>abc</original_site_identifier_hash>"
        f"<original_course_id>{course_id}</original_course_id>"
        "<original_course_fullname>Earth</original_course_fullname>"
        f"<details><detail><type>{kind}</type></detail></details>"
        f"<contents><activities>{listed}</activities></contents></information></moodle_backup>",
        **dict(more),
    }
    for place, (n, text) in enumerate(pages.items()):
        access = "<visible>1</visible>" if place else module
        files[f"activities/page_{n}/module.xml"] = f"<module>{access}</module>"
        files[f"activities/page_{n}/page.xml"] = (
            f"<activity><page><name>Page {n}</name><content>{escape(text)}</content>"
            "<contentformat>1</contentformat></page></activity>"
        )
    return zipped(files)
