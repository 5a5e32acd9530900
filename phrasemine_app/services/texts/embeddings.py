"""Resources' embeddings: what is embedded of each, and the making of those that are missing."""

from collections.abc import Mapping, Sequence
from itertools import islice

from django.db import transaction

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec
from phrasemine_app.models import MiningState, ResourceText
from phrasemine_app.models.bulk import chunks, filter_in, update_rows
from phrasemine_app.services.texts.model import Embedder
from phrasemine_app.services.texts.store import Analysed, split_title

HEADINGS, PARAGRAPHS, CHARACTERS = 4, 12, 1000


def opening(title: str, blocks: list[Block], kind: str) -> str:
    """Return what stands for a resource: its title, its first headings and its first paragraphs."""
    work = split_title(title, blocks, kind)[1]
    headings = (b.text for b in blocks if b.kind == "heading" and b.text not in (title, work))
    prose = (b.text[:CHARACTERS] for b in blocks if b.kind in ("paragraph", "item"))
    pieces = [work, *islice(headings, HEADINGS), " ".join(islice(prose, PARAGRAPHS))]
    return ". ".join(filter(None, pieces))[:CHARACTERS]


def embed(embedder: Embedder, openings: Sequence[str]) -> list[bytes]:
    """Embed openings, each in the form that is stored and that the engine takes."""
    return [row.tobytes() for row in embedder.embed(openings).astype("<f2")] if openings else []


def load_embeddings(
    course_id: int, embedder: Embedder, resources: Mapping[int, Analysed]
) -> dict[int, bytes]:
    """Load the embeddings of those whose language the model knows, making any that it has not."""
    known = [
        pk for pk, r in resources.items() if r.analysis and embedder.knows(r.analysis.language)
    ]
    made = ResourceText.objects.filter(embedding_model=embedder.id).values_list("pk", "embedding")
    found = {pk: bytes(embedding) for pk, embedding in filter_in(made, pk__in=known)}
    for some in chunks([pk for pk in known if pk not in found], 1000):
        found |= _make(course_id, embedder, some)
    return found


def _make(course_id: int, embedder: Embedder, ids: Sequence[int]) -> dict[int, bytes]:
    texts = ResourceText.objects.filter(pk__in=ids).order_by("pk")
    rows = texts.values_list("pk", "version", "resource__title", "packed_blocks", "resource__kind")
    openings = {
        (pk, version): opening(title, codec.load(blocks, list[Block]), kind)
        for pk, version, title, blocks, kind in rows
    }
    made = dict(zip(openings, embed(embedder, list(openings.values())), strict=True))
    with transaction.atomic():
        MiningState.lock(course_id)
        unedited = made.keys() & set(texts.values_list("pk", "version"))
        values = [(made[pk, version], embedder.id, pk) for pk, version in unedited]
        update_rows(ResourceText, ["embedding", "embedding_model"], values)
    return {pk: embedding for (pk, _), embedding in made.items()}
