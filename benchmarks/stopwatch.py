"""Wall and CPU time, of a call or of a whole process."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple


class Time(NamedTuple):
    """Wall and CPU time, in seconds."""

    wall: float
    cpu: float


class Run(NamedTuple):
    time: Time
    megabytes: float
    """At its peak."""
    output: Any


def timed(work: Callable[[], object]) -> Time:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Time(time.perf_counter() - wall, time.process_time() - cpu)


def summed_up(by: Callable[[Sequence[float]], float], times: Iterable[Sequence[float]]) -> Time:
    return Time._make(map(by, zip(*times, strict=True)))


def run(
    *command: object, env: dict[str, str] | None = None, cwd: str = ".", is_json: bool = True
) -> Run:
    """Run a command, and read any JSON that it prints. Its CPU time includes its children's."""
    # Through a small process, since a child's peak memory is never less than its parent's.
    timer = [sys.executable, "-I", __file__, *map(str, command)]
    done = subprocess.run(timer, env=env, cwd=cwd, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    wall, cpu, megabytes, output = json.loads(done.stdout)
    return Run(Time(wall, cpu), megabytes, json.loads(output or "null") if is_json else None)


if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=False)
    usage, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    print(json.dumps([wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, child.stdout]))
    sys.exit(child.returncode)
