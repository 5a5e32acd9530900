"""Reads a section's name: whether it is numbered, and what subject it names, if any.

>>> [read_name(name).subject for name in ("Unit 3: Cells", "03-For_Loops", "Week 3", "slides")]
['Cells', 'for loops', '', '']
"""

import unicodedata
from functools import lru_cache
from posixpath import basename
from typing import NamedTuple

import regex

from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.generic_words import DIVISIONS

_SPELT_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_MONTHS = """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
# What material is, or what it is for, as opposed to what it is about.
_KINDS_OF_MATERIAL = """
    about activities additional admin administration announcements answers appendix archive
    assessments assets assignments attachments audio autumn backup book captions code conclusion
    content copy course deck demo doc docs documents downloads draft epub evaluation exam examples
    exercises extra extras fall faq feedback figures files final forum further general getting
    glossary guide handouts help here home homework html images img index info information
    instructor intro introduction learner links main master material md media midterm misc
    miscellaneous new news notebooks notes old optional orientation other outline overview pages
    papers pdf pdfs powerpoint ppt pptx practice preface presentations problem project questions
    quiz quizzes readings recordings references required resources review schedule scripts slides
    solutions source spring src srt start started static student study subtitles summary summer
    supplementary survey syllabus test text textbook transcripts tutorials txt untitled uploads
    version videos vtt web welcome winter worksheets
    lab labs laboratory licence license terms use
    actividades apuntes bienvenida curso diapositivas ejercicios examen introducción lecturas
    materiales presentaciones recursos tareas vídeos
    allgemeines aufgaben einführung folien klausur kurs materialien skript übungen
    diapositives exercices généralités lectures ressources
    exercícios introdução leituras materiais esercizi introduzione materiali
    algemeen inleiding opdrachten введение задания материалы общее"""

_PAGES_ABOUT_THE_COURSE = """
    acknowledgements announcements author conduct contact contents contributing copyright course
    credits faq information instructor introduction licence license overview preface
    readme schedule staff survey syllabus terms use welcome"""


def _any_of(text: str) -> str:
    return "|".join(sorted(text.split(), key=len, reverse=True))


_NUMBER = rf"(?:\d+(?:[._-]\d+)*[a-z]?|(?-i:[IVXL]+|[A-Z])|{_any_of(_SPELT_NUMBERS)})"
_NUMBERING = regex.compile(
    rf"""(?:(?:{_any_of(DIVISIONS)})\.?[\s_-]*{_NUMBER}(?:\s*[&,–-]\s*\d+)?(?![\p{{L}}\d])
    |\d{{1,3}}(?:[._]\d+)*[a-z]?(?=[\s_.:)–—-]|$)(?!-\p{{Lu}}\b)
    |(?-i:[IVX]+|[A-Z])[.)](?=\s)
    |第\s*[\d一二三四五六七八九十百]+\s*[章节節課课周讲单元]+)[\s_.:|)–—-]*""",
    regex.IGNORECASE | regex.VERBOSE,
)
_IN_A_CHAPTER = regex.compile(
    rf"(?i)(?:(?:{_any_of(DIVISIONS)})\.?[\s_-]*)?([0-9]{{1,3}})[._-][0-9]{{1,3}}(?![^\W_])"
)
_DATE = rf"(?:\d{{1,2}}\ (?:{_any_of(_MONTHS)})|(?:{_any_of(_MONTHS)})\.?\ \d{{1,2}})\b"
_DATES = regex.compile(rf"\(?{_DATE}(?:\s*[–-]\s*(?:{_DATE}|\d{{1,2}}\b))?\)?[\s:–-]*", regex.I)
_DURATION = regex.compile(
    r"\s*\(\s*~?[\d.,]+\s*(?:h|hrs?|hours?|mins?|minutes|weeks?)\s*\)", regex.I
)
_YEAR_AND_WORDS = regex.compile(r"(?:[Tt]he )?1\d{3}(?:s| \p{L}.*)")
"""Such as "The 1920s", which is a subject though it has no word that is one."""
_JOINTS = regex.compile(r"_|\d-\p{L}")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")


class SectionName(NamedTuple):
    """A section's name, taken apart."""

    subject: str
    """What it is about, as the teacher wrote it, but a slug's in lower case. Blank for "Week 3"."""
    is_numbered: bool
    """It has a number or a date, as one of a series does."""
    key: str
    """The same for two names of one subject, or else for the same "Week 3" in two folders."""
    is_slug: bool
    """It was written for a file system, as `03_Web-Services` was, and so may be cut short."""


@lru_cache(maxsize=10_000)
def read_name(name: str) -> SectionName:
    """Take a section's name apart."""
    whole = " ".join(unicodedata.normalize("NFC", name).split())
    rest = _unnumbered(_DURATION.sub("", _DATES.sub("", whole)))
    is_numbered = rest != _DURATION.sub("", whole)
    is_slug = " " not in whole and (whole.islower() or bool(_JOINTS.search(whole)))
    if is_slug:
        rest = regex.sub("[_-]+", " ", rest if rest.isupper() else rest.lower())
    elif " " not in rest:
        rest = rest.replace("_", " ").replace("-", " " if rest.islower() else "-")
    subject = rest.strip(" _.:|–—-")
    content = words.content_stems(" ".join(_LETTERS.findall(subject)), "en")
    is_acronym = not content and subject.isupper() and len(subject) > 1
    if is_acronym or _YEAR_AND_WORDS.fullmatch(subject) or not _NO_SUBJECT.issuperset(content):
        return SectionName(subject, is_numbered, _key(subject), is_slug)
    months = [month[:3] for month in regex.findall(rf"\b(?:{_any_of(_MONTHS)})\b", whole.lower())]
    numbers = [str(int(number)) for number in regex.findall(r"[0-9]{1,9}", whole)]
    key = " ".join([*content, *months, *numbers]) or whole.casefold()
    return SectionName("", is_numbered, key, is_slug)


def is_about_the_course(title: str) -> bool:
    """Whether a title is that of a page about the course itself, and not about what it teaches.

    >>> [*map(is_about_the_course, ("Course Terms of Use", "Syllabus", "Slides", "Overview 2"))]
    [True, True, False, False]
    """
    title = regex.sub(r"^[A-Z]?\d+\W+", "", title)  # such as the "A1" of a file's name
    content = words.content_stems(title, "en")
    return bool(content) and _OF_THE_COURSE.issuperset(content) and not regex.search(r"\d", title)


def number_of(name: str) -> tuple[int, ...]:
    """Return the digits that a name is numbered with.

    >>> [number_of(name) for name in ("05_Random", "Section 5.2: Dice", "05 02 Dice", "Dice")]
    [(5,), (5, 2), (5, 2), ()]
    """
    return tuple(map(int, regex.findall(r"[0-9]{1,9}", name.removesuffix(_unnumbered(name)))))


def chapter_of(path: str, title: str) -> str:
    """Return the first number of a resource whose file or title has two or more, as "2.1" does.

    >>> chapter_of("a/02.01-Sets.md", "Sets"), chapter_of("", "3.2 Ions"), chapter_of("3.md", "")
    ('2', '3', '')
    """
    found = _IN_A_CHAPTER.match(basename(path)) or _IN_A_CHAPTER.match(title)
    return str(int(found[1])) if found else ""


def _unnumbered(name: str) -> str:
    while numbering := _NUMBERING.match(name):
        name = name[numbering.end() :]
    return name


def _key(subject: str) -> str:
    """Return a subject's stems, with the small words that tell "For Loops" from "While Loops"."""
    tokens = regex.findall(r"[\p{L}\p{M}\d]+[+#]*", subject.casefold())
    return " ".join(
        next(iter(words.content_stems(token, "en")), token) if token.isalpha() else token
        for token in tokens
        if token not in ("the", "and")
    )


_NO_SUBJECT = frozenset(words.content_stems(f"{_KINDS_OF_MATERIAL} {DIVISIONS}", "en"))
_OF_THE_COURSE = frozenset(words.content_stems(_PAGES_ABOUT_THE_COURSE, "en"))
