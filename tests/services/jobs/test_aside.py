import os
import subprocess
import sys
import time

import pytest

from phrasemine_app.models import IndexLeaf
from phrasemine_app.services import work
from phrasemine_app.services.jobs import aside as aside_module
from phrasemine_app.services.jobs.aside import WORTH_A_PROCESS, aside

JOBS = """
import os, sys, time
from pathlib import Path

def whose(_: str) -> tuple[int, bool]:
    print("A library's chatter")
    return os.getpid(), "django" in sys.modules

def die_unless(pid: int) -> str:
    return "done" if os.getpid() == pid else os._exit(3)

def linger(note: str) -> None:
    Path(note).write_text(str(os.getpid()))
    time.sleep(60)
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("jobs")
    del sys.modules["jobs"]


def pid_in(note):
    deadline = time.monotonic() + 30
    while not (note.exists() and note.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return int(note.read_text())


def test_only_much_text_goes_to_a_child_which_loads_no_django(jobs):
    with aside(jobs.whose, "", WORTH_A_PROCESS - 1) as result:
        assert result() == (os.getpid(), True)
    with aside(jobs.whose, "x" * 1_000_000, WORTH_A_PROCESS) as result:
        pid, has_django = result()
    assert pid != os.getpid()
    assert not has_django


def test_the_caller_does_the_work_of_a_child_that_died(jobs):
    with aside(jobs.die_unless, os.getpid(), WORTH_A_PROCESS) as result:
        assert result() == "done"


@pytest.mark.skipif(sys.platform == "win32", reason="Signal 0 is not a question there.")
def test_a_caller_that_gives_up_ends_its_child(jobs, tmp_path):
    with aside(jobs.linger, str(tmp_path / "pid"), WORTH_A_PROCESS):
        pid = pid_in(tmp_path / "pid")
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_child_does_not_outlive_a_killed_caller(jobs, tmp_path):
    script = """
import sys, jobs
from phrasemine_app.services.jobs.aside import WORTH_A_PROCESS, aside
with aside(jobs.linger, sys.argv[1], WORTH_A_PROCESS) as result:
    result()
"""
    command = [sys.executable, "-c", script, tmp_path / "pid"]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as caller:
        pid_in(tmp_path / "pid")
        caller.kill()
        # The child shares this pipe, which closes only when both have ended.
        assert caller.communicate(timeout=20)[1] == b""


def test_children_give_the_index_and_summaries_that_the_worker_would(
    mined_course, mine, monkeypatch, caplog
):
    def derived():
        leaves = IndexLeaf.objects.order_by("number").values_list("data", flat=True)
        return [*map(bytes, leaves)], dict(mined_course.placements.values_list("pk", "summary"))

    before = derived()
    mined_course.placements.update(summary="")
    monkeypatch.setattr(aside_module, "WORTH_A_PROCESS", 1)
    work.rebuild(mined_course)
    mine(mined_course)
    assert derived() == before
    assert not caplog.records
