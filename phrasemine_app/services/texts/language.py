"""A course's language: the one that it states, or else the one that its resources are in."""

from collections.abc import Iterable, Sequence

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.text.analysis import ANALYSER_VERSION
from phrasemine_app.engine.text.languages import main_language
from phrasemine_app.models import Course, MiningState, ResourceText

SAMPLE = 200


def language_of(course: Course, state: MiningState) -> str:
    return course.language.lower().partition("-")[0] or state.found_language or "en"


def analysis_stamp(language: str) -> str:
    return f"{ANALYSER_VERSION} {language}"


def settle_language(course: Course, state: MiningState, arriving: Sequence[Sequence[Block]]) -> str:
    """Return the course's language, which is detected again whenever a small course doubles."""
    if not course.language and state.language_sample < SAMPLE:
        stored = ResourceText.objects.filter(resource__course=course).exclude(analysis=None)
        size = len(arriving) + stored.count()
        if size >= 2 * state.language_sample:
            earlier = stored.values_list("packed_blocks", flat=True)[:SAMPLE]
            texts = [*arriving, *(codec.load(blocks, list[Block]) for blocks in earlier)]
            state.found_language = main_language(map(_opening, texts)) or state.found_language
            state.language_sample = size
            MiningState.objects.filter(pk=state.pk).update(
                found_language=state.found_language, language_sample=size
            )
    return language_of(course, state)


def _opening(blocks: Iterable[Block]) -> str:
    return " ".join(block.text for block in blocks if block.kind != "code")[:5000]
