"""Texts for the engine's tests: the sample course, and made-up ones."""

import random
from functools import cache
from pathlib import Path

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.changes import KnownTopic
from phrasemine_app.engine.dig.matches import maximal_matches
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.text.analysis import analyse
from phrasemine_app.formats.reading import read_file

SAMPLE = Path(__file__).parents[2] / "elearning_site" / "sample_course"

UNRELATED = {
    "Sourdough": "Feed the starter with flour and water, fold the dough, and bake it in an oven.",
    "Chess openings": "White takes the centre with a pawn, then develops a knight and castles.",
    "Tides": "The pull of the moon raises the sea twice a day along most of the coast.",
    "Sonnets": "A sonnet has fourteen lines of verse, and its argument turns before the couplet.",
    "Knitting": "Cast on forty stitches of wool, and purl every second row to make a scarf.",
    "Volcanoes": "Magma rises through the crust and erupts as lava, ash and poisonous gas.",
}


def entry(title, text="", *, restricted=False, language="en"):
    blocks = [Block(paragraph) for paragraph in text.split("\n\n") if paragraph]
    return Entry(analyse(title, blocks, language), restricted)


@cache
def _documents():
    return [read_file(path.name, path.read_bytes()) for path in sorted(SAMPLE.glob("*/*.md"))]


@cache
def lesson(number, extra="", restricted=False):
    """Lessons 0 to 14 are biology, and then come economics, physics and Python."""
    document = _documents()[number]
    blocks = [
        *([Block(extra, "heading"), Block(f"{extra}. " * 5)] if extra else []),
        *document.blocks,
    ]
    return Entry(analyse(document.title, blocks, "en"), restricted)


def made_up(subject, number, words=60):
    """Clauses in one subject's own words, with no title."""
    chance = random.Random(f"{subject} {number}")
    terms = [f"{subject}{a} {subject}{b}x" for a, b in zip("bcdfghjk", "lmnpqrtv", strict=True)]
    return " ".join(f"{chance.choice(terms)}," for _ in range(words // 2)) + f" own{number}z."


def matches(dig, first, second):
    a, b = dig.paths(first), dig.paths(second)
    return maximal_matches(a.stem.tolist(), a.follows, b.stem.tolist(), b.follows)


class Course:
    """An engine with what a store would hold after applying its changes."""

    def __init__(self, entries=(), engine=None, title=""):
        self.engine, self.title = engine or Engine(), title
        self.topics, self.resources, self.keyphrases, self.redirects = {}, {}, {}, {}
        self.terms, self.corrections = {}, []
        self.update(dict(entries))

    def update(self, entries=(), removed=()):
        update = Update(dict(entries), list(removed), list(self.corrections), self.title)
        changes = self.engine.update(update)
        for number, successor in changes.retired.items():
            self.topics.pop(number, None)
            self.redirects[number] = successor
        for resource in changes.removed:
            del self.resources[resource], self.keyphrases[resource]
        for number in changes.concepts.gone_terms:
            del self.terms[number]
        self.topics |= {topic.number: topic for topic in changes.topics}
        self.resources |= {resource.id: resource for resource in changes.resources}
        self.keyphrases |= changes.keyphrases
        self.terms |= {term.number: term.phrase for term in changes.concepts.terms}
        return changes

    def rebuild(self, entries):
        """Go on with a new engine that inherits the topics."""
        known = [
            KnownTopic(
                number,
                topic.parent,
                topic.label.text if topic.label else "",
                tuple(resource for resource, home in self.homes().items() if home == number),
            )
            for number, topic in self.topics.items()
        ]
        self.engine = Engine.inheriting(known, max([0, *self.topics, *self.redirects]) + 1)
        self.terms = {}
        return self.update(entries)

    def correct(self, *corrections):
        self.corrections += corrections
        return self.update()

    def undo(self):
        self.corrections.pop()
        return self.update()

    def home(self, resource):
        return self.resources[resource].home

    def homes(self):
        return {resource: state.home for resource, state in self.resources.items()}

    def labels(self):
        return {n: t.name or (t.label and t.label.text) for n, t in self.topics.items()}

    def lineage(self, number):
        while number is not None:
            yield number
            number = self.topics[number].parent

    def members(self, number):
        return tuple(r for r, home in sorted(self.homes().items()) if number in self.lineage(home))

    def phrases(self):
        """Every label, topic keyphrase and concept term."""
        named = [topic.label for topic in self.topics.values() if topic.label]
        keyphrases = [phrase for topic in self.topics.values() for phrase in topic.keyphrases]
        return [*named, *keyphrases, *self.terms.values()]

    def words(self):
        return " ".join(phrase.text for phrase in self.phrases()).lower()


def sample_course(numbers=range(60)):
    return Course({number: lesson(number) for number in numbers})
