import io

import pytest
from django.core.management import call_command

from testkit.sentence_model import write_model


@pytest.fixture
def run(db):
    """Run `phrasemine_model`, and return what it prints."""

    def run(*arguments):
        call_command("phrasemine_model", *arguments, stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


@pytest.fixture
def install(run, tmp_path_factory):
    """Install a tiny model."""
    return lambda *flags, **how: run(write_model(tmp_path_factory.mktemp("model"), **how), *flags)
