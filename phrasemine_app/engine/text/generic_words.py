"""Words that belong to teaching, or to any prose, and so name no topic."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.lexicon import usual_tag


class Use(IntEnum):
    """What a word may be in a keyphrase."""

    VERB = -4
    """Such as "learn" and "mean": never in one, unless a text treats it as a noun."""
    ADJECTIVE = -3
    """Such as "outer": not last, unless a text treats it as a noun."""
    MAYBE_A_VERB = -2
    """Such as "counting" and "learning": free if a text treats it as a noun."""
    MAYBE_NOT_LAST = -1
    """Such as "electrical" and "metal": free, unless a text mostly puts it before another word."""
    FREE = 0
    VAGUE = 1
    """Such as "list" and "time": free in a text that is about it, and otherwise not alone."""
    NOT_ALONE = 2
    """Such as "effect": "Doppler effect" is a keyphrase."""
    MATERIAL = 3
    """Such as "video": not alone, and in a brief text the end of an instruction."""
    NOT_LAST = 4
    """Such as "first": "first law" is a keyphrase."""
    NEVER = 5
    PACKAGING = 6
    """Such as "quiz": as `MATERIAL`, but never part of a subject."""
    ASIDE = 7
    """Such as "click" and "copyright": its whole sentence is about using the material."""


DIVISIONS = """
    block chap chapter ch class day episode lab lec lecture lesson mod module part section seminar
    session term theme topic unit week wk workshop
    abschnitt einheit kapitel lektion modul sitzung tag teil thema vorlesung woche
    bloque capítulo capitulo clase día lección leccion módulo modulo parte semana sesión sesion tema
    unidad aula lição sessão tópico unidade
    chapitre cours jour leçon partie séance semaine séquence thème unité
    capitolo lezione settimana unità deel hoofdstuk les глава занятие лекция модуль неделя раздел
    тема урок часть"""
"""What the numbered parts of a course are called."""
# Matched by stem.
_VAGUE = {
    "en": """approach area assignment cause change class code data factor file form group history
        image impact information line link list method module name number operation order origin
        period point principle process program property rise sample set solution source strategy
        structure system table test text theory time type value view word""",
    "es": "clase ley ecuación estrategia forma número solución tabla tiempo tipo valor",
}
_NOT_ALONE = {
    "en": """amount answer application aspect attention author basics bit bottom bunch call case
        cent concept content couple course day definition depth detail difference discussion dollar
        effect end fact feature figure goal hint hour idea instruction issue item joule kilogram
        kind learner level member meter metre minute newton note objective outcome part people
        percent person place portion practice problem reference resource result review role second
        session side situation skill slide start step student study stuff subject task term thing
        title topic version way week year""",
    "es": """actividad año cantidad caso curso ejercicio figura importancia manera objetivo página
        parte pregunta problema punto respuesta resultado sección semana tema vez""",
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
_MATERIAL = {
    "en": """activity animation article book exam exercise lab material page question reading
        recording section site unit video""",
}
# Matched as written, in lower case.
_NOT_LAST = {
    "en": """two three four five six seven eight nine ten first second third fourth next last new
        old good bad done best better big small large high higher low lower great greater long short
        early late main major key basic simple common general important specific single total real
        right little back top due hundred thousand million billion""",
    "es": """dos tres cuatro primer primera primero segunda segundo tercera tercer gran mayor
        menor""",
}
_NEVER = {
    "en": """able according al ask asked based became become becomes began begin begins calculate
        called came certain cetera check come comes conclusion consider contain contains continued
        define defined describe described describes determine different discuss discussed et example
        examples explain explains explore fig find finds fixme following found get gets getting give
        given gives go goes going gonna got happen happens identify include included includes
        including intro introduce introduced introduces introduction involve involves keep keeping
        keeps keypoints know known knows learn look looks lot lots made make makes making meant mr
        mrs need needed needs objectives occur occurs oh ok okay one overview please provide
        provided provides put refer referred refers require required requires said say says see seem
        seems seen show showed shown shows similar summary suppose sure take taken takes tell thank
        thanks think todo told took tried try trying understand use used uses using various want
        wanted wants welcome went
        alright anyway blah boom cheers dah dunno folks goodbye gosh gotta guy guys hey hmm hooray
        huh kinda oops sorta uh um umm voila wanna whatever whatnot whoops wow yada yay yeah yep""",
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
_PACKAGING = {
    "en": """chapter chapters handout handouts homework lecture lectures lesson lessons quiz quizzes
        readme slides subunit syllabus transcript transcripts tutorial tutorials walkthrough
        walkthroughs worksheet worksheets""",
}
_ASIDES = {
    "en": "click clicking copyright hyperlink licensed please scroll webpage webpages",
    "es": "clic",
}
_COURSE_CODE = re.compile(r"\d+[A-CE-Z]\b|[A-Z]{2,5}-?\d{3}")
_INFLECTION = 2
"""The most letters that a plural adds."""
_VERB_TAGS, _ADJECTIVE_TAGS = ("VB", "VBD", "VBP", "VBZ"), ("JJ", "JJR", "JJS", "VBN")
_ADJECTIVE_ENDINGS = ("al", "ic", "ive", "ous", "ian", "ar", "ary", "ory", "ble", "ful", "ern")


@lru_cache(maxsize=20_000)
def use_of(form: str, stem: str, language: str) -> Use:
    """Return what a word may be in a keyphrase, judged by word lists, a lexicon and endings.

    >>> [use_of(word, word, "en").name for word in ("cell", "list", "first", "example", "grow")]
    ['FREE', 'VAGUE', 'NOT_LAST', 'NEVER', 'VERB']
    """
    word = form.lower()
    by_stem, by_word = _lists(language)
    if word in by_word:
        return by_word[word]
    if _COURSE_CODE.match(form) or "_" in form[:-1]:  # a name in a program, unlike the numeral "I_"
        return Use.NEVER
    if word.endswith(("'s", "’s")):
        return Use.NOT_LAST
    use = _english_use(form) if language == "en" and not form[1:].isupper() else Use.FREE
    if use > Use.FREE:
        return use
    too_short = len(form.encode()) < 3 and not (len(form) == 2 and form.isalpha() and form[1] < "a")
    if too_short or form[0].isdigit() or (language == "zh" and len(form) == 1):
        return Use.NOT_ALONE
    listed = by_stem.get(stem)
    # "Personality" and "activation" only share their stems with listed words.
    return listed[0] if listed and 0 <= len(word) - listed[1] <= _INFLECTION else use


def _english_use(form: str) -> Use:
    word = form.lower()
    tag = usual_tag(word) or usual_tag(word.rpartition("-")[2]).replace("VB", "NN", word[-1] != "d")
    if word.endswith("ing") and (tag == "VBG" or len(word) > 6):
        return Use.MAYBE_A_VERB
    if tag.startswith("NN"):
        return Use.FREE
    if tag.startswith("RB") or tag in ("IN", "UH"):
        if word.endswith("ly"):
            return Use.NOT_LAST
        return Use.MAYBE_A_VERB if form.istitle() else Use.VERB  # as in "Great Leap Forward"
    if word.endswith(("ed", "ly")) and len(word) > 4:
        return Use.NOT_LAST
    if tag in _VERB_TAGS or (not tag and usual_tag(re.sub("e?s$", "", word)) == "VB"):
        return Use.VERB
    if tag in _ADJECTIVE_TAGS and usual_tag(word + "s") != "NNS":
        return Use.ADJECTIVE
    return Use.MAYBE_NOT_LAST if tag or word.endswith(_ADJECTIVE_ENDINGS) else Use.FREE


@cache
def _lists(language: str) -> tuple[dict[str, tuple[Use, int]], dict[str, Use]]:
    """Return each listed stem's use and the length of its word, and each listed word's use."""
    by_stem = {
        words.stem(word, language): (use, len(word))
        for use, lists in (
            (Use.VAGUE, _VAGUE),
            (Use.NOT_ALONE, _NOT_ALONE),
            (Use.MATERIAL, _MATERIAL),
        )
        for word in lists.get(language, "").split()
    }
    by_word = {
        word: use
        for use, lists in (
            (Use.NOT_LAST, _NOT_LAST),
            (Use.NEVER, _NEVER),
            (Use.PACKAGING, _PACKAGING),
            (Use.ASIDE, _ASIDES),
        )
        for word in lists.get(language, "").split()
    }
    return by_stem, by_word
