import pytest

from phrasemine_app.engine.concepts.definitions import Basis, find
from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.formats.reading import read_text


def defined(markdown, title="Notes", language="en", **options):
    blocks = read_text(markdown, "markdown", title).blocks
    return {it.term: it.text for it in find(title, blocks, language, **options).values()}


@pytest.mark.parametrize(
    ("term", "sentence"),
    [
        ("gene", "A **gene** is a stretch of DNA that specifies a protein."),
        ("neuron", "A **neuron**, or nerve cell, is a cell that carries signals."),
        ("bursa", "A **bursa** (plural = bursae) is a thin sac filled with liquid."),
        ("Antibodies", "**Antibodies** are large proteins that bind antigens."),
        ("inertia", "The tendency of a body to keep its velocity is called *inertia*."),
        ("oligopoly", "Most markets are an **oligopoly**, an industry with a few large firms."),
        ("scope", "The part of a program in which a name is visible is its **scope**."),
        ("Osmosis", "Finally, **Osmosis** occurs when water crosses a membrane."),
        ("density", "The **density** of a substance is the ratio of its mass to its volume."),
        (
            "isomers",
            "Some sugars are **isomers**: compounds that share a formula but differ in shape.",
        ),
        ("lysis", "The bursting of a swollen cell is known as lysis."),
        ("calorimeter", "A calorimeter is a device used to measure heat."),
    ],
)
def test_the_sentence_that_defines_a_term_is_quoted_whole(term, sentence):
    assert defined(f"Much is known. {sentence} Little is not.") == {term: sentence.replace("*", "")}


@pytest.mark.parametrize(
    "text",
    [
        "**Water** is an important part of every living cell.",
        "The mass of an **atom** is the sum of the masses of its particles.",
        "Cells need **glucose**, a steady temperature, and a supply of oxygen.",
        "The **speed** of the red car is the sum of those two speeds.",
        "**Calcium**—Blood levels of calcium determine how much is absorbed.",
        "At a **joint**, the surfaces of two bones meet.",
        "**Note:** the exam covers the first three chapters.",
        "Is a **gene** a stretch of DNA that specifies a protein?",
        "Explain why a **gene** is a stretch of DNA that specifies a protein.",
        "This is called **osmosis**.",
        "The speed of a wave on a tight string is not called **frequency**.",
        "Python is a great language for people who like snakes.",
        "```\nA gene is a stretch of DNA that specifies a protein.\n```",
    ],
)
def test_a_sentence_that_only_mentions_a_term_defines_nothing(text):
    assert defined(text) == {}


@pytest.mark.parametrize(
    "lead", ["## True or false", "## Myths\n\n### Genes", "Which of these is correct?"]
)
def test_a_statement_that_may_be_false_defines_nothing(lead):
    wrong = "A gene is a type of lipid that stores fat."
    right = "A calorimeter is a device used to measure heat."
    text = f"{lead}\n\n- Cats purr.\n- {wrong}\n\n## What is a calorimeter?\n\n- {right}"
    assert defined(text) == {"calorimeter": right}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("## Key terms\n\n- **ion**\n- anion\n- **cation**\n\nThe test is on Monday.", []),
        ("## Key terms\n\n- **ion**\n    - a charged atom", ["ion"]),
        ("## Glossary\n\n**anion**\n\n**cation**: a positive ion", ["cation"]),
        ("# Function definitions\n\n## Syntax\n\nThe name comes first.", []),
        ("# 1.2 Definitions\n\n## Syntax\n\nThe rules of a language.", ["Syntax"]),
    ],
)
def test_only_a_gloss_is_taken_for_the_definition_of_the_line_above(text, terms):
    assert list(defined(text)) == terms


def test_a_sentence_that_points_back_is_quoted_with_the_one_before():
    text = "Water crosses a membrane towards more salt. This process is called **osmosis**."
    assert defined(text) == {"osmosis": text.replace("*", "")}


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Notes", "tuple\n:   An immutable sequence."),
        ("Notes", "## Glossary\n\n### tuple\n\nAn immutable sequence.\n\n## Next\n\nMore: text"),
        ("Notes", "## Key terms\n\n- **tuple** An immutable sequence."),
        ("Course glossary", "tuple – An immutable sequence.\n\nExercise 1: Write a program."),
    ],
)
def test_the_authors_glossary_beats_a_sentence(title, text):
    text = f"A **tuple** is a row of values that is fixed.\n\n{text}"
    [found] = find(title, read_text(text, "markdown", title).blocks, "en").values()
    assert found[:2] == ("tuple", "An immutable sequence.")
    assert found.basis is Basis.GLOSSARY


def test_a_place_too_long_to_store_is_no_place():
    html = f'<section data-place="page={"1" * 60}"><dl><dt>ion<dd>A charged atom.</dl></section>'
    assert find("", read_text(html, "html", "").blocks, "en")["ion"].place == ""


def test_a_short_form_is_defined_with_its_term():
    text = "**Gross domestic product (GDP)** is the value of all that a country makes."
    assert list(defined(text)) == ["Gross domestic product (GDP)", "GDP"]


def test_speech_defines_only_in_a_full_and_plain_sentence():
    plain = "A socket is a connection between two programs that run on different computers."
    loose = "A port is a kind of thing that you just connect to, right."
    assert defined(f"{plain} {loose}", spoken=True) == {"socket": plain}


def test_other_languages_have_their_own_cues():
    text = "La **inercia** es la resistencia de un cuerpo a cambiar su movimiento."
    assert list(defined(text, language="es")) == ["inercia"]


def test_a_headword_ignores_case_and_number_but_keeps_words_apart():
    for one, many in [("cache", "Caches"), ("virus", "viruses"), ("mass", "masses")]:
        assert headword(one) == headword(many)
    distinct = ["organ", "organism", "plan", "plane", "C", "C++", "C#", "basis", "base"]
    assert len({*map(headword, distinct)}) == len(distinct)


def test_an_acronym_that_ends_in_s_is_not_the_plural_of_another_term():
    terms = ("HTTPS", "https", "HTTP", "AIDS", "aid", "PDFs")
    assert [*map(headword, terms)] == ["https", "https", "http", "aids", "aid", "pdf"]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (
            "The **pharynx** is a tube that is lined with mucus (see Figure 3.2).",
            "The pharynx is a tube that is lined with mucus.",
        ),
        (
            "He praised **republicanism**, a philosophy that puts elected leaders in charge.",
            "a philosophy that puts elected leaders in charge.",
        ),
    ],
)
def test_a_definition_is_quoted_without_what_points_outside_it(text, quoted):
    assert list(defined(text).values()) == [quoted]


def test_a_definition_list_of_mere_facts_is_no_glossary():
    facts = {
        "Prerequisites": "basic algebra and some chemistry",
        "Lab": "Tuesdays at 2:30 in the main building",
        "Convenor": "Dr Ann Lee, Room 12",
        "Late work": "please submit it by the end of term",
        "Osmosis": "diffusion of water across a membrane",
    }
    listed = "\n\n".join(f"{term}\n: {text}" for term, text in facts.items())
    assert list(defined(listed)) == ["Osmosis"]


def test_a_table_under_a_glossarys_heading_gives_its_rows():
    table = "| | |\n|-|-|\n| osmosis | diffusion of water |"
    assert defined(table, "Glossary") == {"osmosis": "diffusion of water"}
