"""Store the text of resources, and fetch it for the engine."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec
from django.db.models import F

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.text.analysis import Analysis, analyse
from phrasemine_app.formats.credits import split_credit
from phrasemine_app.models import Course, Resource, ResourceText
from phrasemine_app.models.bulk import among, chunks, delete_rows, insert_rows
from phrasemine_app.services.texts.language import analysis_stamp

T = TypeVar("T")

BRIEF = 1000
"""Characters."""


class Text(NamedTuple):
    """A resource's blocks, analysis and embedding, packed for storage."""

    blocks: bytes
    analysis: bytes | None
    staff_blocks: bytes | None = None
    embedding: bytes = b""
    embedding_model: str = ""


class Analysed(NamedTuple):
    """A resource that has been read."""

    id: int
    version: int
    published: bool
    restricted: bool
    analysis: Analysis | None
    """None for an upload that is mined through its parts."""


def split_title(title: str, blocks: list[Block], kind: str) -> tuple[str, str]:
    """Return the author's credit in the title of a link or brief page, if any, and the rest."""
    credit, work = split_credit(title)
    if credit and kind != Resource.Kind.LINK and sum(len(b.text) for b in blocks) > BRIEF:
        return "", title
    return credit, work


def analyse_resource(title: str, blocks: list[Block], kind: str, language: str) -> Analysis:
    """Analyse a resource. A credit in its title counts as code, which names no topic."""
    credit, work = split_title(title, blocks, kind)
    return analyse(work, [*blocks, Block(credit, "code")] if credit else blocks, language)


def store_texts(texts: Mapping[int, tuple[int, Text]], stamp: str) -> None:
    """Store texts, which are given with their versions by their resources' ids."""
    delete_rows(ResourceText, pk__in=texts)
    fields = ["packed_blocks", "analysis", "packed_staff_blocks", "embedding", "embedding_model"]
    insert_rows(
        ResourceText,
        ["resource", "version", *fields],
        ((pk, version, *text) for pk, (version, text) in texts.items()),
        stamp=stamp,
    )


def load_analysed(resource_ids: Iterable[int], language: str) -> Iterator[Analysed]:
    """Load the resources that were read and have not failed. An old analysis is made again."""
    stamp = analysis_stamp(language)
    for some in chunks(resource_ids, 1000):
        texts = ResourceText.objects.filter(pk__in=among(some)).order_by("pk")
        rows = texts.exclude(resource__state=Resource.State.FAILED).values_list(
            "pk", "version", "stamp", "analysis", "resource__published", "resource__restricted"
        )
        for pk, version, made_by, data, published, restricted in rows:
            if data is None:
                analysis = None
            elif made_by == stamp:
                analysis = codec.load(data, Analysis)
            else:
                analysis = _analyse_again(pk, version, language)
            yield Analysed(pk, version, published, restricted, analysis)


def load_blocks(resource_ids: Iterable[int]) -> Iterator[tuple[int, list[Block]]]:
    for some in chunks(resource_ids, 1000):
        for pk, data in ResourceText.objects.filter(pk__in=among(some)).values_list(
            "pk", "packed_blocks"
        ):
            yield pk, codec.load(data, list[Block])


def unsound(course: Course) -> set[int]:
    """Resources that have not failed, and yet have no whole text of their present version."""
    resources = course.resources.exclude(state=Resource.State.FAILED)
    ids = set(resources.values_list("pk", flat=True))
    for some in chunks(sorted(ids), 1000):
        texts = ResourceText.objects.filter(pk__in=among(some), version=F("resource__version"))
        for pk, blocks, analysis, stamp in texts.values_list(
            "pk", "packed_blocks", "analysis", "stamp"
        ):
            # An older analyser's work need not load, since it is made again when it is wanted.
            unused = analysis is None or not stamp.startswith(analysis_stamp(""))
            analysed = unused or unpacked(analysis, Analysis) is not None
            if analysed and unpacked(blocks, list[Block]) is not None:
                ids.remove(pk)
    return ids


def unpacked(data: Any, kind: type[T]) -> T | None:
    """Decode stored bytes, or return None if they are damaged."""
    try:
        return codec.load(data, kind)
    except msgspec.DecodeError:
        return None


def _analyse_again(resource_id: int, version: int, language: str) -> Analysis | None:
    row = ResourceText.objects.filter(pk=resource_id)
    for title, kind, blocks in row.values_list(
        "resource__title", "resource__kind", "packed_blocks"
    ):
        analysis = analyse_resource(title, codec.load(blocks, list[Block]), kind, language)
        unedited = row.filter(version=version)
        unedited.update(analysis=codec.dump(analysis), stamp=analysis_stamp(language))
        return analysis
    return None
