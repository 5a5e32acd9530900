"""What a catalogue's columns or a page's front matter say about publishing it.

The words are those of English, German, Spanish, Portuguese, French, Italian and Dutch, in lower
case and without their accents.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import lru_cache

from phrasemine_app.formats.access import (
    OPEN,
    Access,
    all_of,
    closed_if,
    from_date,
    until_date,
)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_YES = _set("""
    true t yes y 1 x on ok checked ja j wahr si s sim verdadero verdadeiro oui vrai vero waar
    ✓ ✔ ✅ ☑
""")
_NO = _set("false f no n 0 off unchecked nein falsch falso nao non faux nee onwaar ✗ ✘ ❌ ☐")
_NOT = _set("not non no never dont nicht kein nie sin nao sem pas ne niet")
_PUBLISHED = _set("""
    published publish publishing publication publishable visible visibility released viewable
    veroffentlicht veroeffentlicht veroffentlichen veroeffentlichen veroffentlichung
    veroeffentlichung publiziert sichtbar sichtbarkeit freigegeben freigabe freigeschaltet
    publicado publicada publicar publicacion publicacao visibilidad visivel visibilidade
    publie publiee publier visibilite pubblicato pubblicata pubblica pubblicazione visibile
    visibilita gepubliceerd publiceren publicatie zichtbaar zichtbaarheid
""")
# As the name of a column these may mean something else: a French "Public" is an audience.
_SHOWN = _set("""
    public active enabled available availability live online open show shown display displayed
    listed release approved unlock unlocked offentlich oeffentlich aktiv aktiviert verfugbar
    verfuegbar anzeigen publico publica activo activa ativo ativa habilitado habilitada disponible
    disponivel mostrar exibir abierto aberto publique actif afficher ouvert enligne pubblico attivo
    disponibile openbaar actief beschikbaar
""")
_HIDDEN = _set("""
    unpublished unpublish draft drafts hidden hide invisible private unlisted restricted archived
    deleted removed trashed withdrawn retired locked lock disabled inactive unavailable unreleased
    confidential secret embargoed closed offline excluded suppressed
    unveroffentlicht unveroeffentlicht entwurf versteckt verborgen ausgeblendet ausblenden
    unsichtbar privat gesperrt archiviert geloscht geloescht deaktiviert inaktiv vertraulich
    borrador oculto oculta ocultar privado privada restringido restringida archivado archivada
    eliminado eliminada bloqueado bloqueada inactivo inactiva desactivado despublicado confidencial
    rascunho restrito restrita arquivado arquivada excluido inativo inativa invisivel desativado
    brouillon masque masquee masquer cachee prive privee restreint archivee supprime verrouille
    inactif desactive depublie confidentiel bozza nascosto nascosta privato privata riservato
    archiviato ongepubliceerd gearchiveerd
""")
# These close as values, but as names they may be about a cache, a concept or a teacher.
_STAFF = _set("""
    staff instructor instructors teacher teachers faculty admin admins internal intern lehrende
    lehrer lehrkrafte dozenten profesor profesores docentes professor professores interno
    enseignant enseignants interne
""")
_NOT_YET = _set("""
    pending review reviewing scheduled future planned upcoming todo wip progress hold trash failed
    rejected expired obsolete deprecated protected none nobody archive cache concept embargo
    geplant ausstehend bearbeitung prufung pendiente revision programado pendente revisao agendado
    attente cours relecture planifie
""")
_ONLY = _set("only nur solo solamente somente apenas seulement uniquement reserve alleen")
_EVERYONE = _set("""
    all everyone everybody anyone student students learner learners alle studierende schuler
    lernende todos alumnos estudiantes alunos estudantes tous eleves etudiants apprenants
""")
_JOURNAL = _set("publication publicacion publicacao pubblicazione publicatie veroffentlichung")
"""By itself, this heads a reading list's column of where each work appeared."""
_STATUS = _set("status statut statuts estatus workflow")
_STATE = _set(
    "state access stage zustand zugriff zugang estado acceso acesso situacao etat acces stato"
)
_FROM = _set("date at on from since after start datum am ab fecha desde data em le depuis partir")
_UNTIL = _set("until till end bis hasta ate jusqu jusquau")
_EXPIRY = _set("expires expiry expiration ablaufdatum caducidad")
_FILLERS = _EVERYONE | _set("""
    is are be was has been do should can to for of the flag yn currently yet resource item
    document video page lesson module course post content site web lms ist fur es esta de del la el
    los para a al o os da est pour les aux au du d e
    it this ready
""")
_COMPOUND = re.compile(
    r"\b(?:(is|not|do)(publish\w*|visible|hidden|draft|private|active|public)"
    r"|(publish|publication|release|expiry|veroe?ffentlichung|freigabe)s?(date|datum|status)"
    r"|(staff|teachers?|instructors?)(only))\b"
)

_YEAR = re.compile(r"(?:[^\W\d]+\.? |\d\d?/)?((?:1[4-9]|20)\d\d)(?:-\d\d)?")

_Rule = Callable[[str], Access]


def is_unpublished(fields: Mapping[str, object]) -> bool:
    """Whether any of these fields says that it is not published, or not at present."""
    return access(fields.items()).is_closed


def access(fields: Iterable[tuple[object, object]]) -> Access:
    """When all of these names and values allow it to be published. A blank value says nothing."""
    return all_of(
        _verdict(rule, text)
        for name, value in fields
        if (rule := _rule(str(name)[:100]))
        for each in (value if isinstance(value, list) else [value])
        if each is not None and (text := str(each).strip()[:100].strip("\"'"))
    )


def _verdict(rule: _Rule, value: str) -> Access:
    return rule(re.sub(r"^([01])[.,]0+$", r"\1", value))


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("'", "").replace("’", ""))
    bare = "".join(letter for letter in letters if unicodedata.category(letter) != "Mn")
    return re.findall(r"-?\d+|[^\W\d_]+|[✓✔✅☑✗✘❌☐]", bare.replace("en ligne", "enligne"))


@lru_cache(maxsize=1024)
def _rule(name: str) -> _Rule | None:
    """How to read a field, if its name is about publication."""
    name = re.sub(r"\(.*\)|\[.*\]|\b\w{1,4} ?/ ?(?:n|no|non|nein|n[aã]o|0)\b", "", name, flags=re.I)
    spaced = " ".join(_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    spaced = _COMPOUND.sub(lambda found: " ".join(filter(None, found.groups())), spaced)
    words = {word for word in spaced.split() if not word.isdecimal()} - _FILLERS
    if (words & _ONLY and words & _STAFF) or words == {"internal"} or name.casefold() == "caché":
        return _hidden
    subject = words - _NOT - _FROM - _UNTIL - _STATUS - _STATE
    if not subject <= _PUBLISHED | _SHOWN | _HIDDEN | _EXPIRY | {"embargo"}:
        return _unless_no if spaced.removeprefix("is ").split()[0] in _PUBLISHED else None
    if not subject:
        return (_published if words & _STATUS else _perhaps) if _is_status(words) else None
    if subject & _EXPIRY:
        return _expiry
    if bool(subject & _HIDDEN or "embargo" in subject) != bool(words & _NOT):
        return _hidden_until if words & _UNTIL or "embargo" in subject else _hidden
    if words & _UNTIL:
        return _expiry
    is_plain = (subject & _PUBLISHED or words & _FROM) and not words <= _JOURNAL
    return _published if is_plain else _perhaps


def _is_status(words: set[str]) -> bool:
    return bool(words) and words <= _STATUS | _STATE


def _says_open(value: str) -> bool:
    words = _words(value)
    known = _PUBLISHED | _SHOWN | _EVERYONE | _YES
    # "À publier" and "to publish" are still to be done.
    waiting = len(words) > 1 and words[0] in _FILLERS - _EVERYONE - {"is", "ist", "est", "esta"}
    return not waiting and bool(known.intersection(words)) and set(words) <= known | _FILLERS


def _says_closed(value: str) -> bool:
    words = set(_words(value))
    return (
        (bool(words) and words <= _NO)
        or bool(words & (_HIDDEN | _STAFF | _NOT_YET))
        or bool(words & _PUBLISHED or (words & _SHOWN and words & _NOT))
    )


def _published(value: str) -> Access:
    """A column such as `published`: a yes opens it, or the date of its publication."""
    if _says_open(value):
        return OPEN
    if (year := _YEAR.fullmatch(value)) and not _says_closed(value):
        # A month or a season of this year may be still to come.
        return closed_if(int(year[1]) + (year[1] != value) > date.today().year)
    return from_date(value)


def _perhaps(value: str) -> Access:
    """A column such as `state`, which may be about something else: only a known no closes it."""
    return closed_if(not _says_open(value) and _says_closed(value))


def _unless_no(value: str) -> Access:
    """A column such as `Visible in catalogue`, or `Published by`, which takes any name."""
    return closed_if(_says_no(value))


def _hidden(value: str) -> Access:
    """A column such as `draft` or `deleted_at`: only a no leaves it open, or a date to come."""
    return OPEN if _says_no(value) else until_date(value)


def _hidden_until(value: str) -> Access:
    return OPEN if _says_no(value) else from_date(value)


def _expiry(value: str) -> Access:
    return OPEN if value.casefold() == "never" else _hidden(value)


def _says_no(value: str) -> bool:
    words = _words(value)
    return len(words) == 1 and words[0] in _NO
