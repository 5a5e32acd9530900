"""Words that belong to teaching, or to any prose, and so name no topic."""

from enum import IntEnum
from functools import cache

from phrasemine_app.engine.text.words import content_stems


class Use(IntEnum):
    """What a word may be in a keyphrase."""

    MAYBE_A_VERB = -2
    """Such as "counting" and "learning": free if a text treats it as a noun."""
    MAYBE_NOT_LAST = -1
    """Such as "electrical" and "metal": free, unless a text mostly puts it before another word."""
    FREE = 0
    NOT_ALONE = 1
    """Such as "number": "atomic number" is a keyphrase."""
    NOT_LAST = 2
    """Such as "first": "first law" is a keyphrase."""
    NEVER = 3


# Matched by stem.
_NOT_ALONE = {
    "en": """amount answer application area article aspect assignment author basics book call case
        cent change class concept content course day definition detail difference discussion
        dollar effect end exam exercise fact factor feature figure form goal group homework hour
        idea image information issue item joule kilogram kind lab learner lecture level line link
        list member meter metre minute module name note number objective order outcome page part
        people percent period person place point practice problem process question quiz reading
        reference resource result review role sample section session set side situation skill
        slide solution source start step strategy student study subject system table task term
        test text thing time title topic tutorial type unit value video view way week word
        year""",
    "es": """actividad año cantidad caso clase curso ecuación ejercicio estrategia figura forma
        importancia manera número objetivo página parte pregunta problema punto respuesta
        resultado sección semana solución tabla tema tipo valor vez""",
    "de": """abbildung aufgabe bemerkung beweis definition frage lösung satz seite tabelle teil
        woche""",
    "fr": """cas cours exercice figure objectif page partie question section semaine solution
        tableau""",
    "it": "corso domanda esercizio figura obiettivo pagina parte sezione settimana tabella",
    "nl": "cursus deel figuur oefening opdracht pagina tabel vraag week",
    "pt": "curso exercício figura objetivo página parte pergunta seção semana tabela",
    "ru": "вопрос задача курс раздел рисунок страница таблица упражнение часть",
    "zh": "方法 问题 内容 部分 练习 习题 使用 需要 可能 进行 通过 下面 结果 时候",
}
# Matched as written, in lower case.
_NOT_LAST = {
    "en": """two three four five six seven eight nine ten first second third fourth next last new
        old good bad done best better big small large high higher low lower great greater long short
        early late main major key basic simple common general important specific single total real
        right little back top hundred thousand million billion""",
    "es": """dos tres cuatro primer primera primero segunda segundo tercera tercer gran mayor
        menor""",
}
_NEVER = {
    "en": """able according al ask asked based became become becomes began begin begins calculate
        called came certain chapter chapters check come comes conclusion consider contain contains
        continued define defined describe described describes determine different discuss
        discussed et example examples explain explains explore fig find finds following found get
        gets getting give given gives go goes going gonna got happen happens identify include
        included includes including intro introduce introduced introduces introduction involve
        involves keep keeping keeps know known knows learn lesson lessons look looks lot lots made
        make makes making mean means meant mr mrs need needed needs objectives occur occurs oh ok
        okay one overview please provide provided provides put refer referred refers require
        required requires said say says see seem seems seen show showed shown shows similar
        summary suppose sure take taken takes tell thank thanks think told took tried try trying
        understand use used uses using various want wanted wants welcome went""",
    "es": """calcular capítulo compruebe aprendido dado decir ejemplo ejemplos hace hacer hallar
        introducción lección llama muestra resumen usando utilizando utilizar vamos""",
    "de": """beispiel beispiele einführung einleitung gilt heißt kapitel sei seien
        zusammenfassung""",
    "fr": "chapitre exemple exemples introduction leçon résumé",
    "it": "capitolo esempi esempio introduzione lezione",
    "nl": "hoofdstuk inleiding les samenvatting voorbeeld",
    "pt": "aula capítulo exemplo exemplos introdução resumo",
    "ru": "введение глава например пример урок",
    "zh": "一个 例子 示例 本章 简介 介绍 小结 一种",
}
# English nouns that look like participles or adverbs.
_ADJECTIVE_ENDINGS = ("al", "ic", "ive", "ous", "ian", "ar", "ary", "ory", "ble", "ful", "ern")
_NOUN_ENDINGS = ("eed", "supply", "family", "assembly", "poly", "anomaly", "fly", "italy", "bed")


def use_of(form: str, stem: str, language: str) -> Use:
    """Return what a word may be in a keyphrase, judged by word lists and endings.

    >>> [use_of(word, word, "en").name for word in ("cell", "number", "first", "example")]
    ['FREE', 'NOT_ALONE', 'NOT_LAST', 'NEVER']
    """
    word = form.lower()
    not_alone, not_last, never = _lists(language)
    if word in never:
        return Use.NEVER
    if word in not_last or word.endswith(("'s", "’s")):
        return Use.NOT_LAST
    participle = language == "en" and word.endswith(("ed", "ly")) and len(word) > 3
    if participle and not word.endswith(_NOUN_ENDINGS):
        return Use.NOT_LAST
    too_short = len(form.encode()) < 3 and not (
        len(form) == 2 and form.isupper() and form.isalpha()
    )
    if too_short or stem in not_alone or form[0].isdigit() or (language == "zh" and len(form) == 1):
        return Use.NOT_ALONE
    if language == "en" and word.endswith("ing") and len(word) > 6:
        return Use.MAYBE_A_VERB
    adjective = language == "en" and word.endswith(_ADJECTIVE_ENDINGS)
    return Use.MAYBE_NOT_LAST if adjective else Use.FREE


@cache
def _lists(language: str) -> tuple[set[str], set[str], set[str]]:
    not_alone = set(content_stems(_NOT_ALONE.get(language, ""), language))
    return (
        not_alone,
        set(_NOT_LAST.get(language, "").split()),
        set(_NEVER.get(language, "").split()),
    )
