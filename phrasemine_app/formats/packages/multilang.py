"""Moodle's markup for a text in several languages, of which a reader sees only one."""

import re

_CODE = r"[a-zA-Z0-9_-]{2,20}"
_VERSION = re.compile(
    # The standard filter's span may hold spans of its own, one deep.
    rf"""<span(?=[^<>]{{0,200}}\bclass=["']multilang["'])[^<>]{{0,200}}?\blang=["']({_CODE})["']"""
    r"[^<>]{0,200}>((?:[^<]++|<(?!/?span\b)|<span\b[^<>]*+>(?:[^<]++|<(?!/?span\b))*+</span>)*+)"
    r"</span>"
    rf"""|<lang lang=["']({_CODE})["'] ?>((?:[^<]++|<(?!/?lang\b))*+)</lang>"""
    rf"|\{{ ?mlang ({_CODE}(?: ?, ?{_CODE})*) ?\}}((?:[^{{]++|\{{(?! ?mlang))*+)\{{ ?mlang ?\}}",
    re.IGNORECASE,
)
_MARKED = re.compile(r"multilang|mlang|<lang ", re.IGNORECASE)
_BETWEEN = re.compile(r"(?:\s|&nbsp;|</?(?:p|br)\b[^<>]*>)*+")
"""What an editor puts between the versions of one passage."""


class Multilang:
    """Keeps one language throughout a course: its own, or else the first that it uses."""

    def __init__(self, language: str = "") -> None:
        self._language = _main(language)

    def resolved(self, text: str) -> str:
        """Return a text with one version of each passage. One in no other language stays."""
        if not _MARKED.search(text):
            return text
        pieces: list[str] = []
        versions: dict[str, str] = {}
        end = 0
        for found in _VERSION.finditer(text):
            codes, words = (group for group in found.groups() if group is not None)
            languages = list(map(_main, codes.split(",")))
            between, end = text[end : found.start()], found.end()
            if not (versions and _BETWEEN.fullmatch(between)) or languages[0] in versions:
                pieces += self._chosen(versions), between
                versions = {}
            versions |= dict.fromkeys(languages, words)
            self._language = self._language or languages[0]
        return "".join([*pieces, self._chosen(versions), text[end:]])

    def _chosen(self, versions: dict[str, str]) -> str:
        wanted = (code for code in (self._language, "other", *versions) if code in versions)
        return versions.get(next(wanted, ""), "")


def _main(code: str) -> str:
    return re.split("[_-]", code.strip().lower())[0]
