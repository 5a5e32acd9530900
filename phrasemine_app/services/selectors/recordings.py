"""Pair a video or audio file with its captions, which are the files of the same name."""

import posixpath
import re
from typing import NamedTuple

from phrasemine_app.formats.titles import without_rendition
from phrasemine_app.models import Resource
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.access import Viewer

_KINDS = (Resource.Kind.VIDEO, Resource.Kind.AUDIO, Resource.Kind.CAPTIONS)
_LANGUAGE = re.compile(r"[._-]([a-z]{2}(?:-[A-Z]{2})?)$")


class Track(NamedTuple):
    captions: Resource
    language: str
    """As the file's name gives it, as in `talk.es.vtt`, or else blank."""


class Recording(NamedTuple):
    file: Resource
    tracks: list[Track]
    """One for each language, with the page's own captions first."""


def recording_of(viewer: Viewer, resource: Resource) -> Recording | None:
    """Return what plays on the page of a recording or of captions, if the viewer may have it."""
    if resource.kind not in _KINDS or not resource.file:
        return None
    # Drafts count in the pairing, or captions might be given to another lesson's recording.
    rows = Resource.objects.filter(course=viewer.course, kind__in=_KINDS).defer("body")
    name = _LANGUAGE.sub("", _stem(resource))
    namesakes = list(rows.filter(file__contains=f"/{name}").order_by("position", "pk"))
    visible = viewer.resources().values_list("pk", flat=True)
    seen = set(filter_in(visible, pk__in=[each.pk for each in namesakes]))
    recordings = [each for each in namesakes if each.is_recording]
    captions = [each for each in namesakes if not each.is_recording]
    own = [resource] if resource.is_recording else [each for each in recordings if each.pk in seen]
    for recording in own:
        paired = _paired(recording, recordings, captions)
        if (viewer.is_staff or recording.file_is_open) and resource in (recording, *paired):
            tracks: dict[str, Track] = {}
            for each in sorted(paired, key=lambda each: (each != resource, len(_stem(each)))):
                if each.pk in seen:
                    language = _language(each, recording) or ""
                    tracks.setdefault(language, Track(each, language))
            return Recording(recording, list(tracks.values()))
    return None


def _paired(
    recording: Resource, others: list[Resource], captions: list[Resource]
) -> list[Resource]:
    """Return the captions in a recording's folder, or anywhere if no other has its name."""
    named = [each for each in captions if _language(each, recording) is not None]
    beside = [each for each in named if _folder(each) == _folder(recording)]
    rivals = (each for each in others if _stem(each) == _stem(recording))
    return beside or (named if all(_folder(each) == _folder(recording) for each in rivals) else [])


def _language(captions: Resource, recording: Resource) -> str | None:
    """Return the language in the name of a recording's captions, or None if they are not its."""
    own, wanted = _stem(captions), _stem(recording)
    if own == wanted:
        return ""
    found = _LANGUAGE.search(own)
    return found[1] if found and own[: found.start()] == wanted else None


def _stem(resource: Resource) -> str:
    return without_rendition(posixpath.splitext(resource.filename)[0])


def _folder(resource: Resource) -> tuple[str, str]:
    return resource.source, posixpath.dirname(resource.source_path)
