"""The export that a connector writes, and the store that spares fetching any of it twice."""

import re
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

from django.core.files import File
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from lxml import etree

from phrasemine_app.conf import options
from phrasemine_app.formats import xml
from phrasemine_app.formats.document import ReadError, check_size
from phrasemine_app.formats.isolation.parent import open_isolated
from phrasemine_app.formats.packages import Package
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Fetched, Following, Illustration, Resource, SentTeams
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.fields import storable
from phrasemine_app.models.lti import Doubt
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import storage
from phrasemine_app.services.resources import files

FETCHING_SECONDS = 20.0
"""For how long one sync starts new downloads. The rest wait for the next, which follows at once."""
RETRY_AFTER = timedelta(minutes=3)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class AbsentError(LtiError):
    """The LMS says that it has no such file."""


class Remote(NamedTuple):
    """A file in the LMS."""

    name: str
    url: str
    version: tuple[object, ...]
    """What the LMS's listing says of it, which changes whenever the file does."""
    size: int | None = None
    """None if no listing gives it, as for a file that is known only from a link in a text."""


class Export:
    """The members of an export: documents that the connector has made, and fetched files."""

    def __init__(
        self, following: Following, download: Callable[[str, IO[bytes], int], None]
    ) -> None:
        self._following, self._download = following, download
        self._folder = f"phrasemine/{following.link.course_id}/lms/"
        self._kept = {each.stamp: each for each in following.originals.all()}
        self._used: set[int] = set()
        self._documents: dict[str, bytes] = {}
        self._files: dict[str, str] = {}
        self._unshared: dict[int, list[str]] = defaultdict(list)
        """By size, the files that have been imported and are stored only for syncing."""
        self._seconds = 0.0
        self.unread: set[str] = set()
        """The keys of the items that only stand in for an activity, to say whether it is open."""
        self.faults: dict[str, str] = {}
        """Why a file or an activity could not be had, by its name."""
        self.postponed: set[str] = set()
        """The names of the files that are left for the next sync."""
        self.doubts: set[Doubt] = set()
        self.is_closed = False
        """The LMS hides the whole course from its learners."""
        self.lms_url = ""
        """The value for `CourseLink.lms_url`."""

    def add(self, member: str, document: xml.Element | str) -> None:
        if isinstance(document, str):
            self._documents[member] = storable(document).encode()
        else:
            self._documents[member] = xml.serialised(document)

    def add_file(self, member: str, remote: Remote) -> bool:
        """Add a file, which is fetched if it is new. One that cannot be had is a missing member.

        Returns False if it is known only from a link, and that link is dead.
        """
        kept = self._kept.get(stamp := _stamp(remote.version))
        is_wanted = kept is None or (kept.retry and kept.retry <= timezone.now())
        if is_wanted and self._seconds < FETCHING_SECONDS:
            kept = self._fetch(stamp, remote)
        if kept is None:
            self.postponed.add(remote.name)
            return True
        self._used.add(kept.pk)
        if kept.retry:
            self.faults[remote.name] = kept.text
        elif kept.file:
            self._files[member] = kept.file
        return bool(kept.file or kept.retry)

    def text(self, version: tuple[object, ...], fetch: Callable[[], str]) -> str:
        """Return a text, which is fetched unless this version of it has been."""
        if (stamp := _stamp(version)) not in self._kept:
            self._keep(stamp, text=storable(fetch(), strip=False))
        self._used.add(self._kept[stamp].pk)
        return self._kept[stamp].text

    def forget(self, version: tuple[object, ...]) -> None:
        """Have a text fetched again next time, since it turned out to be incomplete."""
        self._used.discard(self._kept[_stamp(version)].pk)

    def is_ruled_out(self, doubt: Doubt) -> bool:
        """Note a doubt for staff, and return whether they have said that it does not apply."""
        self.doubts.add(doubt)
        return doubt in self._following.assurances

    def team_groups(self) -> set[int]:
        """Return the ids of the LMS's groups that were made for teams sent from here."""
        sent = SentTeams.objects.filter(team_set__course=self._following.link.course_id)
        return {pk for groups in sent.values_list("groups", flat=True) for pk in groups.values()}

    def share_files(self, resources: QuerySet[Resource]) -> None:
        """After an import, keep the resources' files in place of fetched ones that are the same."""
        pictures = Illustration.objects.filter(resource__in=resources)
        stored = {name for rows in (resources, pictures) for (name,) in rows.values_list("file")}
        shared = {}
        for name in stored - {"", *self._files.values()} if self._unshared else ():
            with suppress(FileNotFoundError), storage.reached():
                for kept in self._unshared.get(upload_storage().size(name), ()):
                    if kept not in shared and storage.read(kept) == storage.read(name):
                        self._following.originals.filter(file=kept).update(file=name)
                        shared[kept] = name
        self._files = {member: shared.get(name, name) for member, name in self._files.items()}
        files.discard(shared)

    def digest(self) -> str:
        digest = sha256(repr((self._files, self.faults)).encode())
        for member, data in self._documents.items():
            digest.update(f"{member} {len(data)}".encode() + data)
        return digest.hexdigest()

    @contextmanager
    def opened(self) -> Iterator[Package]:
        """Read the export as an uploaded one is read."""
        with TemporaryDirectory(prefix="phrasemine-") as folder:
            path = Path(folder, "course.zip")
            with ZipFile(path, "w") as archive:
                for member, data in self._documents.items():
                    archive.writestr(member, data)
                for member, name in self._files.items():
                    self._pack(name, archive, member)
            with open_isolated(path, path.name, options().limits) as package:
                yield package

    def drop_unused(self) -> None:
        """Delete the kept versions that the LMS's course no longer has."""
        held = self._following.originals.values_list("pk", flat=True)
        for some in chunks(set(held) - self._used):
            discard(Fetched.objects.filter(pk__in=some))

    def _pack(self, name: str, archive: ZipFile, member: str) -> None:
        try:
            with (
                storage.reached(),
                upload_storage().open(name) as file,
                archive.open(member, "w") as packed,
            ):
                shutil.copyfileobj(file, packed)
                if name.startswith(self._folder):
                    self._unshared[file.tell()].append(name)
        except FileNotFoundError:  # a restored database may be ahead of its files
            self._following.originals.filter(file=name).delete()
            self.postponed.add(member)

    def _fetch(self, stamp: str, remote: Remote) -> Fetched:
        """Store a file, or else why it could not be had."""
        start, limit = time.monotonic(), options().limits.file_size
        with TemporaryFile() as file:
            try:
                check_size(remote.size or 0, limit)
                self._download(remote.url, file, limit)
                if remote.size not in (None, file.tell()):
                    raise LtiError(_("The LMS sent something other than the file that it lists."))
            except (LtiError, ReadError) as error:
                if isinstance(error, AbsentError) and remote.size is None:
                    return self._keep(stamp)
                return self._keep(stamp, text=str(error), retry=timezone.now() + RETRY_AFTER)
            finally:
                self._seconds += time.monotonic() - start
            with storage.reached():
                name = upload_storage().save(self._folder + token_hex(8), File(file))
        Following.objects.filter(pk=self._following.pk).update(fetched=F("fetched") + 1)
        return self._keep(stamp, file=name)

    def _keep(self, stamp: str, **content: Any) -> Fetched:
        self._kept[stamp] = self._following.originals.create(stamp=stamp, **content)
        return self._kept[stamp]


def discard(originals: QuerySet[Fetched]) -> None:
    files.discard(originals.values_list("file", flat=True))
    originals.delete()


def element(
    tag: str, *children: xml.Element, fields: Mapping[str, object] = {}, **attributes: object
) -> xml.Element:
    """Make an XML element, with a child for each of the `fields` that is not None."""
    made = etree.Element(tag, {name: _text(value) for name, value in attributes.items()})
    for name, value in fields.items():
        if value is not None:
            etree.SubElement(made, name).text = _text(value)
    made.extend(children)
    return made


def _text(value: object) -> str:
    return _NOT_XML.sub("", str(int(value) if isinstance(value, bool) else value))


def _stamp(version: tuple[object, ...]) -> str:
    return sha256(ascii(version).encode()).hexdigest()
