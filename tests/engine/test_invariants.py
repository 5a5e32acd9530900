"""What holds after any run of adds, edits, deletes, corrections and restarts."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.corrections import (
    Ban,
    Hide,
    Merge,
    Pin,
    Regrain,
    Rename,
    Split,
    Subject,
)
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.labelling.writing import INTRODUCTION
from phrasemine_app.engine.pipeline import Engine
from tests.engine.lessons import Course, entry, lesson


def filed(given, kind):
    return replace(given, filing=Filing(0, kind=kind, digest=given.analysis.title))


def program(number, restricted=False):
    """It has the words of a lesson's title, or no lesson's at all."""
    title = lesson(number).analysis.title if number else "zzkq"
    return filed(entry(title, "import sys", restricted=restricted), "code")


ids = st.integers(0, 39)
entries = st.one_of(
    st.builds(lesson, st.integers(0, 44)),
    st.builds(lesson, st.integers(0, 44), st.sampled_from(["", "Axolotl gills"]), st.booleans()),
    st.builds(entry, st.sampled_from(["", "the", "Cell membranes"])),
).map(lambda given: filed(given, "page")) | st.builds(program, st.integers(0, 5), st.booleans())
saves = st.tuples(
    st.just("save"), st.dictionaries(ids, entries, max_size=4), st.lists(ids, max_size=3)
)
kinds = st.sampled_from(
    ["rename", "hide", "merge", "split", "pin", "ban", "regrain", "undo", "rebuild"]
)
steps = st.lists(saves | st.tuples(kinds, ids, ids), min_size=5, max_size=15)


def correction(course, kind, a, b):
    numbers = sorted(course.topics)
    first, second = (numbers[at % len(numbers)] for at in (a, b))
    first, second = Subject(first, course.members(first)), Subject(second, course.members(second))
    return {
        "rename": Rename(first, f"Name {b}"),
        "hide": Hide(first),
        "merge": Merge(first, second),
        "split": Split(first, Subject(-1 - a * 40 - b, first.members[: 1 + b % 3])),
        "pin": Pin(b, first),
        "ban": Ban(["cell", "price", "force"][a % 3]),
        "regrain": Regrain(a % 2 * 2 - 1),
    }[kind]


def check(course, saved):
    assert course.resources.keys() == saved.keys() == course.keyphrases.keys()
    children = Counter(topic.parent for topic in course.topics.values())
    for number, topic in course.topics.items():
        members = course.members(number)
        assert members
        assert (
            number in course.homes().values() or children[number] > 1 or topic.name or topic.hidden
        )
        assert all(lead in members and not saved[lead].restricted for lead in topic.leads)
    for resource in course.resources.values():
        assert resource.home is None or resource.home in course.topics
        assert set(resource.also) <= course.topics.keys() - {resource.home}
        assert resource.duplicate_of in (None, *saved)
        assert saved.keys() >= set(resource.related)
    alternatives = [each for topic in course.topics.values() for each in topic.alternatives]
    for phrase in (*course.phrases(), *alternatives):
        assert not any(saved[source].restricted for source in phrase.sources)
        forms = {form.lower() for s in phrase.sources for form in saved[s].analysis.tokens()}
        said = phrase.text.removeprefix(INTRODUCTION).lower().replace(",", "")
        assert set(said.split()) <= forms | {"and"}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sampled_from([0, 7, 30]), steps)
def test_the_reported_state_stays_whole_and_a_restored_engine_reports_the_same(size, steps):
    saved = {n: program(n // 5) if n % 5 == 4 else filed(lesson(n), "page") for n in range(size)}
    course, restarted = Course(saved), Course(saved)
    for kind, a, b in steps:
        restarted.engine = codec.load(codec.dump(restarted.engine), Engine)
        new, removed = (a, b) if kind == "save" else ({}, [])
        if kind == "undo":
            course.corrections = [c for at, c in enumerate(course.corrections) if at != a % 3]
        elif kind == "rebuild":
            assert course.rebuild(saved) == restarted.rebuild(saved)
        elif kind != "save" and course.topics:
            course.corrections.append(correction(course, kind, a, b))
        restarted.corrections = course.corrections
        saved = {key: value for key, value in saved.items() if key not in removed} | new
        assert course.update(new, removed) == restarted.update(new, removed)
        assert course.engine.fingerprint() == restarted.engine.fingerprint()
        check(course, saved)
