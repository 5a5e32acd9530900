"""A rebuild keeps the topics that the outline gave, and so does the update after it."""

from msgspec.structs import replace

from phrasemine_app.engine.contract.changes import KnownTopic
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from tests.engine.outline.courses import NAMES, entries, lesson, lessons, mined, word


def assert_a_rebuild_keeps(engine, given):
    shown = engine.report.hierarchy
    known = [
        KnownTopic(number, parent, "", tuple(i for i, home in shown.home.items() if home == number))
        for number, parent in shown.parent.items()
    ]
    rebuilt = Engine.inheriting(known, max(shown.parent) + 1)
    for update in (Update(given), Update()):
        rebuilt.update(update)
        assert rebuilt.report.hierarchy == shown


def land_and_sea(size=6):
    return entries(lessons(size), lambda subject, _: [["Land", "Sea"][subject // 4]], own=0.6)


def refiled(entry, *section):
    return replace(entry, filing=replace(entry.filing, section=section))


def test_what_a_unit_has_outside_its_subtopics_stays_there():
    given = land_and_sea()
    given |= {item: refiled(given[item], "Land") for item in (500, 600, 700)}
    engine = mined(given)
    tree = engine.report.hierarchy
    assert tree.home[500] == tree.home[600] == tree.home[700] == tree.parent[tree.home[100]]
    assert_a_rebuild_keeps(engine, given)


def test_a_subtopic_that_has_shrunk_stays():
    given, gone = land_and_sea(), [100, 101, 102, 103]
    engine = mined(given)
    engine.update(Update(removed=gone))
    tree = engine.report.hierarchy
    assert tree.members()[tree.home[104]] == [104, 105]
    assert_a_rebuild_keeps(engine, {i: entry for i, entry in given.items() if i not in gone})


def test_a_duplicate_stays_in_its_own_units_subtopic():
    given = land_and_sea()
    given |= {item: refiled(given[item], "Sea") for item in (100, 101, 102)}
    given[150] = refiled(given[105], "Sea")
    engine = mined(given)
    assert engine.report.hierarchy.home[150] == engine.report.hierarchy.home[100]
    assert_a_rebuild_keeps(engine, given)


def test_a_small_unit_keeps_its_subsections():
    given = entries(lessons(), lambda s, _: [word(90 + s // 2), NAMES[s]], own=0.6)
    engine, gone = mined(given), [100, 101, 200]
    engine.update(Update(removed=gone))
    assert len(engine.outline.unit_names) == 12
    assert_a_rebuild_keeps(engine, {i: entry for i, entry in given.items() if i not in gone})


def test_loose_topics_stay_beside_many_units():
    given = {
        100 * subject + number: Entry(
            lesson(subject, number, own=0.4),
            filing=Filing(100 * subject + number, (word(90 + subject),) if subject < 10 else ()),
        )
        for subject in range(14)
        for number in range(1, 7)
    }
    engine = mined(given)
    assert len(engine.report.hierarchy.children()[None]) > 12
    assert_a_rebuild_keeps(engine, given)
