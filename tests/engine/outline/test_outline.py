"""The outline helps as far as the texts bear it out, and does no harm where they do not."""

import random
from itertools import count

import numpy as np
import pytest
from msgspec.structs import replace

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import KnownTopic
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.outline.overlay import Overlay
from phrasemine_app.engine.outline.units import Unit
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from tests.engine.outline.courses import (
    NAMES,
    entries,
    f_measure,
    lesson,
    lessons,
    mined,
    top_labels,
    word,
)


def in_units(subject, number):
    return [f"Unit {subject + 1}: {NAMES[subject]}"]


def shuffled(items, seed=1):
    return random.Random(seed).sample(items, len(items))


def unfiled(given):
    return {item: replace(entry, filing=None) for item, entry in given.items()}


@pytest.mark.parametrize(
    ("name", "subject", "is_numbered"),
    [
        ("Unit 3: Cells", "Cells", True),
        ("2.1.3: Sets and Lists", "Sets and Lists", True),
        ("Week 2 - The Mean (3 hours)", "The Mean", True),
        ("Chapter IV. World War I", "World War I", True),
        ("lesson-07-for_loops", "for loops", True),
        ("Tema 4: Energía", "Energía", True),
        ("13-Web-Services", "web services", True),
        ("12-HTTP", "HTTP", True),
        ("3-D Geometry", "3-D Geometry", False),
        ("1848 and After", "1848 and After", False),
        ("Part-Time Work", "Part-Time Work", False),
        ("Unit 5: I/O", "I/O", True),
        ("Week 3", "", True),
        ("3 March - 9 March", "", True),
        ("Unit 8 Activities", "", True),
        ("Lecture slides", "", False),
        ("lectures3", "", False),
    ],
)
def test_a_name_gives_its_subject_without_its_number(name, subject, is_numbered):
    assert read_name(name)[:2] == (subject, is_numbered)


def test_names_have_one_key_only_if_they_have_one_subject():
    names = ["Unit 3: For Loops", "03-for-loops", "World War I", "World War II", "Week 1", "Week 2"]
    names += ["Unit 4: While Loops", "Before the War", "After the War", "Classes in C++"]
    names += ["Classes in C#", "3 March - 9 March", "3 April - 9 April"]
    assert len({read_name(name).key for name in names}) == len(names) - 1


def test_a_true_order_helps():
    given = entries(lessons(), own=0.16)
    assert f_measure(mined(given)) > max(0.85, f_measure(mined(unfiled(given))) + 0.1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("names", [[], [f"Week {n}" for n in range(8)], NAMES])
def test_a_meaningless_outline_changes_nothing(seed, names):
    items = shuffled(lessons(), seed)
    given = entries(items, lambda *item: names[items.index(item) // 6 :][:1])
    assert mined(given).report.hierarchy == mined(unfiled(given)).report.hierarchy


def test_weeks_that_cut_across_subjects_are_no_topics():
    given = entries(lessons(), lambda subject, number: [f"Week {(6 * subject + number + 3) // 6}"])
    engine = mined(given)
    assert (engine.outline.unit_names, f_measure(engine)) == ({}, 1)


def test_weeks_that_each_have_a_subject_are_topics_with_mined_names():
    engine = mined(entries(lessons(), lambda subject, number: [f"Week {subject + 1}"]))
    assert (len(engine.outline.unit_names), f_measure(engine)) == (8, 1)
    assert not any("Week" in label for label in top_labels(engine))


def test_units_are_the_top_level_under_the_teachers_names():
    engine = mined(entries(lessons(), lambda *item: ["Earth science", *in_units(*item)], own=0.16))
    assert (top_labels(engine), f_measure(engine)) == (sorted(NAMES), 1)


@pytest.mark.parametrize("folders", [["slides", "notes", "transcripts"], ["zoom", "panopto", "ak"]])
def test_parallel_folders_are_interleaved_and_name_nothing(folders):
    kinds = ["slides", "page", "captions"]
    items = sorted(lessons(), key=lambda item: item[1] % 3)
    engine = mined(entries(items, lambda _, n: [folders[n % 3]], lambda _, n: kinds[n % 3]))
    [line] = engine.outline.lines
    assert [item // 100 for item in line] == sorted(item // 100 for item in line)
    assert (engine.outline.unit_names, f_measure(engine)) == ({}, 1)


def test_sections_on_one_subject_come_together_from_two_folders():
    def section(subject, number):
        if number < 4:
            return ["readings", *in_units(subject, number)]
        return ["slides", f"{subject + 1:02}-{NAMES[subject].lower()}-explained"]

    engine = mined(entries(sorted(lessons(), key=lambda item: item[1] >= 4), section))
    assert (top_labels(engine), f_measure(engine)) == (sorted(NAMES), 1)


def test_a_loose_upload_joins_its_unit_and_a_new_subject_does_not():
    engine = mined(entries(lessons(), in_units))
    strangers = {2000 + n: (19, n) for n in range(4)}
    for at, (item, text) in enumerate([(350, (2, 50)), *strangers.items()], 1000):
        filing = replace(engine.outline.filings[100], position=at, section=(), source="")
        engine.update(Update({item: Entry(lesson(*text, own=0.9), filing=filing)}))
    home = engine.report.hierarchy.home
    assert home[350] == home[300]
    assert {home.get(item) for item in strangers}.isdisjoint(home[100 * n] for n in range(1, 9))


@pytest.mark.parametrize("has_subsections", [True, False])
def test_a_large_unit_has_subtopics(has_subsections):
    def section(subject, number):
        return [["Land", "Sea"][subject // 4], *in_units(subject, number)[:has_subsections]]

    engine = mined(entries(lessons(), section, own=0.5))
    assert (top_labels(engine), f_measure(engine)) == (["Land", "Sea"], 1)
    labels = {topic.label.text for topic in engine.report.topics.values()}
    assert labels.issuperset(NAMES) == has_subsections


def test_a_resource_that_is_filed_elsewhere_moves_and_nothing_else_does():
    given = entries(lessons(), in_units)
    engine = mined(given)
    before = engine.report.hierarchy
    engine.update(Update(refiled={105: replace(given[200].filing, position=5)}))
    assert engine.report.hierarchy.moved_since(before) == [105]
    assert engine.report.hierarchy.home[105] == before.home[200]


def test_a_section_of_restricted_resources_gives_no_name():
    given = entries(lessons(), in_units)
    given |= {item: replace(given[item], restricted=True) for item in range(100, 106)}
    assert top_labels(mined(given)) == sorted(NAMES[1:])


def half_filed():
    items = sorted(lessons(), key=lambda item: item[1] >= 3)
    return entries(items, lambda subject, number: in_units(subject, number)[: number < 3], own=0.2)


def test_a_rebuilt_engine_keeps_every_topic_as_it_was():
    given = half_filed()
    report = mined(given).report
    known = [
        KnownTopic(
            number,
            topic.parent,
            topic.label.text,
            tuple(item for item, home in report.hierarchy.home.items() if home == number),
        )
        for number, topic in report.topics.items()
    ]
    rebuilt = Engine.inheriting(known, max(report.topics) + 1)
    rebuilt.update(Update(given))
    assert rebuilt.report.hierarchy == report.hierarchy


def test_a_restored_engine_goes_on_as_the_live_one_does():
    live, restored = Engine(), Engine()
    for item, entry in half_filed().items():
        update = Update({item: entry}, [item - 1] if item % 7 == 0 else [])
        restored = codec.load(codec.dump(restored), Engine)
        assert restored.update(update) == live.update(update)


def test_a_loose_resource_that_is_edited_into_a_duplicate_follows_its_original():
    given = half_filed()
    engine = mined(given)
    engine.update(Update({105: replace(given[105], analysis=given[800].analysis)}))
    assert engine.report.hierarchy.home[105] == engine.report.hierarchy.home[800]


def test_resources_that_arrive_together_join_the_line_in_their_order():
    given = entries(lessons(), own=0.5)
    late = {item: given.pop(item) for item in (303, 302)}
    engine = mined(given)
    engine.update(Update(late))
    assert engine.outline.lines == [sorted(given | late)]


def titled(given, title):
    """Give each lesson the title that `title(subject, number)` makes."""
    return {
        item: replace(
            entry,
            analysis=replace(
                entry.analysis,
                text=f"\x05 {title(item // 100 - 1, item % 100)}{entry.analysis.text[1:]}",
            ),
        )
        for item, entry in given.items()
    }


def test_the_page_beside_a_folders_subfolders_names_it():
    given = entries(lessons(), lambda s, n: [f"{s + 1:02}", *([str(n)] if n else [])], own=0.7)
    given = titled(given, lambda s, n: word(n) if n else f"All About {NAMES[s]}")
    assert top_labels(mined(given)) == sorted(f"All About {name}" for name in NAMES)


def test_the_page_with_a_slugs_own_number_names_it():
    given = entries(lessons(), lambda s, n: [f"{s + 1:02}_{NAMES[s][:3]}_Etc"], own=0.7)
    given = titled(given, lambda s, n: f"{s + 1}.{n} Part" if n else f"{s + 1}. {NAMES[s]}")
    assert top_labels(mined(given)) == sorted(NAMES)


def test_a_page_that_only_counts_up_to_its_folders_number_names_nothing():
    given = entries(lessons(), lambda s, n: [f"{s + 1:02}-{NAMES[s]}"], own=0.7)
    given = titled(given, lambda s, n: f"{n + 1}. Zebra {word(10 * s + n)}")
    assert top_labels(mined(given)) == sorted(NAMES)


def test_a_name_that_the_teacher_wrote_out_stands_before_an_opening_pages():
    given = entries(lessons(), lambda s, n: [*in_units(s, n), *([str(n)] if n else [])], own=0.7)
    assert top_labels(mined(titled(given, lambda s, n: f"Read {word(s)}"))) == sorted(NAMES)


def test_a_restricted_opening_page_gives_no_name():
    given = entries(lessons(), lambda s, n: [f"{s + 1:02}", *([str(n)] if n else [])], own=0.7)
    given = titled(given, lambda s, n: word(n) if n else NAMES[s])
    given[100] = replace(given[100], restricted=True)
    assert set(NAMES) - set(top_labels(mined(given))) == {NAMES[0]}


def test_the_order_of_a_dozen_lessons_is_trusted():
    assert mined(entries(lessons(3)[:12], own=0.5)).outline.lines


@pytest.mark.parametrize("slug", ["week1-kr-01-tides", "01_spreadout"])
def test_a_slug_that_is_no_phrase_of_real_words_gives_way_to_a_mined_label(slug):
    labels = top_labels(mined(entries(lessons(), lambda s, n: in_units(s, n) if s else [slug])))
    assert len(labels) == len(NAMES)
    assert not any(label.lower() in slug.replace("-", " ") for label in set(labels) - {"Tides"})


def test_the_few_topics_beside_the_units_have_no_level_above_them():
    mined_tree = Hierarchy({1: None, 2: 1, 3: 1, 4: 3, 5: 3}, {10: 2, 11: 4, 12: 5, 13: 5})
    unit = Unit("/tides", True, {13: "Tides"})
    tree = Overlay().apply([unit], mined_tree, {}, (), {}, lambda: 6, 1)
    assert tree.parent == dict.fromkeys([2, 4, 5, 6])


@pytest.mark.parametrize(("start", "is_trusted"), [("", False), ("{at}-", True)])
def test_an_order_that_is_only_alphabetical_is_not_trusted(start, is_trusted):
    given = entries(lessons())
    for at, (item, entry) in enumerate(given.items()):
        path = f"{start.format(at=at)}{word(100 + at)}.md"
        given[item] = replace(entry, filing=replace(entry.filing, path=path))
    assert bool(mined(given).outline.lines) == is_trusted


def test_a_direction_in_place_of_a_units_name_is_no_label():
    direction = "You must read these pages to continue"
    labels = top_labels(
        mined(entries(lessons(), lambda s, n: in_units(s, n) if s else [direction]))
    )
    assert len(labels) == len(NAMES)
    assert direction not in labels


def test_series_in_one_folder_are_lined_up_by_what_they_teach():
    given = entries(sorted(lessons(), key=lambda lesson: lesson[1] % 2))
    for item, entry in given.items():
        path = f"{'lecture' if item % 2 else 'lab'}{item // 100}_{item % 100}.md"
        given[item] = replace(entry, filing=replace(entry.filing, path=path))
    [line] = mined(given).outline.lines
    assert np.corrcoef([item // 100 for item in line], range(len(line)))[0, 1] > 0.95


def test_numbers_such_as_2_1_make_units_of_a_flat_folder():
    given = entries(shuffled(lessons()), own=0.2)
    numbered = {
        item: replace(entry, filing=replace(entry.filing, chapter=str(item // 100)))
        for item, entry in given.items()
    }
    assert f_measure(mined(given)) < f_measure(mined(numbered)) == 1


def test_a_page_about_the_course_itself_joins_no_unit():
    def page(title):
        text = lesson(2, 9).text.replace("\x05", f"\x05 {title}", 1)
        return Entry(replace(lesson(2, 9), text=text), filing=Filing(0, ("General",), "course"))

    for title, joins in (("Course Terms of Use", False), ("More Notes", True)):
        home = mined(entries(lessons(), in_units) | {1: page(title)}).report.hierarchy.home
        assert home.get(1) == (home[300] if joins else None)


@pytest.mark.parametrize(("apart", "topics"), [(True, 3), (False, 1)])
def test_a_unit_of_middling_size_is_divided_only_where_its_clusters_are_apart(apart, topics):
    items = range(16)
    clusters = Hierarchy({1: None, 2: None}, {item: 1 + item % 2 for item in items})
    steps = (2, 4, 6, 8) if apart else (1, 2, 3, 4)
    neighbours = {item: [(item + step) % 16 for step in steps] for item in items}
    unit = Unit("/tides", False, dict.fromkeys(items, "Tides"))
    tree = Overlay().apply([unit], clusters, {}, (), neighbours, count(3).__next__, 1)
    assert len(tree.parent) == topics
