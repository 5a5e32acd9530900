"""The files in a folder that build, style or license its material, and are not material."""

import posixpath
import re
from collections.abc import Collection

from phrasemine_app.formats import attachments
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.reading import LANGUAGES, READERS, extension

_EXTENSIONS = attachments.PROGRAMS | attachments.suffixes("""
    .css .scss .sass .less .map .ico .woff .woff2 .ttf .otf .eot .xsd .dtd .xsl .webmanifest .yml
    .yaml .toml .ini .cfg .conf .properties .lock .in .mk .cmake .gradle .gemspec .rproj .iml .sln
    .csproj .liquid .j2 .jinja .njk .tpl .po .pot .mo .typed .csl .pem .crt .enc .sty .cls .bst
    .latex .aux .bbl .blg .toc .lof .lot .idx .ilg .ind .nav .snm .vrb .fls .out .fdb_latexmk .dvi
    .log .bak .old .orig .tmp .swp .pyc .pyo .class .o .so .dylib .whl
""")
_NAMES = re.compile(
    r"(?:package(?:-lock)?|npm-shrinkwrap|composer|[tj]sconfig|manifest|codemeta|bower)\.json"
    r"|(?:sitemap|pom|feed|browserconfig)\.xml|(?:[\w-]*requirements|constraints)[\w-]*\.txt"
    r"|(?:robots|runtime|apt|cmakelists)\.txt|(?:setup|conf|conftest|noxfile|manage|__\w+__)\.py"
    r"|(?:gulpfile|gruntfile|[\w.-]+\.config)\.[cm]?[jt]s|.+[.-](?:min|bundle)\.js|.+\.synctex\.gz"
    r"|(?:\w+[_-])?(?:preamble|macros|header|defs|commands|packages)\.tex"
    r"|(?:favicon|apple-touch-icon)[\w.-]*|.+~"
    r"|.+\.cff"
    # In lower case these may be lessons.
    r"|(?-i:LICEN[CS]E|COPYING|CODE.OF.CONDUCT|CONTRIBUTING|CITATION|AUTHORS|AGENTS)\.(?:md|rst|txt)",
    re.IGNORECASE,
)
_FOLDERS = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|__pycache__|site-packages|venv|renv|site_libs"
    r"|[^/]+\.(?:egg|dist)-info|_(?:layouts|includes|sass|plugins|templates|extensions|freeze)"
    r"|themes/[^/]+/(?:layouts|static|assets|archetypes|exampleSite))/"
)
_PACKAGE_FILE = re.compile(r"/(?:__init__|__meta__|_?version)\.py$")
_VERSION = re.compile(rb"(?m)^(?:__version(?:_info)?__|VERSION)\b")
"""A Python package that states its version is a library, copied in for the programs to use."""
_MADE_BY_A_TOOL = re.compile(rb"(?m)^.{2000}|\A/\*!|sourceMappingURL=")
_LARGE = 150_000
"""The size in bytes past which a program is a library or generated, and no example."""
_BUILT = re.compile(r"(?:^|/)_(?:site|build|book)/")


def is_tooling(path: str) -> bool:
    """Whether a file's path is enough to tell that it is no course material."""
    name, suffix = posixpath.basename(path), extension(path)
    return bool(
        not suffix or suffix in _EXTENSIONS or _NAMES.fullmatch(name) or _FOLDERS.search(path)
    )


def tooling_among(archive: Archive, paths: Collection[str]) -> set[str]:
    """The tooling in a folder, with others' libraries and a site that was built from the rest."""
    found = set(filter(is_tooling, paths))
    programs = {path: _opening(archive, path) for path in paths if extension(path) in LANGUAGES}
    libraries = tuple(
        f"{posixpath.dirname(path)}/"
        for path, code in programs.items()
        if _PACKAGE_FILE.search(path) and _VERSION.search(code)
    )
    found.update(path for path in programs if path.startswith(libraries))
    found.update(
        path
        for path, code in programs.items()
        if not code.strip()
        or _MADE_BY_A_TOOL.search(code)
        or (archive.members[path].size > _LARGE and extension(path) != ".sql")
    )
    built = set(filter(_BUILT.search, paths))
    if any(extension(path) in READERS for path in set(paths) - built - found):
        found |= built
    return found


def _opening(archive: Archive, path: str) -> bytes:
    try:
        return archive.read(path, _LARGE)[:20_000]
    except ReadError:
        return b"?"  # it is either too large, or will fail by itself


def spare_pictures(paths: Collection[str], shown: Collection[str]) -> set[str]:
    """The pictures that no page shows, and that are not worth an attachment either.

    They are other versions of a picture, or lie in a folder that is only for pages' pictures.
    """
    pictures = {path for path in paths if attachments.is_picture(extension(path))}
    others = (path for path in paths if path not in pictures and extension(path) not in LANGUAGES)
    mixed = {posixpath.dirname(path) for path in others if "readme" not in path.lower()}
    folders = set(map(posixpath.dirname, shown)) - mixed
    versions: dict[str, str] = {}
    for path in [
        *shown,
        *sorted(pictures, key=lambda p: (extension(p) in attachments.PRINT_PICTURES, p)),
    ]:
        versions.setdefault(posixpath.splitext(path)[0], path)
    wanted = {path for path in versions.values() if posixpath.dirname(path) not in folders}
    return pictures.difference(shown) - wanted
