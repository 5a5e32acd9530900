"""Wall and CPU time, of a call or of a whole process."""

import json
import os
import subprocess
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


def run(*command: object, env: dict[str, str] | None = None, is_json: bool = True) -> Run:
    """Run a command, and read any JSON that it prints. Its CPU time includes its children's."""
    start = time.perf_counter()
    with subprocess.Popen([*map(str, command)], env=env, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(process.args)}")
    spent = Time(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)
    return Run(spent, usage.ru_maxrss / 1024, json.loads(output or "null") if is_json else None)
