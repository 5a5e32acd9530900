"""The HTML that learners are given of a typed text or a file."""

from phrasemine_app.formats.markup.documents import without_notes
from phrasemine_app.formats.reading import read_file, show_text


def display_html(body, format):
    return without_notes(show_text(body, format, "-").html)


def file_html(name, data):
    return without_notes(read_file(name, data).html)
