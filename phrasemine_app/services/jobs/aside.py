"""Bulk work on a second core: one pure function, run by a child process while its caller goes on.

The child is a plain subprocess, which a daemonic Celery worker or a thread may start, unlike one
from `multiprocessing`. It never loads Django, so it has no part in any transaction.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast, get_type_hints

from phrasemine_app.engine.contract import codec

logger = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

WORTH_A_PROCESS = 2_000_000
"""Characters. Less text is done about as soon as a child could start."""


@contextmanager
def aside(function: Callable[[T], R], argument: T, characters: int) -> Iterator[Callable[[], R]]:
    """Start `function(argument)`, and give a function that waits for the result.

    The function's annotations say how both are sent. If the child fails, the call is made here,
    so that any error is raised where it would have been.
    """
    if characters < WORTH_A_PROCESS:
        yield lambda: function(argument)
        return
    name = f"{function.__module__}:{function.__name__}"
    # A file takes the argument and then the result, so that neither side waits to hand one over.
    with TemporaryFile() as file:
        start = file.write(codec.dump(argument))
        file.flush()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, name],
            stdin=subprocess.PIPE,
            stdout=file,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        ) as child:

            def result() -> R:
                if child.wait():
                    logger.warning("The process for %s failed, so the worker does its work", name)
                    return function(argument)
                file.seek(start)
                return cast(R, codec.load(file.read(), _types(function)[1]))

            try:
                yield result
            finally:
                child.kill()


def _types(function: Callable[..., Any]) -> tuple[Any, Any]:
    takes, gives = get_type_hints(function).values()
    return takes, gives


def _serve(name: str) -> None:
    # Whatever a library reads or prints must not touch the parent's pipe or file.
    parent, file = os.dup(0), os.fdopen(os.dup(1), "r+b")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    function = resolve_name(name)
    with file:
        file.seek(0)
        argument = codec.load(file.read(), _types(function)[0])
        file.write(codec.dump(function(argument)))


def _end_with(parent: int) -> None:
    """The pipe closes when the parent ends, even by `kill -9`."""
    os.read(parent, 1)
    os._exit(1)


if __name__ == "__main__":
    _serve(sys.argv[1])
