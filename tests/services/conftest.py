from importlib.resources import files

import pytest
from django.core.files.base import ContentFile

from phrasemine_app.services.importing import import_paths
from tests.conftest import SUBJECTS, lesson_text
from tests.replaying import build_once


@pytest.fixture
def sample_course(course, mine):
    """The demo's sixty lessons, mined."""

    def build():
        import_paths(course, [files("elearning_site") / "sample_course"], publish=True)
        mine(course)

    build_once("sample", build)
    return course


@pytest.fixture
def book():
    """A file long enough to be read as parts. `extra` opens its first chapter."""

    def make(extra=""):
        chapters = [
            f"# {subject.title()} {number}\n\n{extra if (subject, number) == ('cells', 0) else ''}"
            + "\n\n".join(lesson_text(subject, f"{number}.{at}") for at in range(20))
            for subject in SUBJECTS
            for number in range(4)
        ]
        return ContentFile("\n\n".join(chapters).encode(), "book.md")

    return make
