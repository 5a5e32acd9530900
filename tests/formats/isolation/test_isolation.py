import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.isolation import parent
from phrasemine_app.formats.isolation.parent import read_isolated
from phrasemine_app.formats.outages import OutageError
from phrasemine_app.formats.reading import read_file
from testkit.samples import drawn, pdf, texts

FAULTY_CHILD = """
import os, signal, time
from phrasemine_app.formats.isolation import child
faults = {"hang.txt": lambda: time.sleep(60), "crash.txt": lambda: os._exit(139),
          "greedy.txt": lambda: bytearray(10**9), "bug.txt": lambda: 1 / 0,
          "full.txt": lambda: open("/dev/full", "wb", 0).write(b"x"),
          "early.txt": lambda: (signal.signal(15, signal.SIG_DFL), os.kill(os.getpid(), 15))}
read = child.read_file
child.read_file = lambda name, *rest: faults[name]() if name in faults else read(name, *rest)
child.serve()
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and memory limits")


@pytest.fixture
def faulty_readers(monkeypatch):
    parent._end_idle()
    monkeypatch.setattr(parent, "_COMMAND", [sys.executable, "-c", FAULTY_CHILD])
    yield
    parent._end_idle()


def test_the_child_gives_the_same_document_and_the_same_errors():
    data = pdf([drawn("Roots take up water.", 700)])
    assert read_isolated("a.pdf", data) == read_file("a.pdf", data)
    with pytest.raises(ReadError, match="PDF is damaged"):
        read_isolated("a.pdf", b"not a PDF")


@pytest.mark.parametrize(
    ("name", "limits", "cause"),
    [
        ("hang.txt", Limits(seconds=0.3), "longer than the limit of 0.3 seconds"),
        ("crash.txt", Limits(), "reader stopped"),
        ("bug.txt", Limits(), "could not be read"),
        pytest.param("greedy.txt", Limits(memory=2**29), "512 MB of memory", marks=linux_only),
    ],
)
@pytest.mark.usefixtures("faulty_readers")
def test_a_faulty_reader_fails_alone(name, limits, cause):
    with pytest.raises(ReadError, match=cause):
        read_isolated(name, b"text", limits)
    assert texts(read_isolated("next.txt", b"Still read.")) == ["Still read."]


@linux_only
@pytest.mark.usefixtures("faulty_readers")
def test_a_deploy_or_a_full_disk_is_not_blamed_on_the_file():
    read_isolated("a.txt", b"Before.")
    [process] = parent._idle
    process.terminate()
    read_isolated("a.txt", b"After.")
    assert parent._idle == [process]
    with pytest.raises(OutageError, match="disk is full"):
        read_isolated("full.txt", b"text")
    with pytest.raises(OutageError, match="told to stop"):  # before it could ignore the signal
        read_isolated("early.txt", b"text")


@linux_only
def test_the_child_is_python_under_a_server_that_embeds_it(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    code = "import sys; print(sys.version)"
    assert subprocess.check_output([parent._python(), "-c", code], text=True).strip() == sys.version


def test_threads_each_get_their_own_answer():
    words = [f"Text number {number}." for number in range(40)]
    with ThreadPoolExecutor(3) as pool:
        documents = pool.map(lambda text: read_isolated("a.txt", text.encode()), words)
    assert [document.blocks[0].text for document in documents] == words


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_it_works_in_a_daemonic_worker_forked_from_a_process_that_has_a_child():
    read_isolated("a.txt", b"Before.")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert texts(pool.apply(read_isolated, ("a.txt", b"Inside."))) == ["Inside."]
    assert texts(read_isolated("a.txt", b"After.")) == ["After."]
