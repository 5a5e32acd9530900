"""Converts files with LibreOffice, where it is installed.

It runs in the caller's process group and inherits its limit on memory, so that the limits of the
reading child hold for it too.
"""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from phrasemine_app.formats.document import MB, Limits, ReadError, check_size

_SHARE_OF_TIME = 0.9
"""It is stopped before the reading child would be, which then can still delete its folder."""
_INHERITED = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT", "FONTCONFIG_FILE", "FONTCONFIG_PATH")
"""A document can read the environment, which holds the site's secrets."""
_SECURITY = {
    "DisableMacrosExecution": "true",
    "MacroSecurityLevel": "3",
    "DisableActiveContent": "true",
    "BlockUntrustedRefererLinks": "true",
}
_PROVIDERS = {
    "file": "File",
    "vnd.sun.star.hier": "Hierarchy",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.zip": "Package",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.tdoc": "TransientDocuments",
    "vnd.libreoffice.image": "Image",
}
"""The only kinds of URL that it can open, none of which reaches a network."""
_BITMAP = re.compile(rb"\x89PNG|\xff\xd8|GIF8|BM|II\*\0|MM\0\*|RIFF")
METAFILE = re.compile(rb"\xd7\xcd\xc6\x9a|[\x01\x02]\0\t\0|\x01\0\0\0|VCLMTF")


def program() -> str | None:
    """Return the path of LibreOffice's program, or None if it is not installed."""
    return shutil.which("soffice") or shutil.which("libreoffice")


def is_closed_picture(data: bytes) -> bool:
    """Whether a picture is a bitmap or a metafile, which unlike SVG can name no other file."""
    return bool(_BITMAP.match(data) or METAFILE.match(data))


@dataclass(frozen=True)
class LibreOffice:
    """A LibreOffice with a profile of its own, and one deadline for all its conversions."""

    program: str
    folder: Path
    limits: Limits
    deadline: float

    def convert(self, data: bytes, source: str, target: str) -> bytes:
        """Convert a file that the import filter `source` reads to the extension `target`.

        The filter is named so that LibreOffice does not choose among its hundred by the content.
        """
        given, made = self.folder / "given", self.folder / f"given.{target}"
        given.write_bytes(data)
        profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
        options = ["--headless", "--norestore", f"--infilter={source}", "--convert-to", target]
        self._run([self.program, profile, *options, "--outdir", str(self.folder), str(given)])
        if not made.exists():
            raise ReadError(
                "LibreOffice could not open the file. It is damaged, is protected by a password, "
                f"or needs more than the limit of {self.limits.memory // MB:,} MB of memory. "
                "Save it again as DOCX, PPTX or PDF."
            )
        check_size(made.stat().st_size, self.limits.file_size, "Once converted, the file")
        return made.read_bytes()

    def _run(self, command: list[str]) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(self.folder))
        # Each thread would reserve memory against the limit.
        environment |= {"MALLOC_ARENA_MAX": "2", "MAX_CONCURRENCY": "2"}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=self.folder, env=environment
        ) as process:
            try:
                process.wait(self.deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                process.terminate()  # its launcher passes this signal on, as it could not a kill
                raise ReadError(
                    f"Converting took longer than the limit of {self.limits.seconds:g} seconds. "
                    "Split the file into smaller ones."
                ) from None


@contextmanager
def libreoffice(limits: Limits, instead: str) -> Iterator[LibreOffice]:
    """Prepare LibreOffice, or refuse with the advice to save the file in the format `instead`."""
    if (path := program()) is None:
        raise ReadError(
            "Reading this format needs LibreOffice, which is not installed. "
            f"Save the file as {instead}, or ask an administrator to install LibreOffice."
        )
    with TemporaryDirectory(prefix="phrasemine-", ignore_cleanup_errors=True) as name:
        settings = Path(name, "profile", "user", "registrymodifications.xcu")
        settings.parent.mkdir(parents=True)
        settings.write_text(_registry())
        deadline = time.monotonic() + limits.seconds * _SHARE_OF_TIME
        yield LibreOffice(path, Path(name), limits, deadline)


def _registry() -> str:
    def properties(values: dict[str, str]) -> str:
        return "".join(f'<prop oor:name="{n}"><value>{v}</value></prop>' for n, v in values.items())

    def node(name: str, content: str) -> str:
        return f'<node oor:name="{name}" oor:op="replace">{content}</node>'

    providers = "".join(
        node(scheme, properties({"ServiceName": service, "URLTemplate": scheme, "Arguments": ""}))
        for scheme, name in _PROVIDERS.items()
        for service in [f"com.sun.star.ucb.{name}ContentProvider"]
    )
    items = {
        "Office.Common/Security/Scripting": properties(_SECURITY),
        "ucb.Configuration/ContentProviders/Local/SecondaryKeys": node(
            "Office", f'<node oor:name="ProviderData">{providers}</node>'
        ),
    }
    listed = "".join(f'<item oor:path="/org.openoffice.{p}">{c}</item>' for p, c in items.items())
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{listed}</oor:items>'
