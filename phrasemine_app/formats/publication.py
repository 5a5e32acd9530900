"""What a catalogue's columns or a page's front matter say about publishing it.

The words are those of English, German, Spanish, Portuguese, French, Italian and Dutch, in lower
case and without their accents.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import lru_cache

from phrasemine_app.formats.access import OPEN, Access, all_of, closed_if, period
from phrasemine_app.formats.times import readings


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
    disponibile openbaar actief beschikbaar share shared see view sehen teilen geteilt compartir
    compartido partager partage condividi condiviso delen gedeeld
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
    archiviato ongepubliceerd gearchiveerd exclude withhold withheld verstecken verbergen
    ausschliessen escondido escondida esconder excluir inedito inedita cacher exclure inedit
    nascondi nascondere escludi uitsluiten
""")
# These close as values, but as names they may be about a cache, a concept or a teacher.
_STAFF = _set("""
    staff instructor instructors teacher teachers faculty admin admins internal intern lehrende
    lehrer lehrkrafte dozenten profesor profesores docentes professor professores interno
    enseignant enseignants interne
""")
_NOT_YET = _set("""
    pending review reviewing scheduled future planned upcoming todo wip progress hold trash failed
    rejected expired obsolete deprecated protected none nobody concept embargo
    geplant ausstehend bearbeitung prufung pendiente revision programado pendente revisao agendado
    attente cours relecture planifie awaiting preparation development incomplete unfinished
    unapproved vorbereitung arbeit preparacion elaboracion proceso desarrollo preparacao elaboracao
    andamento desenvolvimento elaboration redaction revisione attesa preparazione lavorazione corso
    voorbereiding behandeling bewerking
""")
_CLOSED_ALONE = _set("archive cache")
"""French for archived and hidden. With other words they are English: "Internet Archive"."""
_FINISHED = _set("""
    complete completed final finished done ready current new updated revised stable accepted peer
    reviewed required optional mandatory recommended core elective essential supplementary reading
    fertig abgeschlossen aktuell neu pflicht vigente completo completado terminado finalizado nuevo
    obligatorio opcional aprobado listo concluido pronto novo obrigatorio aprovado termine nouveau
    pret valide obligatoire facultatif completato definitivo nuovo obbligatorio facoltativo klaar
    gereed definitief nieuw verplicht optioneel
""")
_ONLY = _set("only nur solo solamente somente apenas seulement uniquement reserve alleen")
_AND = _set("and und et en")
_STUDENTS = _set("""
    student students learner learners studierende schuler lernende alumnos estudiantes alunos
    estudantes eleves etudiants apprenants studenti studenten
""")
_EVERYONE = _STUDENTS | _set("all everyone everybody anyone alle todos tous")
_MEMBERS = _set("enrolled registered members participants class course institution access")
_JOURNAL = _set("publication publicacion publicacao pubblicazione publicatie veroffentlichung")
"""By itself, this heads a reading list's column of where each work appeared."""
_STATUS = _set("status statut statuts estatus workflow")
_STATE = _set("state stage zustand estado situacao etat stato staat")
_AUDIENCE = _set("""
    access audience permission permissions privacy sharing zugriff zugang zielgruppe berechtigung
    acceso permisos privacidad acesso permissoes privacidade acces confidentialite accesso toegang
""")
_WORKFLOW = _set("review approval moderation editorial")
_UNRELATED = ({"open", "access"}, {"available", "offline"}, {"available", "online"})
"""The columns of a reading list that describe the work, and not whether to show it."""
_FROM = _set("date at on from since after start datum am ab fecha desde data em le depuis partir")
_UNTIL = _set("until till end bis hasta ate jusqu jusquau")
_EXPIRY = _set("expires expiry expiration ablaufdatum caducidad")
_FILLERS = _EVERYONE | _set("""
    is are be was has been do should can to for of the flag yn currently yet resource item
    document video page lesson module course post content site web lms ist fur es esta de del la el
    los para a al o os da est pour les aux au du d e
    it this ready with can level setting
""")
_COMPOUND = re.compile(
    r"\b(?:(is|not|do)(publish\w*|visible|hidden|draft|private|active|public)"
    r"|(publish|publication|release|expiry|veroe?ffentlichung|freigabe)s?(date|datum|status)"
    r"|(staff|teachers?|instructors?)(only))\b"
)

_DECIMAL_FLAG = re.compile(r"^([01])[.,]0+$")
_YEAR = re.compile(r"\b(?:1[4-9]|2\d)\d\d\b")
_UNDATED = re.compile(r"n\. ?d\.?|s\. ?[dfa]\.?|o\. ?[jd]\.?|z\. ?j\.?|undated|no date", re.I)
_NULL = re.compile(r"null|none|nil|nan|n/?a|#n/a|\\n|never|[-–—]+", re.IGNORECASE)

_Rule = Callable[[str], Access]


def is_unpublished(fields: Mapping[str, object]) -> bool:
    """Whether any of these fields says that it is not published, or not at present."""
    return access(fields.items()).is_closed


def access(fields: Iterable[tuple[object, object]]) -> Access:
    """Return when all of these fields allow publication. A blank value says nothing."""
    return all_of(
        rule(_DECIMAL_FLAG.sub(r"\1", text))
        for name, value in fields
        if (rule := _rule(str(name)[:100]))
        for each in (value if isinstance(value, list) else [value])
        if each is not None and (text := str(each).strip()[:100].strip("\"'"))
    )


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
    if words in _UNRELATED or spaced == "see":
        return None
    if not words:  # such as "For students" or "Ready?"
        return _unless_no if re.search(r"\b(?:for|fur|para|pour|ready)\b", spaced) else None
    keywords = words - _NOT - _FROM - _UNTIL - _STATUS - _STATE - _AUDIENCE
    if not keywords <= _PUBLISHED | _SHOWN | _HIDDEN | _EXPIRY | {"embargo"}:
        if words & (_STATUS | _STATE):
            return _status if keywords <= _WORKFLOW else _unless_draft
        return _unless_no if spaced.removeprefix("is ").split()[0] in _PUBLISHED else None
    if not keywords:
        if words & (_NOT | _FROM | _UNTIL):
            return None
        return _privacy if words == {"privacy"} else _status if words & _STATUS else _ambiguous
    if keywords & _EXPIRY:
        return _hidden
    if bool(keywords & _HIDDEN or "embargo" in keywords) != bool(words & _NOT):
        return _hidden_until if words & _UNTIL or "embargo" in keywords else _hidden
    if words & _UNTIL:
        return _hidden
    if words <= _JOURNAL:
        return _journal
    if words & _STATUS:
        return _status
    return _published if keywords & _PUBLISHED or words & _FROM else _ambiguous


def _says_open(value: str, also: frozenset[str] = frozenset()) -> bool:
    """Whether a value is a yes, or an audience that includes students, in known words only."""
    words = _words(value)
    known = _PUBLISHED | _SHOWN | _EVERYONE | _MEMBERS | _YES | also
    # "À publier", "to publish" and "ready to publish" are still to be done.
    if len(words) > 1 and words[0] in _FILLERS - _EVERYONE - _MEMBERS - {
        "is",
        "ist",
        "est",
        "esta",
    }:
        return False
    others = _FILLERS | (_STAFF | _ONLY | _AND if _STUDENTS.intersection(words) else set())
    return bool(known.intersection(words)) and set(words) <= known | others


def _says_closed(value: str) -> bool:
    words = set(_words(value))
    return (
        (bool(words) and words <= _NO | _CLOSED_ALONE)
        or bool(words & (_HIDDEN | _STAFF | _NOT_YET))
        or bool(words & _PUBLISHED or (words & (_SHOWN | _STUDENTS) and words & _NOT))
    )


def _published(value: str) -> Access:
    """Read a column such as `published`: a yes opens it, or the date of its publication."""
    if _says_open(value) or _UNDATED.fullmatch(value):
        return OPEN
    years = _YEAR.findall(value)
    if years and not (readings(value) or _says_closed(value) or re.search(r"\d/\d+/", value)):
        # Only its year is understood, and a month or a season of this year may be still to come.
        return closed_if(int(max(years)) + (not value.isdecimal()) > date.today().year)
    return period(opens=value)


def _status(value: str) -> Access:
    """Read a column such as `status`: only a yes or a word such as `final` opens it."""
    return closed_if(not _says_open(value, _FINISHED))


def _ambiguous(value: str) -> Access:
    """Read a column such as `state`, which may be about something else: a known no closes it."""
    return closed_if(not _says_open(value) and _says_closed(value))


def _privacy(value: str) -> Access:
    """Read a column named `privacy`, where a yes closes and a no opens."""
    if _says_no(value) or _NULL.fullmatch(value):
        return OPEN
    return closed_if(_YES.intersection(_words(value))) & _ambiguous(value)


def _journal(value: str) -> Access:
    """Read a column named `publication`, where "Review" closes and "Law Review" does not."""
    known = _NO | _NOT | _PUBLISHED | _SHOWN | _HIDDEN | _STAFF | _NOT_YET | _ONLY | _FILLERS
    return _ambiguous(value) if set(_words(value)) <= known | {"in", "en", "em"} else OPEN


def _unless_draft(value: str) -> Access:
    """Read a column such as `Translation status`, which only a word such as `draft` closes."""
    words = set(_words(value))
    return closed_if(words & _HIDDEN or (words & _NOT and words & _PUBLISHED))


def _unless_no(value: str) -> Access:
    """Read a column such as `Visible in catalogue`, or `Published by`, which takes any name."""
    return closed_if(_says_no(value))


def _hidden(value: str) -> Access:
    """Read a column such as `draft` or `expires`: a no leaves it open, or a date to come."""
    return OPEN if _says_no(value) or _NULL.fullmatch(value) else period(closes=value)


def _hidden_until(value: str) -> Access:
    return OPEN if _says_no(value) or _NULL.fullmatch(value) else period(opens=value)


def _says_no(value: str) -> bool:
    words = _words(value)
    return len(words) == 1 and words[0] in _NO
