"""Which resource a topic's summary quotes."""

import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine.text.summary import passages
from phrasemine_app.engine.text.words import content_stems
from phrasemine_app.models import Topic
from phrasemine_app.services.mining.summaries import _is_about
from tests.conftest import SUBJECTS

NAMES = {"cells": "Cell Biology", "markets": "Markets", "motion": "Motion"}
OPENING = "Every living body rests on tiny compartments."
DEFINITION = "Cell biology is the study of the ribosome, the cytoplasm and every other organelle."


@pytest.fixture
def build(course, add_lesson, mine):
    """Mine three units of instructions. The first opens with `first`, and holds `extra`."""

    def build(first=None, extra=""):
        for unit, (subject, name) in enumerate(NAMES.items(), 1):
            section, terms = [f"Unit {unit}: {name}"], SUBJECTS[subject].split(", ")
            if first and unit == 1:
                add_lesson(subject, 9, section=section, **first)
            for number in range(5):
                body = " ".join(
                    f"Read about {term}." for term in terms[:number] + terms[number + 1 :]
                )
                body += f" Ask the {subject[:3]}{'bcdfg'[number]}on." * 3
                body += f"\n\n{extra}" if (unit, number) == (1, 1) else ""
                add_lesson(subject, number, section=section, body=body)
        mine(course)
        return lambda: Topic.objects.get(label="Cell Biology", retired=False).summary

    return build


def test_a_topic_of_instructions_has_no_summary(build, course):
    assert build()() == ""
    assert set(course.placements.values_list("summary", flat=True)) == {""}


def test_any_of_several_members_may_supply_it(build):
    assert build(extra=DEFINITION)() == DEFINITION


@pytest.mark.parametrize(
    "title", ["Unit 1: Cell Biology", "Overview", "Introduction to Cell Biology"]
)
def test_a_units_introduction_comes_first(build, title):
    body = f"{OPENING} Read about each organelle.\n\nThis unit should take 5 hours."
    assert build({"title": title, "body": body}, DEFINITION)() == OPENING


def test_the_introduction_need_not_be_the_very_first(build, add_lesson):
    add_lesson("cells", 8, section=["Unit 1: Cell Biology"], body="Read about the ribosome.")
    assert build({"title": "Cell Biology", "body": OPENING}, DEFINITION)() == OPENING


def test_a_first_resource_on_something_else_is_no_introduction(build):
    assert build({"title": "Ribosome", "body": OPENING}, DEFINITION)() == DEFINITION


def test_an_introduction_is_quoted_only_while_every_learner_may_read_it(build, course, mine):
    summary = build({"title": "Overview", "body": OPENING, "restricted": True}, DEFINITION)
    introduction = course.resources.get(key="cells-9")
    for restricted, wanted in (True, DEFINITION), (False, OPENING), (True, DEFINITION):
        introduction.restricted = restricted
        introduction.save()
        mine(course)
        assert summary() == wanted


def test_an_edit_to_a_member_that_was_not_quoted_can_supply_one(build, course, mine):
    summary = build()
    lesson = course.resources.get(key="cells-0")
    lesson.body += f"\n\n{DEFINITION}"
    lesson.save()
    mine(course)
    assert summary() == DEFINITION


@pytest.mark.parametrize(
    ("text", "suits_a_broad_topic"),
    [("Geology is the study of rocks.", True), ("A fault is a geological fracture.", False)],
)
def test_a_broad_topic_is_not_summed_up_by_a_passing_mention(text, suits_a_broad_topic):
    (passage,), label = passages([Block(text)], "en"), content_stems("Geology", "en")
    assert _is_about(passage, label, is_broad=False)
    assert _is_about(passage, label, is_broad=True) == suits_a_broad_topic
