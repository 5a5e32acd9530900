"""The glossary: a course's terms from A to Z, each with its best definition and where it is used.

It lists the terms that are defined, and the key terms of the concept hierarchy.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from django.db.models import Case, Exists, F, Model, OuterRef, Q, QuerySet, When, Window
from django.db.models.functions import Left, RowNumber

from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.models import Concept, Definition, Mention, Resource, Term
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached, cached_each
from phrasemine_app.services.prepared import prepared

M = TypeVar("M", bound=Model)

RESOURCES, RELATED, KEY_TERMS = 3, 5, 12
"""How many of each are shown with a term in a list, and with a resource that defines few."""
MOST_DEFINITIONS, MOST_RESOURCES, MOST_KEY_TERMS = 5, 50, 100

_BEST = ("-score", "resource__position", "pk")
_SHOWN = (
    *("headword", "term", "text", "place", "marked", "score"),
    *(f"resource__{name}" for name in ("course", "key", "title", "file", "host_url")),
)
_QUESTION = re.compile(
    r"^(?:what(?:['’]s| is| are| does| do)|define|(?:definition|meaning) of)\s|\smeans?\W*$", re.I
)


class Link(NamedTuple):
    """A term, with the headword that is its address."""

    term: str
    headword: str


@dataclass
class Entry:
    """A term of the glossary, as one viewer may see it."""

    term: str
    headword: str
    definitions: list[Definition]
    """The best first, each from a different resource. Empty if no sentence defines it."""
    concept: Concept | None = None
    resources: list[Resource] = field(default_factory=list)
    """Where else it is taught, besides the source of its best definition."""
    related: list[Link] = field(default_factory=list)

    @property
    def definition(self) -> Definition | None:
        return self.definitions[0] if self.definitions else None


def headwords(
    viewer: Viewer, text: str = "", *, letter: str = "", defined: bool = False
) -> "QuerySet[Any, str]":
    """List in order the headwords that hold a text, start with a letter, or have a definition.

    A minor term that nothing defines is found only by a text.
    """
    wanted = Q(headword__contains=headword(text), headword__startswith=letter)
    if text.strip() and not headword(text):
        wanted = Q(pk=None)
    found = _definitions(viewer).filter(wanted).values_list("headword", flat=True)
    if not defined:
        terms = _terms(viewer) if text.strip() else _key_terms(viewer)
        found = found.union(terms.filter(wanted).values_list("headword", flat=True))
    return (found.distinct() if defined else found).order_by("headword")


def letters(viewer: Viewer, *, defined: bool = False) -> list[str]:
    """List the characters that the headwords start with."""

    def find() -> list[str]:
        sources = (_definitions(viewer), *(() if defined else [_key_terms(viewer)]))
        firsts = (rows.values_list(Left("headword", 1), flat=True).distinct() for rows in sources)
        return sorted(set().union(*firsts))

    return cached(viewer, ("letters", defined), find)


def entries(viewer: Viewer, keys: Sequence[str], resources: int = RESOURCES) -> list[Entry]:
    """Describe the terms with these headwords, in the same order. Unknown ones are left out."""
    terms = [*_terms(viewer).filter(headword__in=keys).select_related("concept__topic")]
    found = _defined(viewer, keys, MOST_DEFINITIONS)
    for term in sorted(terms, key=lambda term: term.number):
        entry = found.setdefault(term.headword, Entry(term.text, term.headword, []))
        entry.concept = entry.concept or term.concept
        entry.concept.course = viewer.course
    _add_resources(viewer, found, terms, resources)
    _add_related(viewer, found.values())
    return [found[key] for key in keys if key in found]


def entry(viewer: Viewer, term: str) -> Entry | None:
    """Describe one term in full. It may be given in any case, and as a plural or a headword."""
    keys = list(dict.fromkeys([term.lower(), headword(term)]))
    return next(iter(entries(viewer, keys, MOST_RESOURCES)), None)


def definition_of(viewer: Viewer, query: str) -> Definition | None:
    """Return the definition of a search that is a term, or that asks what a term is."""
    keys = [key for text in (query, _QUESTION.sub("", query).strip()) if (key := headword(text))]
    found = _best_definitions(viewer, keys)
    return next((found[key] for key in keys if key in found), None)


def key_terms(viewer: Viewer, resource: Resource) -> list[Entry]:
    """List the terms that a resource defines, in its own words, and then others that it uses."""
    own = _defined_in(viewer, resource.pk)
    found = {each.headword: Entry(each.term, each.headword, [each]) for each in own}
    resource.course = viewer.course
    for each in own:
        each.resource = resource
    if len(found) >= KEY_TERMS:
        return list(found.values())
    used = {
        key: (text, is_key)
        for key, text, is_key in _used_in(viewer, resource.pk)
        if key and key not in found
    }
    best = _best_definitions(viewer, list(used))
    defined = (Entry(best[key].term, key, [best[key]]) for key in used if key in best)
    others = (
        Entry(text, key, []) for key, (text, is_key) in used.items() if is_key and key not in best
    )
    return [*found.values(), *defined, *others][:KEY_TERMS]


def _terms(viewer: Viewer) -> QuerySet[Term]:
    return viewer.terms().exclude(headword="").order_by()


def _key_terms(viewer: Viewer) -> QuerySet[Term]:
    return _terms(viewer).filter(is_key=True)


def _definitions(viewer: Viewer) -> QuerySet[Definition]:
    """The visible definitions. Wording alone makes no term, or "the answer is the …" would."""
    is_term = Exists(Term.objects.filter(course=viewer.course, headword=OuterRef("headword")))
    return viewer.definitions().filter(Q(marked=True) | is_term)


@prepared_for_viewer
def _defined_in(viewer: Viewer, resource: int) -> QuerySet[Definition]:
    return _definitions(viewer).filter(resource=resource).order_by("pk")[:MOST_KEY_TERMS]


@prepared_for_viewer
def _used_in(viewer: Viewer, resource: int) -> QuerySet[Mention, Any]:
    # From the mentions, which are few, and not from the course's terms, whatever its statistics.
    mentions = viewer.mentions().filter(resource=resource).order_by("term__number")
    return mentions.values_list("term__headword", "term__text", "term__is_key")[:MOST_KEY_TERMS]


@prepared_for_viewer
def _best_first(viewer: Viewer, keys: Collection[str]) -> QuerySet[Definition, tuple[str, int]]:
    # Only ids are ranked, since a few hundred rows sort faster here than a window is planned.
    rows = _definitions(viewer).filter(headword__in=keys).order_by(*_BEST)
    return rows.values_list("headword", "pk")


@prepared
def _as_shown(ids: Collection[int]) -> QuerySet[Definition]:
    return Definition.objects.select_related("resource").only(*_SHOWN).filter(pk__in=ids)


def _first(rows: QuerySet[M], of_each: str, count: int, *order: Any) -> QuerySet[M]:
    """Keep the first few rows for each value of a field."""
    ranked: QuerySet[Any] = rows.annotate(
        rank=Window(RowNumber(), partition_by=F(of_each), order_by=order)
    )
    return ranked.filter(rank__lte=count).order_by("rank", "pk")


def _best_definitions(viewer: Viewer, keys: Sequence[str]) -> dict[str, Definition]:
    """Return the best definition of each of the headwords that has one."""

    def fetch(missing: list[str]) -> dict[str, Definition]:
        ids = dict(reversed(_best_first(viewer, missing))).values()
        return {each.headword: each for each in _as_shown(ids)}

    found = cached_each(viewer, "definitions", keys, fetch)
    for each in found.values():
        each.resource.course = viewer.course
    return found


def _defined(viewer: Viewer, keys: Sequence[str], count: int) -> dict[str, Entry]:
    """Return an entry, with its best few definitions, for each of the headwords that has one."""
    rows = _definitions(viewer).filter(headword__in=keys).select_related("resource")
    found: dict[str, Entry] = {}
    for each in _first(rows.defer("resource__body"), "headword", count, *_BEST):
        each.resource.course = viewer.course
        held = found.setdefault(each.headword, Entry(each.term, each.headword, [])).definitions
        if all(each.text != other.text for other in held):
            held.append(each)
    return found


def _add_resources(viewer: Viewer, found: dict[str, Entry], terms: list[Term], count: int) -> None:
    """Give entries their other resources: first those that define them or are named for them."""
    visible = viewer.resources().filter(pk=OuterRef("resource"), published=True)
    mentions = Mention.objects.filter(Exists(visible), term__in=terms).select_related("resource")
    named = Case(When(resource__title__icontains=F("term__text"), then=0), default=1)
    key_of, using = {term.pk: term.headword for term in terms}, defaultdict(list)
    order = (named, "resource__position", "pk")
    for each in _first(mentions.defer("resource__body"), "term", count + 1, *order):
        each.resource.course = viewer.course
        using[key_of[each.term_id]].append(each.resource)
    for key, it in found.items():
        every = [*dict.fromkeys([*(each.resource for each in it.definitions), *using[key]])]
        it.resources = every[bool(it.definitions) :][:count]


def _add_related(viewer: Viewer, found: Collection[Entry]) -> None:
    """Relate each entry to the terms of its concept, and to those that are defined beside it."""
    is_defined = Exists(viewer.definitions().filter(headword=OuterRef("headword")))
    concepts = {it.concept.pk for it in found if it.concept}
    siblings = _terms(viewer).filter(concept__in=concepts).annotate(is_defined=is_defined)
    in_concept = defaultdict(list)
    for concept, *link, has_definition, is_key in siblings.order_by("number").values_list(
        "concept", "text", "headword", "is_defined", "is_key"
    ):
        if has_definition or is_key:
            in_concept[concept, has_definition].append(Link(*link))
    sources = {it.definition.resource_id for it in found if it.definition}
    beside = defaultdict(list)
    rows = _definitions(viewer).filter(resource__in=sources).order_by("pk")
    for resource, pk, *link in rows.values_list("resource", "pk", "term", "headword"):
        beside[resource].append((pk, Link(*link)))
    for it in found:
        concept, own = it.concept.pk if it.concept else 0, it.definition
        near = _nearest(beside[own.resource_id], own.pk) if own else []
        links = (*in_concept[concept, True], *near, *in_concept[concept, False])
        it.related = _distinct(links, but=it.headword)[:RELATED]


def _nearest(defined: list[tuple[int, Link]], own: int) -> list[Link]:
    """Of a resource's definitions, in order of id, return the few on either side of one."""
    at = bisect_left(defined, own, key=lambda each: each[0])
    around = defined[max(0, at - RELATED) : at + RELATED + 1]
    return [link for _, link in sorted((abs(pk - own), link) for pk, link in around)]


def _distinct(links: Iterable[Link], but: str) -> list[Link]:
    return list({link.headword: link for link in links if link.headword != but}.values())
