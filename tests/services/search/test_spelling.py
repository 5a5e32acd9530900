"""Searches that are spelled otherwise than the course."""

import pytest

from phrasemine_app import host
from phrasemine_app.engine.search.spelling import variants
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.search import search


def test_a_slip_is_corrected_unless_it_is_quoted_or_asked_for_as_typed(add, course, learner):
    add(Leaves="Photosynthesis needs light, said Ångström.", Chests="A coffer holds gold.")
    for slip in ("photosynthsis", "hpotosynthesis", "Photosinthesis", "fotosynthesis"):
        hits = host.search(course, learner, f"{slip} in light?")
        assert (hits.searched, hits[0].matches) == (
            "photosynthesis in light?",
            ["Photosynthesis", "light"],
        )
    assert host.search(course, learner, "angstorm").searched == "ångström"
    assert host.search(course, learner, "photosynthsis", as_typed=True) == []
    for text in ('"photosynthsis"', "coffee", "zorblax"):
        hits = host.search(course, learner, text)
        assert (hits, hits.searched) == ([], text)


def test_a_misprint_that_the_lexicon_lists_is_corrected_and_a_rare_word_is_not(add, course):
    add(State="A government stays neutral between the connection and the stimulation.")
    expected = {"betwen": "between", "goverment": "government"}
    expected |= {word: word for word in ("neural", "convection", "simulation")}
    assert {text: search(Viewer(course), text).searched for text in expected} == expected


def test_no_correction_draws_on_what_the_viewer_may_not_see(add, course):
    add(Lesson="Zorblats are green, and zorblating is rare.")
    add({"published": False}, Exam="Zorblaks.", Key="Zorblaks zorblated the quuxite.")
    expected = {"zorblaxs": "zorblats", "zorblaks": "zorblats", "quuxtie": "quuxtie"}
    expected["zorblatde"] = "zorblats"  # and not the draft's form of that stem
    assert {text: search(Viewer(course), text).searched for text in expected} == expected
    assert search(Viewer(course, is_staff=True), "zorblaxs").searched == "zorblaks"


def test_british_and_american_forms_find_each_other(add, found, course):
    add(US="The color of industrialization.", UK="The colour of the sea.")
    assert sorted(found("colours")) == sorted(found("color")) == ["UK", "US"]
    assert found('"colour"') == ["UK"]
    assert {hit.matches[0] for hit in search(Viewer(course), "color")} == {"color", "colour"}
    results = search(Viewer(course), "industrialisation")
    assert (results.searched, results[0].resource.key) == ("industrialization", "US")


@pytest.mark.parametrize(
    "pair",
    [
        "analysed:analyzed",
        "behavioural:behavioral",
        "centres:centers",
        "haemoglobin:hemoglobin",
        "catalogue:catalog",
        "defence:defense",
        "modelling:modeling",
        "colourise:colorize",
        "oedema:edema",
    ],
)
def test_each_form_is_a_variant_of_the_other(pair):
    british, american = pair.split(":")
    assert american in variants(british)
    assert british in variants(american)


def test_names_with_signs_plurals_and_vowel_marks(add, found):
    add(
        Plus="Templates are a part of C++ and not of the older language.",
        Sharp="Delegates are a part of C# and not of the older language.",
        Plain="Pointers are a part of C, which is the older language.",
        Dados="As informações sobre os animais são guardadas em uma tabela que não muda.",
        Cell="الْخَلِيَّةُ هِيَ وَحْدَةُ الْحَيَاةِ وَلَهَا أَنْوَاعٌ كَثِيرَةٌ",
    )
    assert (found("c++"), found("C#"), found("C")) == (["Plus"], ["Sharp"], ["Plain"])
    assert found('"informação"') == found('"informacoes"') == found('"animal"') == ["Dados"]
    assert found('"الخلية"') == found('"انواع"') == ["Cell"]
