from math import log, sqrt

import pytest

from phrasemine_app.blocks import Block
from phrasemine_app.engine import choices
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.engine.dig.graph import WEIGHTS
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.text.analysis import Level, analyse

# Of 4, 8 and 4 words. All hold "river rafting", and the first two end with "river banks".
TEXTS = [
    "River rafting. River banks.",
    "Wild river rafting. Boats, tents, maps. River banks.",
    "Guided river rafting trips.",
]
W = WEIGHTS[Level.BODY] / WEIGHTS[Level.TITLE]
RAFTING = {"pf": (1 / 4 + 1 / 8 + 1 / 4) / 3, "d": (1 + 7 / 8 + 3 / 4) / 3, "df": 3 / 4}
BANKS = {"pf": (1 / 4 + 1 / 8) / 2, "d": (2 / 4 + 2 / 8) / 2, "df": 2 / 4}


def equation_11(pf, d, df):
    return W * pf * -log(1 - df)


def equation_12(pf, d, df):
    return sqrt(W * pf) * d**2 * -log(1 - df)


def ranked(texts, variant):
    engine = Engine()
    entries = {key: Entry(analyse("", [Block(text)], "en")) for key, text in enumerate(texts)}
    engine.update(Update(entries))
    rank = choices.ranking(Methods(keyphrases=variant), engine.dig)
    [ranking] = rank(engine.dig, engine.phrases, [list(entries)], engine.bans)
    return {ranking.worded(at, engine.dig).text.lower(): s for at, s in enumerate(ranking.scores)}


VARIANTS = [("corephrase-1", equation_11), ("corephrase-2", equation_12)]


@pytest.mark.parametrize(("variant", "equation"), VARIANTS)
def test_shared_phrases_are_scored_by_their_mean_features(variant, equation):
    found = ranked(TEXTS, variant)
    assert list(found) == ["river rafting", "river banks"]
    assert list(found.values()) == pytest.approx([equation(**RAFTING), equation(**BANKS)])


@pytest.mark.parametrize(("variant", "equation"), VARIANTS)
def test_an_m_variant_gives_a_phrase_the_mean_weight_of_its_words(variant, equation):
    rafting, banks = equation(**RAFTING), equation(**BANKS)
    river = rafting + banks
    assert ranked(TEXTS, f"{variant}m") == pytest.approx(
        {"river rafting": (river + rafting) / 2, "river banks": (river + banks) / 2}
    )


def test_only_a_whole_match_is_a_candidate_and_it_keeps_its_stop_words():
    texts = ["Three laws of planetary motion.", "Kepler found laws of planetary motion."]
    assert list(ranked(texts, "corephrase-1")) == ["laws of planetary motion"]


def test_documents_that_share_no_phrase_get_the_default_keyphrases():
    texts = ["River rafting.", "Fishing boats."]
    assert ranked(texts, "corephrase-2") == ranked(texts, "default") != {}
