"""The block of YAML, TOML or JSON that opens a page of a static site, or a notebook."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml

from phrasemine_app.formats import publication
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.sections import rank

_LEAD = r"\s*+(?:<!--(?:(?!-->).)*+-->\s*+)*+"
_FENCED = re.compile(
    rf"{_LEAD}(?P<fence>---|\+\+\+)-*[ \t]*(?P<language>ya?ml|toml|json)?[ \t]*\n"
    r"(?:(?P<closed>.*?)^(?:---+|\.\.\.|\+\+\+)[ \t]*$\n?|(?P<open>.*?)(?:\n\s*\n|\Z))",
    re.DOTALL | re.MULTILINE,
)
_BARE = re.compile(
    # Hugo's JSON, and the header lines of Pelican and MultiMarkdown.
    r'\s*+(\{\s*"\w.*?\n\}[ \t]*\n|(?i:title): [^\n]*\n(?:[\w-]+:(?: [^\n]*)?\n)+(?=\n|\Z))',
    re.DOTALL,
)
_FIELD = re.compile(
    r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:[\"']?\w[\w .-]{0,40}[\"']? ?[:=]|\[\w+\]$|\{)", re.M
)
_UNQUOTED_COLON = re.compile(r"^([\w-]+): +(?![\"'\[{])(.*: .*)", re.MULTILINE)
_GROUPS = ("params", "extra", "meta", "metadata", "nikola")
"""The fields under which some tools keep a page's other fields."""
_LAYOUT = re.compile(r"(?:show|hide|display)[_-]?(?:date|status|page|content)|shar(?:e|ing)", re.I)
"""Fields that switch a part of a theme, such as its buttons for social media."""
_WEIGHTS = ("weight", "order", "position", "nav_order", "sidebar_position")
_LONGEST = 100_000


class FrontMatter(NamedTuple):
    title: str = ""
    is_draft: bool = False
    withheld: frozenset[Withheld] = frozenset()
    weight: float | None = None
    """Where it comes among the pages of its folder."""


def split(text: str) -> tuple[FrontMatter, str]:
    """A text's front matter, and the rest. Front matter that cannot be parsed means a draft."""
    if found := _FENCED.match(text):
        source = found["closed"] if found["open"] is None else found["open"]
        is_toml = found["fence"] == "+++" or found["language"] == "toml"
        fields = _parse(source, is_toml) if found["open"] is None else None
    elif found := _BARE.match(text):
        source = found[1]
        fields = _parse(source, False) or {}
        # With no fence, "Title: Hamlet" may as well be the first line of a handout.
        required = "title" if source.startswith("{") else "slug"
        if required not in map(str.lower, fields) and not is_draft(fields):
            return FrontMatter(), text
    else:
        return FrontMatter(), text
    if not fields and source.strip() and not _FIELD.match(source):
        return FrontMatter(), text  # prose or a heading between two rules
    withheld: set[Withheld] = set()
    if re.search(r"^[ \t]*#.*\w|\A\s*<!--", found[0], re.MULTILINE):
        withheld.add("comments")
    if any(map(marks.is_solution_style, fields or ())):
        withheld.add("solutions")
    titles = (value for name, value in (fields or {}).items() if name.lower() == "title")
    title = next((tidy(str(value)) for value in titles if isinstance(value, str | int)), "")
    weights = (rank((fields or {}).get(name)) for name in _WEIGHTS)
    weight = next((each for each in weights if each is not None), None)
    front = FrontMatter(title, fields is None or is_draft(fields), frozenset(withheld), weight)
    return front, text[found.end() :]


def is_draft(fields: Mapping[str, Any]) -> bool:
    """Whether these fields say that their page is not published."""
    groups = [fields, *(fields[name] for name in _GROUPS if isinstance(fields.get(name), dict))]
    return any(publication.is_unpublished(_about_the_page(group)) for group in groups)


def _about_the_page(fields: Mapping[str, Any]) -> dict[str, object]:
    """Return the fields without those that hide only layout, such as `hide: [toc]`."""
    kept: dict[str, object] = {}
    for name, value in fields.items():
        if isinstance(value, list) and name != "hide":
            kept[name] = [each for each in value if not isinstance(each, list | dict)]
        elif not isinstance(value, list | dict) and not _LAYOUT.fullmatch(name):
            kept[name] = None if value in ("null", "~") else value
    return kept


def _parse(source: str, is_toml: bool) -> dict[str, Any] | None:
    if len(source) > _LONGEST:
        return None
    try:
        fields = tomllib.loads(source) if is_toml else _parse_yaml(source)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _parse_yaml(source: str) -> object:
    # This loader builds nothing but strings, lists and maps, so that "No" can be a title.
    try:
        return yaml.load(source, yaml.BaseLoader) or {}
    except yaml.YAMLError:  # `title: Week 1: Roots` is not YAML, but its meaning is plain
        return yaml.load(_UNQUOTED_COLON.sub(r"\1: >-\n  \2", source), yaml.BaseLoader)
