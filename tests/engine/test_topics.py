"""What people see: which resources go together, under what name, and how still it holds."""

import unicodedata

import pytest

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.pipeline import Engine
from tests.engine.lessons import UNRELATED, Course, entry, lesson, made_up, sample_course

FOOTER = "Copyright Acme Open University. Licensed under the Creative Commons attribution licence."
UNRELATED_ENTRIES = dict(enumerate(entry(*pair) for pair in UNRELATED.items()))


def test_the_sample_course_falls_into_its_four_subjects():
    course = sample_course()
    tops = [number for number, topic in course.topics.items() if topic.parent is None]
    assert sorted(map(course.members, tops)) == [tuple(range(s, s + 15)) for s in (0, 15, 30, 45)]
    labels = list(course.labels().values())
    assert len(set(labels)) == len(labels)
    assert "sample" not in course.words()


def test_labels_and_keyphrases_are_written_as_people_write_them():
    texts = ["Carts obey the laws of motion.", "Rockets obey the laws of motion, as does DNA."]
    course = Course(enumerate(entry("The laws of motion", text) for text in texts))
    assert list(course.labels().values()) == ["Laws of Motion"]
    assert course.keyphrases[1][0] == "laws of motion"
    assert "DNA" in course.keyphrases[1]


def test_a_name_keeps_its_capital_beside_a_common_word_with_the_same_stem():
    course = Course({1: entry("Newton's Second Law", "The second law gives a force in newtons.")})
    assert "Newton's second law" in course.keyphrases[1]


def test_six_unrelated_resources_stay_apart():
    assert len(set(Course(UNRELATED_ENTRIES).homes().values()) - {None}) == 6


@pytest.mark.parametrize("one_by_one", [False, True])
@pytest.mark.parametrize("others", [0, 60])
def test_fifty_identical_resources_stay_together(one_by_one, others):
    course = sample_course(range(others))
    copies = {100 + n: entry(f"Tides {n}", UNRELATED["Tides"]) for n in range(50)}
    for batch in [{key: copy} for key, copy in copies.items()] if one_by_one else [copies]:
        course.update(batch)
    assert course.members(course.home(100)) == tuple(copies)
    assert "Tides" in course.labels()[course.home(100)]


def test_a_second_upload_is_flagged_and_takes_over_when_the_first_goes():
    course = sample_course()
    before = course.homes()
    course.update({100: lesson(7)})
    assert course.homes() == before | {100: before[7]}
    assert course.resources[100].duplicate_of == 7
    course.update(removed=[7])
    assert (course.home(100), course.resources[100].duplicate_of) == (before[7], None)


@pytest.mark.parametrize("size", [0, 1, 2, 5])
def test_a_tiny_course_has_named_topics(size):
    course = sample_course(range(size))
    assert all(course.homes().values())
    assert all(course.labels().values())
    assert len(course.topics) <= (size + 1) // 2


def test_resources_with_nothing_to_say_make_no_blank_label():
    course = Course(enumerate([entry("", "the"), entry("1", "1"), entry(""), entry("Example")]))
    assert course.topics == {}
    assert set(course.homes().values()) == {None}


def test_two_topics_with_one_dominant_phrase_get_distinct_labels():
    course = Course(
        {n: entry("Field work", made_up("geo" if n % 2 else "soc", n)) for n in range(10)}
    )
    assert len(set(course.labels().values())) == len(course.topics) == 2


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_footer_and_the_courses_title_join_nothing_and_label_nothing(one_by_one):
    entries = {
        n: entry(title, f"General Studies\n\n{text}\n\n{FOOTER}")
        for n, (title, text) in enumerate(UNRELATED.items())
    }
    course = Course(title="General Studies")
    for batch in [{key: value} for key, value in entries.items()] if one_by_one else [entries]:
        course.update(batch)
    assert len(set(course.homes().values())) == 6
    shown = course.words() + str(course.keyphrases).lower()
    assert not any(word in shown for word in ("acme", "commons", "licen", "studies"))


@pytest.mark.parametrize(
    ("course_title", "title", "footer"),
    [
        ("Modern Science", "Modern Science - Week {n} - {title}", ""),
        ("Geoscience", "Geoscience: {title}", ""),
        ("", "SCI101 {title}", ""),
        ("", "{title}", "Riverside Community College · {title} · Slide {n}"),
        ("", "{title}", "Riverside Community College handout{n}x"),
    ],
)
def test_a_heading_or_footer_that_varies_is_boilerplate_too(course_title, title, footer):
    entries = {
        n: entry(title.format(n=n, title=name), f"{text}\n\n{footer.format(n=n, title=name)}")
        for n, (name, text) in enumerate(UNRELATED.items())
    }
    course = Course(entries, title=course_title)
    assert len(set(course.homes().values())) == 6
    assert not any(word in course.words() for word in ("science", "sci101", "riverside"))


def test_many_versions_of_a_handout_are_flagged_and_form_no_topic():
    course = sample_course()
    homes = course.homes()
    course.update({100 + n: lesson(22, f"Revision{n}x") for n in range(5)})
    assert course.homes() == homes | dict.fromkeys(range(100, 105), homes[22])
    assert {course.resources[100 + n].duplicate_of for n in range(5)} == {22}


def test_no_label_is_made_of_either_languages_stop_words():
    spanish = [
        "La energía de un cuerpo es la que tiene por su masa y por la velocidad que lleva.",
        "Si la masa de un cuerpo es mayor, su energía es mayor con la misma velocidad.",
    ]
    entries = {n: lesson(n) for n in range(5)} | {
        5: entry("", spanish[0]),
        6: entry("", spanish[1]),
    }
    course = Course(entries)
    assert course.home(5) == course.home(6) != course.home(0)
    stop_words = {"la", "de", "un", "que", "es", "su", "por", "the", "of", "and", "y"}
    for phrase in course.phrases():
        words = phrase.text.lower().split()
        assert stop_words.isdisjoint([words[0], words[-1]])


def test_an_accented_phrase_is_one_phrase_however_it_is_encoded():
    titles = ["Café scientifique", unicodedata.normalize("NFD", "Café scientiﬁque")]
    course = Course(enumerate(entry(t, f"Talk {n}: {t}.") for n, t in enumerate(titles)))
    assert list(course.labels().values()) == ["Café Scientifique"]


def test_chinese_labels_are_short():
    chapters = {
        "正则表达式": "正则表达式用于在字符串中查找模式。我们用正则表达式提取字符串中的数字。",
        "正则表达式的匹配": "正则表达式可以匹配字符串中的字符，也可以从字符串中提取模式。",
        "细胞的结构": "细胞膜包围着细胞质，细胞核控制细胞的活动，线粒体为细胞提供能量。",
        "第五章 细胞分裂": "细胞分裂时，细胞核先分开，然后细胞质和细胞膜也分开，形成两个细胞。",
    }
    course = Course(enumerate(entry(*pair) for pair in chapters.items()))
    assert course.home(0) == course.home(1) != course.home(2) == course.home(3)
    assert "正则表达式" in course.labels()[course.home(0)]
    assert "第五章" not in course.words()
    assert all(0 < len(label) <= 12 for label in course.labels().values())


@pytest.mark.parametrize("size", [8, 20, 60])
def test_one_unrelated_resource_moves_and_renames_nothing(size):
    course = sample_course(range(size))
    homes, labels = course.homes(), course.labels()
    course.update({100: UNRELATED_ENTRIES[1]})
    assert homes.items() <= course.homes().items()
    assert labels.items() <= course.labels().items()
    assert course.home(100) not in labels


def test_deleting_two_of_a_topics_resources_leaves_every_topic_as_it_was():
    course = sample_course()
    homes, labels = course.homes(), course.labels()
    topic = next(home for home in homes.values() if len(course.members(home)) == 5)
    course.update(removed=course.members(topic)[:2])
    assert course.homes().items() <= homes.items()
    assert course.labels().keys() == labels.keys()


def test_an_emptied_topic_retires_and_returns_with_its_resources():
    course = sample_course()
    topic = course.home(0)
    members = course.members(topic)
    assert topic in course.update(removed=members).retired
    course.update({member: lesson(member) for member in members})
    assert course.home(0) == topic


@pytest.mark.parametrize("how", ["deleted", "edited", "restricted"])
def test_a_withdrawn_resources_own_words_show_nowhere(how):
    secret = "Zebrafish husbandry"
    course = Course({0: lesson(0, secret), 1: lesson(1), 2: entry(secret, f"{secret} in a cell.")})
    assert "zebrafish" in course.words()
    if how == "deleted":
        course.update(removed=[0, 2])
    elif how == "edited":
        course.update({0: lesson(0), 2: lesson(2)})
    else:
        course.update({0: lesson(0, secret, True), 2: entry(secret, restricted=True)})
    assert "zebrafish" not in course.words()


def test_a_preview_names_the_topic_that_a_draft_would_join_and_changes_nothing():
    course = sample_course(n for n in range(60) if n != 17)
    stored = codec.dump(course.engine)
    topic = course.engine.preview(lesson(17).analysis)
    assert course.engine.preview(UNRELATED_ENTRIES[1].analysis) is None
    assert codec.dump(course.engine) == stored
    course.update({17: lesson(17)})
    assert course.home(17) == topic


def test_an_empty_engine_previews_nothing():
    assert Engine().preview(lesson(0).analysis) is None


def test_a_copy_passes_to_a_new_original_when_many_resources_go_at_once():
    course = Course(
        {**{number: lesson(number) for number in range(12)}, 20: lesson(0), 21: lesson(0)}
    )
    course.update(removed=[0, 8, 9, 10, 11])
    assert [course.resources[copy].duplicate_of for copy in (20, 21)] == [None, 20]
    assert all(set(state.related) <= course.resources.keys() for state in course.resources.values())
