import random

import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine.pipeline import Entry
from phrasemine_app.engine.text.analysis import MARKS, analyse
from tests.engine.lessons import UNRELATED, Course, entry, lesson, sample_course

INSTRUCTION = (
    "Open the linked page and read it with care. Then answer the review questions at its end, "
    "and bring any that you could not answer to the next class, where we will discuss them."
)


def flags(course):
    return {
        key: state.duplicate_of for key, state in course.resources.items() if state.duplicate_of
    }


def words_of(number):
    return [word for word in lesson(number).analysis.text.split() if word not in MARKS]


def altered(words, seed, share=0.02):
    chance, words = random.Random(seed), list(words)
    for at in chance.sample(range(len(words)), round(share * len(words))):
        words[at] = "".join(chance.choices("bcdfgklmnprstvz", k=7))
    return " ".join(words)


@pytest.mark.parametrize(
    "titles",
    [
        ["Fermentation", "Glycolysis"],
        ["Laws of Inheritance", "Extensions of the Laws of Inheritance"],
        ["Genetics Lab, Exercise 1", "Genetics Lab, Exercise 2"],
        ["SQL IN Operator", "SQL BETWEEN Operator"],
    ],
)
def test_links_with_one_instruction_are_duplicates_only_under_one_title(titles):
    links = [entry(title, INSTRUCTION) for title in [*titles, titles[1]]]
    assert flags(Course(enumerate(links, 1))) == {3: 2}


@pytest.mark.parametrize("at_once", [True, False])
def test_many_copies_with_a_few_words_changed_have_one_original(at_once):
    course = sample_course(range(1, 30))
    copies = {key: entry(f"Copy {key}", altered(words_of(40), key)) for key in range(100, 200)}
    for some in [copies] if at_once else [[pair] for pair in copies.items()]:
        course.update(some)
    assert flags(course) == dict.fromkeys(range(101, 200), 100)


def test_a_text_in_another_format_is_a_duplicate():
    words = words_of(3)
    lines = [Block(" ".join(words[at : at + 7])) for at in range(0, len(words), 7)]
    stressed = [Block(line.text, emphasis=(line.text[:20],)) for line in lines]
    printed = entry("handout", " ".join(words))
    assert flags(Course({1: Entry(analyse("Slides", stressed, "en")), 2: printed})) == {2: 1}


def test_an_extract_and_the_same_words_in_another_order_are_not_duplicates():
    words = words_of(3)
    texts = [words, words[: len(words) * 2 // 3], words[::-1]]
    assert not flags(Course(enumerate([entry("Cells", " ".join(text)) for text in texts], 1)))


def test_a_long_licence_makes_no_two_texts_the_same():
    licence = " ".join(words_of(3)[:220])
    pages = [entry("Notes", f"{text}\n\n{licence}") for text in UNRELATED.values()]
    assert not flags(Course(enumerate(pages, 1)))


def test_a_text_that_repeats_itself_is_matched_whole():
    text = "row the boat " * 2000
    assert flags(Course({1: entry("Round", text), 2: entry("Song", f"{text} home")})) == {2: 1}
