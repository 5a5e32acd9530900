"""The whole engine, under each choice of methods."""

import random

import msgspec
import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.contract.changes import KnownTopic
from phrasemine_app.engine.contract.corrections import Ban, Pin, Regrain, Rename, Subject
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.text.analysis import analyse

SUBJECTS = [
    "cell membrane, protein channel, lipid bilayer, osmotic pressure, sodium pump",
    "market price, demand curve, consumer surplus, marginal cost, trade deficit",
    "kinetic energy, angular momentum, gravity field, wave frequency, electric charge",
]
CHOICES = [
    {},
    {"similarity": "printed"},
    {"clustering": "printed"},
    {"keyphrases": "corephrase-1m"},
    {"similarity": "printed", "clustering": "printed", "keyphrases": "corephrase-2"},
]


def entry(key, subject=None, restricted=False):
    """Resource `key` is on subject `key % 3`, among words of its own."""
    chance = random.Random(key)
    terms = SUBJECTS[key % 3 if subject is None else subject].split(", ")
    own = ["".join(chance.choices("bdgklmnprtvz", k=7)) for _ in range(10)]
    text = " ".join(f"{terms[at % 5]} of {word}." for at, word in enumerate(own))
    return Entry(analyse(own[0], [Block(text)], "en"), restricted)


def groups(engine):
    hierarchy = engine.report.hierarchy
    homes = set(hierarchy.home.values())
    return sorted(sorted(r for r in hierarchy.home if hierarchy.home[r] == home) for home in homes)


def phrases(engine):
    topics = engine.report.topics.values()
    return [phrase for topic in topics for phrase in (topic.label, *topic.keyphrases) if phrase]


@pytest.fixture(params=CHOICES, ids=lambda choice: "+".join(choice) or "defaults")
def methods(request):
    return msgspec.convert(request.param, Methods)


@pytest.fixture
def engine(methods):
    engine = Engine(methods)
    engine.update(Update({key: entry(key) for key in range(12)}))
    return engine


def test_each_subject_becomes_a_topic_named_in_its_own_words(engine):
    assert groups(engine) == [[0, 3, 6, 9], [1, 4, 7, 10], [2, 5, 8, 11]]
    for subject, terms in enumerate(SUBJECTS):
        topic = engine.report.topics[engine.report.hierarchy.home[subject]]
        assert topic.keyphrases[0].text in terms


def test_a_topics_histogram_counts_its_members_as_they_come_and_go(engine):
    def admitted():
        histogram = engine.report.topics[engine.report.hierarchy.home[0]].histogram
        return sum(histogram[2:]), sum(histogram)

    assert admitted() == (4, 4)
    engine.update(Update({12: entry(12)}))
    assert admitted() == (5, 5)
    markets = engine.report.hierarchy.home[1]
    engine.update(Update(corrections=[Pin(3, Subject(markets, (1, 4, 7, 10)))]))
    assert admitted() == (4, 4)
    assert sum(engine.report.topics[markets].histogram[:2]) == 1


def test_an_edit_moves_a_resource_and_the_topics_keep_their_numbers(engine):
    before = dict(engine.report.hierarchy.home)
    engine.update(Update({3: entry(3, subject=1)}))
    assert engine.report.hierarchy.home == before | {3: before[1]}


def test_deleting_a_subject_retires_its_topic_and_its_words(engine):
    topic = engine.report.hierarchy.home[0]
    for key in (0, 3, 6, 9):
        changes = engine.update(Update(removed=[key]))
        assert all(key not in phrase.sources for phrase in phrases(engine))
    assert topic in changes.retired
    assert groups(engine) == [[1, 4, 7, 10], [2, 5, 8, 11]]


def test_phrases_come_from_unrestricted_resources_that_hold_them(engine):
    engine.update(Update({key: entry(key, restricted=True) for key in (0, 1, 4, 7)}))
    assert all({0, 1, 4, 7}.isdisjoint(phrase.sources) for phrase in phrases(engine))
    for topic in engine.report.topics.values():
        assert topic.label
        assert all([*engine.dig.holders(each.text, each.sources)] for each in topic.keyphrases)


def test_corrections_apply(engine):
    home = engine.report.hierarchy.home
    cells, markets = Subject(home[0], (0, 3, 6, 9)), Subject(home[1], (1, 4, 7, 10))
    banned = engine.report.topics[home[2]].keyphrases[0].text
    engine.update(Update(corrections=[Rename(cells, "Cells"), Pin(3, markets), Ban(banned)]))
    assert engine.report.topics[cells.number].name == "Cells"
    assert engine.report.hierarchy.home[3] == markets.number
    assert all(banned not in phrase.text.lower() for phrase in phrases(engine))


def test_a_copy_is_flagged_and_a_draft_is_placed(engine):
    engine.update(Update({99: entry(4)}))
    assert engine.report.resources[99].duplicate_of == 4
    assert engine.preview(entry(50).analysis) == engine.report.hierarchy.home[2]


def test_a_rebuild_keeps_numbers_and_labels(engine, methods):
    members = engine.report.hierarchy.members()
    known = [
        KnownTopic(topic.number, topic.parent, topic.label.text, tuple(members[topic.number]))
        for topic in engine.report.topics.values()
    ]
    rebuilt = Engine.inheriting(known, 100, methods)
    changes = rebuilt.update(Update({key: entry(key) for key in range(13)}))
    assert {(t.number, t.label.text) for t in changes.topics} == {
        (t.number, t.label) for t in known
    }
    assert rebuilt.report.hierarchy.home[12] == engine.report.hierarchy.home[0]


def test_a_restored_engine_behaves_like_a_live_one_from_empty_to_empty(methods):
    chance = random.Random(1)
    live, restored, corrections = Engine(methods), Engine(methods), []
    updates = [Update(), Update({50: Entry(analyse("the", [], "en"))})]
    for step in range(40):
        key = chance.randrange(20)
        corrections = [Regrain(1)] if step > 30 else corrections
        if step % 4 == 3:
            updates.append(Update(removed=[key], corrections=corrections))
        else:
            updates.append(Update({key: entry(key, chance.randrange(3))}, corrections=corrections))
    for update in [*updates, Update(removed=[*range(20), 50])]:
        restored = codec.load(codec.dump(restored), Engine)
        assert restored.update(update) == live.update(update)
    assert not live.report.topics


@pytest.mark.parametrize(
    "setting", [{"keyphrases": "corephrase-3"}, {"printed": {"alpha": 2}}, {"printed": {"st": 1}}]
)
def test_a_wrong_setting_is_refused(setting):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(setting, Methods)
