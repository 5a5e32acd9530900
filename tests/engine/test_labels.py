"""What a topic is called: whole noun phrases, as their authors wrote them."""

import numpy as np
import pytest
from msgspec.structs import replace

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import KnownTopic
from phrasemine_app.engine.contract.corrections import Ban
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.pipeline import Engine, Update
from tests.engine.lessons import UNRELATED, Course, entry, lesson, made_up, sample_course


def label_of(*texts):
    (label,) = Course(enumerate(entry(*pair) for pair in texts)).labels().values()
    return label


def filed(*names):
    """The sample course, with each of its four subjects in a section."""
    return {n: replace(lesson(n), filing=Filing(n, (names[n // 15],))) for n in range(60)}


def top_label(course, resource):
    return course.labels()[[*course.lineage(course.home(resource))][-1]]


def test_world_war_i_keeps_its_numeral():
    assert (
        label_of(
            ("Causes of World War I", "Alliances led to World War I, and trenches followed."),
            ("World War I at Sea", "Blockades in World War I starved the trenches of supplies."),
            ("After World War I", "I think that the treaty after World War I broke the alliances."),
        )
        == "World War I"
    )


def test_two_names_that_a_dash_joins_stay_together():
    texts = ("Air obeys Navier–Stokes in a pipe.", "Solve Navier–Stokes on a grid, for a pipe.")
    assert label_of(*(("Navier–Stokes", text) for text in texts)) == "Navier-Stokes"


def test_the_letter_of_a_part_is_no_part_of_a_name_unless_the_text_says_it():
    def named(subject, said):
        texts = (f"{said} is found in {food}. " * 30 for food in ("liver", "kale", "eggs"))
        return label_of(*((f"{subject} A", text) for text in texts))

    assert (named("Vitamin", "Vitamin A"), named("Retinol", "Retinol")) == ("Vitamin A", "Retinol")


def test_lessons_on_the_mean_are_called_that():
    assert (
        label_of(
            (
                "The mean",
                "The mean of a population is its total over its size. Outliers move the mean.",
            ),
            (
                "Estimating the mean",
                "A survey estimates the mean of a population. The mean varies.",
            ),
        )
        == "Mean"
    )


def test_lessons_on_lists_are_called_that():
    assert (
        label_of(
            ("Lists", "A list holds items in order. Lists grow, and an index picks from a list."),
            (
                "Nested lists",
                "An outer list holds inner lists. Index the outer list, then the list.",
            ),
        )
        == "Lists"
    )


def test_a_heading_in_capitals_gets_those_of_a_heading():
    assert (
        label_of(
            ("DNA REPAIR", "Enzymes find damage in DNA, and repair follows within minutes."),
            ("DNA REPAIR", "Without repair, damage to DNA builds up until enzymes fail."),
        )
        == "DNA Repair"
    )


@pytest.mark.parametrize(
    ("title", "text", "unwanted"),
    [
        ("{title} | Riverside Academy", "{text}", "riverside"),
        ("GMT20240301-09000{n} Recording", "{text}", "gmt"),
        ("{title} NotasClase", "{text} " * 8, "notasclase"),
        ("{title}", "Ann Lee: Yes. Ann Lee: {text} Ann Lee: So. Ann Lee: Right.", "lee"),
        ("{title}", r"{text} Then $\frac{{\mathbf{{a}}}}{{b}} \cdot c$ holds.", "mathbf"),
        ("{title}", "{text} Click the banner{n}x at the bottom of the webpage.", "banner"),
        ("{title}", "{text} Watch the closing segment{n}x of this video.", "segment"),
    ],
)
def test_what_is_not_the_subject_is_in_no_label_or_keyphrase(title, text, unwanted):
    # Two resources are too few for it to be found out as boilerplate.
    pairs = [*enumerate(UNRELATED.items())]
    entries = {n: entry(*pair) for n, pair in pairs[2:]} | {
        n: entry(title.format(n=n, title=name), text.format(n=n, text=own))
        for n, (name, own) in pairs[:2]
    }
    course = Course(entries)
    assert course.keyphrases[0]
    assert unwanted not in course.words() + str(course.keyphrases).lower()


def test_alternatives_are_other_labels_from_the_topics_own_resources():
    course = sample_course()
    for number, topic in course.topics.items():
        texts = [each.text for each in topic.alternatives]
        assert len(set(texts) - set(course.labels().values())) == len(texts) == 5
        assert {s for each in topic.alternatives for s in each.sources} <= {*course.members(number)}


def test_a_teachers_name_is_used_as_written_and_follows_its_section():
    course = Course(filed("Unit 1: Life, up close", "02-economics", "03-phys", "Unit 4: Python"))
    assert [top_label(course, n) for n in (0, 15)] == ["Life, up close", "Economics"]
    assert top_label(course, 30) != "Phys"
    course.update({n: each for n, each in filed("Unit 1: Biology", *"bcd").items() if n < 15})
    assert top_label(course, 0) == "Biology"


def test_a_teachers_name_gives_way_to_a_ban_and_returns():
    course = Course(filed("Life Science", "Economics", "Mechanics", "Python"))
    course.correct(Ban("life science"))
    assert top_label(course, 0) not in ("", None, "Life Science")
    course.undo()
    assert top_label(course, 0) == "Life Science"


def test_meaning_picks_among_the_candidates_and_a_replay_needs_no_model():
    near, far = (row.tobytes() for row in np.eye(2, dtype="<f2"))
    entries = {n: replace(lesson(n), embedding=near) for n in range(4)}
    update, engine = Update(entries), Engine()
    changes = engine.update(
        update, lambda texts: [near if t == "Organelles" else far for t in texts]
    )
    assert "Organelles" in [topic.label.text for topic in changes.topics]
    assert "Organelles" not in [t.label.text for t in Engine().update(Update(entries)).topics]
    assert Engine().update(codec.load(codec.dump(update), Update)) == changes


def test_a_spanish_adjective_is_not_offered_without_its_noun():
    texts = {
        "Momento lineal y angular": "Se conserva el momento lineal y angular de un cuerpo.",
        "Giro de un cuerpo": "El momento angular de un cuerpo crece con la velocidad angular.",
    }
    (topic,) = Course(enumerate(entry(*p, language="es") for p in texts.items())).topics.values()
    offered = {each.text for each in (topic.label, *topic.alternatives)}
    assert "Momento angular" in offered
    assert "Angular" not in offered


def test_no_file_name_identifier_or_kind_of_page_is_in_a_label():
    text = "Call read_rides from the rides.py file. The rides.py file has read_rides for a bus. "
    label = label_of(*((f"Module {n} - Solution", text * 3 + w) for n, w in enumerate("xyz")))
    assert not {"module", "solution", "py", "read_rides"} & set(label.lower().split())


SHARING = {
    "Licensing": "Licensing lets others reuse it. Strict licensing asks them to share alike.",
    "Citation": "Citation gives credit for it. A citation names the release and its year.",
    "Hosting": "Hosting keeps it online. Paid hosting adds backups and support.",
}


def in_one_topic(texts, label=""):
    entries = {n: entry(*pair) for n, pair in enumerate(texts.items())}
    return Course(entries, Engine.inheriting([KnownTopic(1, None, label, (*entries,))], 2))


def test_lessons_that_no_one_phrase_covers_are_listed_in_the_order_taught():
    assert in_one_topic(SHARING).labels() == {1: "Licensing, Citation and Hosting"}


@pytest.mark.parametrize("label", ["Hosting, Citation and Licensing", "Introduction to Hosting"])
def test_a_label_made_of_phrases_lasts_as_long_as_each_has_a_source(label):
    course = in_one_topic(SHARING, label)
    assert course.labels() == {1: label}
    course.update(removed=[2])
    assert "Hosting" not in course.labels()[1]


def test_a_title_that_asks_what_something_is_names_that_thing():
    texts = {
        "What Is Social Psychology?": "People change in company, and studies show how they do.",
        "Why Do We Conform?": "People follow a crowd, as social psychology has often shown.",
    }
    assert in_one_topic(texts).labels() == {1: "Social Psychology"}


def test_a_word_of_the_whole_course_names_only_the_lessons_that_open_it():
    def text(subject, number):
        return f"Python, in Python, {made_up(subject, number, 12)} With Python, x{number}y."

    subjects = ["zeb", "qid", "xof", "wug"]
    entries = {
        n: replace(entry("", text(subjects[n // 4], n)), filing=Filing(n)) for n in range(16)
    }
    course = Course(entries)
    offered = {
        n: {each.text for each in (topic.label, *topic.alternatives)}
        for n in (0, 8)
        for topic in [course.topics[course.home(n)]]
    }
    assert "Python" not in course.labels().values()
    assert "Introduction to Python" in offered[0] - offered[8]
