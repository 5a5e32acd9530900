import pytest

from phrasemine_app.engine.text.languages import LANGUAGES
from phrasemine_app.engine.text.statements import Role, role

FIT = (Role.DEFINITION, Role.STATEMENT)


@pytest.mark.parametrize(
    "sentence",
    [
        "Watch this lecture on enzymes.",
        "Trace the flow of energy through a cell.",
        "Summon the courage to differentiate twice.",
        "To reach the materials, open the library's site.",
        "Carefully compare mitosis with meiosis.",
        "Completing this unit should take about 5 hours.",
        "This activity can be done without any equipment.",
        "The text is licensed under a Creative Commons licence.",
        "explain why atoms form bonds.",
        "Enzymes and their substrates",
        "Why do enzymes need heat?",
        "The call len(x) == 0 tests for {empty} lists.",
        "The speed is given by , where the mass is fixed.",
        "Figure 3 shows how enzymes bind.",
        "Note: enzymes are covered later on.",
        "Jane Roe, Department of Biology, State University.",
        "Enzymes are the part that I like best.",
        "The enzyme (a protein binds its substrate.",
    ],
)
def test_instructions_notices_and_debris_are_unfit(sentence):
    assert role(sentence, "en") is Role.UNFIT


@pytest.mark.parametrize(
    "sentence",
    [
        "Work is force times distance.",
        "Law, in its simplest form, protects one party from another.",
        "The simplest kind is called 'naive set theory.'",
        "List comprehensions are a short way to build lists.",
        "Copyright protects original works for a limited time.",
        "The outbreak of World War I ended a century of peace.",
        "A web page is a document that a browser shows.",
        "In a cell, enzymes lower the energy that reactions need.",
        "Plants take in water, make sugar and give off oxygen.",
    ],
)
def test_a_subject_that_looks_like_a_cue_is_still_stated(sentence):
    assert role(sentence, "en") in FIT


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("This is why enzymes fail in the heat.", Role.SEQUEL),
        ("However, enzymes fail in the heat.", Role.SEQUEL),
        ("Several enzymes of the gut are suited to this task.", Role.SEQUEL),
        ("In this unit, you will learn how enzymes work.", Role.OVERVIEW),
        ("An enzyme is a protein that speeds up a reaction.", Role.DEFINITION),
    ],
)
def test_other_roles(sentence, expected):
    assert role(sentence, "en") is expected


def test_of_speech_only_a_full_definition_is_fit():
    said = [
        "A cookie is a small value that the server asks the browser to keep.",
        "A cookie is a kind of little thing that the server sends along.",
        "The socket at the far end was already closed by the other program.",
    ]
    assert [role(each, "en", spoken=True) in FIT for each in said] == [True, False, False]


IN_EACH_LANGUAGE = {
    "da": ("Celler er livets mindste enheder.", "Læs teksten om celler først."),
    "de": ("Die Zelle ist die kleinste Einheit.", "Lesen Sie den Text über Zellen."),
    "en": ("Cells are the units of life.", "Read about cells first."),
    "es": ("La célula es la unidad de la vida.", "Lea el texto sobre las células."),
    "fr": ("La cellule est l'unité du vivant.", "Lisez le texte sur les cellules."),
    "it": ("I tessuti sono fatti di cellule.", "Leggete il testo sulle cellule."),
    "ko": ("세포는 생명의 기본 단위이다.", "세포에 관한 글을 읽으세요."),
    "nl": ("Cellen zijn de bouwstenen van het leven.", "Lees de tekst over cellen."),
    "no": ("Celler er livets minste enheter.", "Les teksten om celler først."),
    "pt": ("A célula é a unidade da vida.", "Leia o texto sobre as células."),
    "ru": ("Клетка является единицей жизни.", "Прочитайте текст о клетках."),
    "sv": ("Celler är livets minsta enheter.", "Läs texten om celler först."),
    "tr": ("Hücre canlıların en küçük birimidir.", "Hücreler hakkındaki metni okuyun."),
    "zh": ("细胞是生命的基本单位。", "请阅读关于细胞的文章。"),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_tells_a_statement_from_an_instruction(language):
    statement, instruction = IN_EACH_LANGUAGE[language]
    assert role(statement, language) in FIT
    assert role(instruction, language) is Role.UNFIT


def test_a_language_with_no_cues_is_judged_by_form():
    assert role("Komórka jest podstawową jednostką życia.", "pl") in FIT
    assert role("Komórka i jej budowa", "pl") is Role.UNFIT
