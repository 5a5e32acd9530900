import random
from collections import Counter
from itertools import product

import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine.concepts.concept_index import MOST_CHILDREN
from phrasemine_app.engine.concepts.tree import DEPTH, WIDTH
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import ConceptChanges
from phrasemine_app.engine.contract.corrections import Ban
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.text.analysis import analyse

WORDS = [
    "z" + "".join(letters) + "x" for letters in product("bdgkmp", "aou", "bdgkmp", "aou", "rt")
]


def lesson(rng, unit):
    """Paragraphs in the words of one unit, of its subject of five units, and of any other."""
    own, subject = WORDS[60 + unit * 8 :][:8], WORDS[unit // 5 * 10 :][:10]
    words = [*rng.choices(own, k=30), *rng.choices(subject, k=10), rng.choice(WORDS)]
    rng.shuffle(words)
    phrase = f"{own[0]} {own[1]}" + rng.choice(["", "s"])
    return [Block(", ".join(words) + "."), Block(f"See the {phrase}.", emphasis=(phrase,))]


def prose(text, *emphasis):
    return [Block(text, emphasis=emphasis)]


class Course:
    """An engine, and its concepts as one who has only the reported changes would store them."""

    def __init__(self):
        self.engine, self.texts, self.restricted = Engine(), {}, set()
        self.concepts, self.terms, self.mentions = {}, {}, set()

    def update(self, lessons=None, removed=(), restricted=(), bans=(), title=""):
        lessons = lessons or {}
        entries = {k: Entry(analyse(title, b, "en"), k in restricted) for k, b in lessons.items()}
        self.last = Update(entries, list(removed), [Ban(phrase) for phrase in bans])
        for key in removed:
            self.texts.pop(key, None)
        self.texts |= {k: " ".join(b.text for b in blocks).lower() for k, blocks in lessons.items()}
        self.restricted = self.restricted - lessons.keys() | lessons.keys() & set(restricted)
        changes = self.engine.update(self.last).concepts
        self._store(changes)
        self._check()
        return changes

    @property
    def words(self):
        return {term.phrase.text.lower() for term in self.terms.values()}

    def retrieved_by(self, text):
        return {r for term, r in self.mentions if self.terms[term].phrase.text.lower() == text}

    def lineage(self, concept):
        return [] if concept is None else [concept, *self.lineage(self.concepts[concept].parent)]

    def _store(self, changes):
        for rows, gone, states in (
            (self.concepts, changes.gone_concepts, changes.concepts),
            (self.terms, changes.gone_terms, changes.terms),
        ):
            for number in gone:
                del rows[number]
            assert all(rows.get(state.number) != state for state in states)
            rows.update((state.number, state) for state in states)
        assert self.mentions.issuperset(changes.gone_mentions)
        assert self.mentions.isdisjoint(changes.mentions)
        kept = {mention for mention in self.mentions if mention[0] in self.terms}
        self.mentions = kept - set(changes.gone_mentions) | set(changes.mentions)

    def _check(self):
        for number, term in self.terms.items():
            [source] = term.phrase.sources
            assert source not in self.restricted
            assert (number, source) in self.mentions
        for term, resource in self.mentions:
            assert self.terms[term].phrase.text.lower() in self.texts[resource]
        children = Counter(concept.parent for concept in self.concepts.values())
        homes = {term.concept for term in self.terms.values()}
        assert homes <= self.concepts.keys()
        assert max(children.values(), default=0) <= MOST_CHILDREN
        for number, concept in self.concepts.items():
            assert number in homes or children[number] > 1
            assert len(self.lineage(number)) <= DEPTH
            assert concept.heads
            assert all(number in self.lineage(self.terms[t].concept) for t in concept.heads)
            if concept.parent is not None:
                assert set(concept.heads) != set(self.concepts[concept.parent].heads)


@pytest.fixture
def course():
    """Four subjects of five units, each of three lessons. Lesson n is of unit n // 3."""
    rng, course = random.Random(0), Course()
    course.update({key: lesson(rng, key // 3) for key in range(60)})
    return course


@pytest.mark.parametrize("seed", range(4))
def test_any_updates_leave_a_sound_hierarchy_that_a_restored_engine_also_reaches(seed):
    rng, course, bans, most = random.Random(seed), Course(), [], 0
    for _ in range(40):
        touched = rng.sample(range(50), rng.choice([0, 1, 1, 1, 2, 15]))
        lessons = {key: lesson(rng, rng.randrange(20)) for key in touched if rng.random() < 0.7}
        if rng.random() < 0.1:
            bans = rng.sample(WORDS[:220], 8)
        restored = codec.load(codec.dump(course.engine), Engine)
        removed = [key for key in touched if key not in lessons]
        changes = course.update(lessons, removed, rng.sample(range(50), 8), bans)
        assert restored.update(course.last).concepts == changes
        assert not any(ban in text for ban in bans for text in course.words)
        most = max(most, len(course.concepts))
    assert most > WIDTH
    course.update(removed=list(course.texts))
    assert (course.concepts, course.terms, course.mentions) == ({}, {}, set())


def test_the_broadest_concepts_are_the_subjects(course):
    subjects = {}
    for term in course.terms.values():
        top = course.lineage(term.concept)[-1]
        subjects.setdefault(top, set()).add(term.phrase.sources[0] // 15)
    assert sorted(map(sorted, subjects.values())) == [[0], [1], [2], [3]]


def test_a_save_adds_its_terms_and_moves_nothing(course):
    blocks = lesson(random.Random(1), unit=2) + prose("It needs an enzyme.", "enzyme")
    changes = course.update({99: blocks})
    assert course.retrieved_by("enzyme") == {99}
    assert 99 in course.retrieved_by(WORDS[60 + 2 * 8 + 3])
    assert changes.concepts == changes.gone_concepts == changes.gone_mentions == []


def test_a_lesson_on_something_new_becomes_a_concept_in_its_subject(course):
    terms = ["enzyme", "substrate", "catalyst"]
    blocks = prose(f"An enzyme, a substrate, a catalyst. {', '.join(WORDS[:10])}.", *terms)
    [concept] = course.update({99: blocks}).concepts
    assert {course.terms[head].phrase.text for head in concept.heads} < set(terms)
    sibling = next(term for term in course.terms.values() if term.phrase.text == WORDS[0])
    assert course.lineage(concept.number)[-1] == course.lineage(sibling.concept)[-1]


def test_an_update_that_changes_nothing_reports_nothing(course):
    assert course.update() == ConceptChanges()


def test_concepts_keep_their_numbers_when_the_tree_is_drawn_afresh(course):
    rng, before = random.Random(2), set(course.concepts)
    course.update({key: lesson(rng, key % 20) for key in range(100, 120)})
    assert len(before & course.concepts.keys()) > 0.8 * len(before)


def test_a_deleted_resource_takes_its_own_terms_with_it(course):
    course.update({99: lesson(random.Random(1), 2) + prose("It needs an enzyme.", "enzyme")})
    assert "enzyme" in course.words
    course.update(removed=[99])
    assert "enzyme" not in course.words


def test_a_restricted_resource_is_retrieved_but_supplies_no_term(course):
    blocks = lesson(random.Random(1), unit=2) + prose("It needs an enzyme.", "enzyme")
    course.update({98: blocks, 99: blocks}, restricted=[98, 99])
    assert "enzyme" not in course.words
    assert 99 in course.retrieved_by(WORDS[60 + 2 * 8 + 3])


def test_a_banned_term_returns_when_the_ban_is_lifted(course):
    word = WORDS[63]
    course.update(bans=[word])
    assert word not in course.words
    course.update()
    assert word in course.words


def test_terms_are_what_the_text_defines_and_not_its_furniture():
    course = Course()
    text = "For example, in the figure a {} has a cell membrane, a nucleus and a ribosome."
    lessons = {
        key: prose(text.format(cell), cell, "cell membrane", "figure", "example")
        for key, cell in enumerate(["neuron", "yeast"])
    }
    course.update(lessons)
    assert {"cell membrane", "neuron", "yeast", "nucleus"} <= course.words
    assert course.words.isdisjoint(["example", "figure"])
    assert course.retrieved_by("cell membrane") == {0, 1}


def test_a_flourish_in_a_title_is_no_term():
    course = Course()
    blocks = prose("A neuron has an axon and a dendrite.", "neuron", "axon", "dendrite")
    course.update({1: blocks}, title="Brain sparks")
    assert course.words == {"neuron", "axon", "dendrite"}


def test_a_footer_stops_being_a_term_once_it_is_seen_to_recur():
    rng, course = random.Random(3), Course()
    footer = prose("Property of the Northfield Academy licensing bureau.", "Northfield Academy")
    course.update({0: lesson(rng, 0) + footer})
    assert "northfield academy" in course.words
    for key in range(1, 8):
        course.update({key: lesson(rng, key) + footer})
    assert not any("northfield" in text for text in course.words)


def test_a_word_that_two_subjects_share_does_not_mix_them():
    rng, course = random.Random(5), Course()
    lessons = {key: lesson(rng, key // 3) for key in range(60)}
    lessons[0] += prose("A substitute, a frameshift.", "substitute", "frameshift")
    lessons[59] += prose("A substitute, a market.", "substitute", "market")
    course.update(lessons)
    top = {it.phrase.text: course.lineage(it.concept)[-1] for it in course.terms.values()}
    assert top["frameshift"] == top[WORDS[60]] != top["market"] == top[WORDS[60 + 19 * 8]]


def test_a_broad_concept_is_named_for_the_topic_with_its_resources(course):
    members = course.engine.report.hierarchy.members()
    for number, concept in course.concepts.items():
        if concept.parent is None:
            below = (it for it in course.terms.values() if number in course.lineage(it.concept))
            assert {it.phrase.sources[0] for it in below} <= set(members[concept.topic])


def test_a_number_keeps_its_leading_term_as_a_course_grows():
    rng, course, leads = random.Random(4), Course(), {}
    for week in range(13):
        course.update({5 * week + at: lesson(rng, (5 * week + at) // 4) for at in range(5)})
        for number, concept in course.concepts.items():
            assert leads.setdefault(number, concept.heads[0]) == concept.heads[0]
    assert len(leads) > len(course.concepts)


@pytest.mark.parametrize("is_spoken", [False, True])
def test_what_a_speaker_says_in_passing_is_no_term(is_spoken):
    course, chatter = Course(), "Okay so I'm just, you know, it's really so. " * 8 * is_spoken
    lessons, often = {}, ["tuple", "socket", "loop", "blah", "couple"]
    for key in range(3):
        said = [*WORDS[8 * key :][:8] * 4, *often * 9, "zebra"]
        random.Random(key).shuffle(said)
        lessons[key] = prose(chatter + "".join(f"A {word}, " for word in said))
    course.update(lessons)
    assert course.words.intersection(often) == {"tuple", "socket", "loop"}
    assert ("zebra" in course.words) != is_spoken


def test_resources_without_words_give_no_concepts():
    course = Course()
    assert course.update({1: prose("The 1."), 2: []}) == ConceptChanges()
