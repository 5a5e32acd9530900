"""Programs and data go with the lessons that they support."""

import pytest
from msgspec.structs import replace

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.corrections import Division, Pin, Regroup, Subject
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.outline.supporting import supporting_files
from phrasemine_app.engine.pipeline import Entry, Update
from phrasemine_app.engine.text.analysis import analyse
from tests.engine.lessons import Course
from tests.engine.outline.courses import entries, lesson, lessons, word


def program(subject, number):
    """It has a few of a subject's words, and far more that every program has."""
    own = [word(1000 * (subject + 1) + number + step) for step in range(6)]
    code = Block(", ".join([*own, *(word(20_000 + 7 * number + n) for n in range(30))]), "code")
    path = f"code/example{subject}{number}.py"
    filing = Filing(99, ("code",), "course", "code", path, digest=path)
    return Entry(analyse(path, [code], "en"), filing=filing)


def programs():
    return {1000 + 10 * s + n: program(s, n) for s in range(8) for n in range(3)}


def subject_of_topic(course, item):
    return {member // 100 - 1 for member in course.members(course.home(item)) if member < 1000}


@pytest.mark.parametrize("together", [True, False])
def test_programs_join_their_lessons_and_change_no_topic(together):
    taught = entries(lessons(), own=0.6)
    course = Course(taught | programs() if together else taught)
    course.update({} if together else programs())
    assert [subject_of_topic(course, item) for item in programs()] == [
        {item // 10 - 100} for item in programs()
    ]
    assert len(set(course.homes().values())) == 8
    assert all(state.duplicate_of is None for state in course.resources.values())
    assert all(max(topic.label.sources) < 1000 for topic in course.topics.values())


def test_a_program_is_related_to_its_lesson_and_finds_another_when_that_goes():
    course = Course(entries(lessons(), own=0.6) | programs())
    lead = course.resources[1020].related[0]
    course.update(removed=[lead])
    assert course.resources[1020].related[0] in set(range(300, 306)) - {lead}
    assert subject_of_topic(course, 1020) == {2}


def test_a_copy_of_a_program_is_a_duplicate_until_the_first_is_deleted():
    course = Course(entries(lessons(), own=0.6) | {1000: program(0, 0), 1001: program(0, 0)})
    assert course.resources[1001].duplicate_of == 1000
    course.update(removed=[1000])
    assert course.resources[1001].duplicate_of is None
    assert subject_of_topic(course, 1001) == {0}


def found_among(paths):
    kinds = {"py": "code", "csv": "attachment", "key": "attachment"}
    filings = {p: Filing(0, kind=kinds.get(p.rpartition(".")[2], "page"), path=p) for p in paths}
    return supporting_files(filings)


def test_only_a_folder_of_little_else_makes_data_of_a_text_or_an_attachment():
    taught = [*(f"notes/{n}.md" for n in range(5)), "notes/6.txt", "notes/7.key", "code/lab.md"]
    data = [*(f"code/{n}.py" for n in range(6)), "code/in/poem.txt", "code/a.csv", "notes/1.py"]
    assert found_among([*taught, *data]) == set(data)


def test_programs_with_few_lessons_are_the_course():
    assert found_among(["README.md", *(f"code/{n}.py" for n in range(30))]) == set()


def test_programs_in_a_teachers_unit_stay_there():
    given = entries(lessons(), lambda subject, number: [f"Unit {subject}"], own=0.6)
    stray = program(0, 0)
    given[1000] = replace(stray, filing=replace(stray.filing, section=("Unit 5",)))
    assert subject_of_topic(Course(given), 1000) == {5}


def test_whatever_is_in_a_folder_named_for_data_is_data():
    data = ["episodes/exercise-data/poem.txt", "episodes/fig/tree.key"]
    assert found_among([*(f"episodes/{n}.md" for n in range(5)), *data]) == set(data)


def test_a_file_of_numbers_goes_with_the_program_before_it():
    course = Course(entries(lessons(), own=0.6) | {1000: program(3, 0), 1001: numbers_file()})
    assert subject_of_topic(course, 1001) == {3}


def test_a_folder_of_programs_is_named_by_its_shorthand():
    def filed(subject, number):
        return [["pdo", "crud", "rrc", "xhr"][subject]]

    course = Course(entries(lessons()[:24], filed, lambda subject, number: "code", own=0.6))
    assert sorted(course.labels().values()) == ["CRUD", "PDO", "RRC", "XHR"]


def test_a_folder_of_only_programs_is_no_unit_beside_those_of_lessons():
    given = entries(lessons(), lambda subject, number: [f"Unit {subject}"], own=0.6)
    for n in range(3):
        each = program(2, n)
        given[1000 + n] = replace(each, filing=replace(each.filing, section=("fibos",)))
    assert subject_of_topic(Course(given), 1000) == {2}


def numbers_file():
    return Entry(analyse("zzkq", [], "en"), filing=Filing(99, kind="code", path="zzkq.py"))


def pin(course, resource, beside):
    topic = course.home(beside)
    course.correct(Pin(resource, Subject(topic, course.members(topic))))


def test_a_rebuild_keeps_a_program_in_its_topic_though_a_closer_lesson_has_come():
    given = entries(lessons(), own=0.6) | {1000: program(0, 0)}
    course = Course(given)
    text = [Block(". ".join(word(20_000 + n) for n in range(30))), Block(lesson(5, 9, 0.9).text)]
    given[650] = Entry(analyse("", text, "en"), filing=Filing(50))
    course.update({650: given[650]})
    homes = course.homes()
    assert homes[650] != homes[1000]
    course.rebuild(given)
    assert course.homes() == homes


def test_a_copy_of_a_program_is_flagged_when_it_comes_later():
    course = Course(entries(lessons(), own=0.6) | {1000: program(0, 0)})
    course.update({1001: program(0, 0), 1002: program(0, 1)})
    assert [course.resources[item].duplicate_of for item in (1001, 1002)] == [1000, None]


def test_a_file_of_numbers_keeps_its_topic_when_it_is_saved_again():
    course = Course(entries(lessons(), own=0.6) | {1000: program(3, 0), 1001: numbers_file()})
    course.update({1001: numbers_file()})
    assert subject_of_topic(course, 1001) == {3}


def test_a_file_of_numbers_that_comes_alone_makes_no_topic():
    course = Course(entries(lessons(), own=0.6))
    course.update({1001: numbers_file()})
    assert course.home(1001) is None


def test_a_file_is_supporting_while_it_is_in_a_folder_of_data():
    engine = Course(entries(lessons(), own=0.6)).engine
    engine.update(Update({1000: Entry(lesson(2, 9, 0.6), filing=Filing(99, path="a.txt"))}))
    for path, is_supporting in (("data/a.txt", True), ("notes/a.txt", False)):
        engine.update(Update(refiled={1000: Filing(99, path=path)}))
        assert engine.clustering.index.is_supporting(1000) == is_supporting
        assert engine.report.hierarchy.home[1000] == engine.report.hierarchy.home[300]


def test_moving_a_lesson_takes_its_programs_but_for_those_filed_elsewhere():
    given = entries(lessons(), lambda subject, number: [f"Unit {subject}"], own=0.6)
    loose, stray = program(0, 0), program(0, 1)
    stray = replace(stray, filing=replace(stray.filing, section=("Unit 5",)))
    course = Course(given | {1000: loose, 1001: stray})
    for lead in {course.resources[item].related[0] for item in (1000, 1001)}:
        pin(course, lead, beside=400)
    assert [course.home(1000), course.home(1001)] == [course.home(400), course.home(600)]


def test_moving_a_program_takes_its_copy():
    course = Course(entries(lessons(), own=0.6) | {1000: program(0, 0), 1001: program(0, 0)})
    pin(course, 1000, beside=400)
    assert course.home(1001) == course.home(400)


def test_a_later_program_joins_its_lessons_part_of_a_divided_topic():
    course = Course(entries(lessons(), own=0.6) | {1000: program(0, 0)})
    lead, topic = course.resources[1000].related[0], course.home(1000)
    members = tuple(range(100, 106))
    parts = Subject(-1, (lead,)), Subject(-2, tuple(set(members) - {lead}))
    course.correct(Regroup(divisions=(Division(Subject(topic, members), parts),)))
    assert course.home(1000) == course.home(lead) == -1


def test_programs_that_follow_a_page_about_the_course_make_no_topic():
    given = entries(lessons(), lambda subject, number: [f"Unit {subject}"], own=0.6)
    for number, title in enumerate(["Readme", "Syllabus"]):
        text = Block(". ".join(word(20_000 + 10 * number + n) for n in range(30)))
        given[number] = Entry(analyse(title, [text], "en"), filing=Filing(90 + number))
    course = Course(given | {1000: program(20, 0), 1001: program(20, 1)})
    assert len(course.topics) == 8
