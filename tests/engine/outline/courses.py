"""Courses whose neighbouring subjects share words, so that the texts alone leave doubt."""

import random

import numpy as np

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.text.analysis import analyse

NAMES = ["Tides", "Dunes", "Glaciers", "Rivers", "Volcanoes", "Caves", "Reefs", "Storms"]
SIZE = 6


def word(number):
    return "z" + "".join("bcdfghklmp"[int(digit)] for digit in str(number)) + "o"


def lesson(subject, number, own=0.3):
    """A text with this share of words from its subject. The rest are anyone's."""
    chance = random.Random(f"{subject} {number}")
    words = (
        word(1000 * (subject + 1) + chance.randrange(25))
        if chance.random() < own
        else word(chance.randrange(150))
        for _ in range(40)
    )
    return analyse("", [Block(". ".join(words))], "en")


def lessons(size=SIZE):
    """Each lesson's subject and number, in the order taught."""
    return [(subject, number) for subject in range(len(NAMES)) for number in range(size)]


def entries(items, section=lambda subject, number: (), kind=lambda subject, number: "page", **how):
    """By id, which tells the subject: 100 to 199 are on the first."""
    return {
        100 * (subject + 1) + number: Entry(
            lesson(subject, number, **how),
            filing=Filing(at, tuple(section(subject, number)), "course", kind(subject, number)),
        )
        for at, (subject, number) in enumerate(items)
    }


def mined(given):
    engine = Engine()
    engine.update(Update(given))
    return engine


def f_measure(engine):
    """Of the homes against the subjects."""
    homes = {}
    for item, home in engine.report.hierarchy.home.items():
        homes.setdefault(home, set()).add(item)
    subjects = [{item for item in engine.resources if item // 100 == n} for n in range(1, 9)]
    return np.mean(
        [max(2 * len(s & h) / (len(s) + len(h)) for h in homes.values()) for s in subjects]
    )


def top_labels(engine):
    topics = engine.report.topics.values()
    return sorted(topic.label.text for topic in topics if topic.parent is None and topic.label)
