"""Reads reStructuredText with docutils, and the commonest of Sphinx's additions to it."""

import re
from collections import Counter
from html import escape
from io import StringIO
from textwrap import dedent

from docutils import nodes
from docutils.core import publish_doctree

from phrasemine_app.formats.characters import decode, mend
from phrasemine_app.formats.document import Document, Limits, Notice, NoticeKind, ReadError
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.markup.formulas import mathml
from phrasemine_app.formats.readers.hiding.rst import remove_hidden

_LONGEST_LINE = 20_000
_SETTINGS = {
    "raw_enabled": False,
    "file_insertion_enabled": False,
    "_disable_config": True,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": _LONGEST_LINE,
    "traceback": True,
}
_TAGS = {
    **{"paragraph": "p", "emphasis": "em", "strong": "strong", "literal": "code", "line": "div"},
    **{"title_reference": "cite", "subscript": "sub", "superscript": "sup", "transition": "hr"},
    **{"bullet_list": "ul", "list_item": "li", "block_quote": "blockquote", "attribution": "p"},
    **{"table": "table", "thead": "thead", "tbody": "tbody", "row": "tr", "figure": "figure"},
    **{"caption": "figcaption", "topic": "blockquote", "sidebar": "blockquote", "footnote": "div"},
    **dict.fromkeys(("definition_list", "field_list", "option_list"), "dl"),
    **dict.fromkeys(("term", "field_name", "option_group"), "dt"),
    **dict.fromkeys(("definition", "field_body", "description"), "dd"),
}
_UNSHOWN = {"comment", "substitution_definition", "meta", "pending", "decoration", "raw"}
_NUMBERING = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_DIRECTIVE = re.compile(r"\.\. +([\w.:+-]+?) ?::(.*)\n?((?:[ \t]+\S.*\n?)*)((?s:.*))")
"""Its name, its argument, the lines that follow at once, and the rest."""
_OPTION = re.compile(r"^\s*:([^:\n]+):(?!`)(.*(?:\n(?!\s*:).*)*)", re.MULTILINE)
_ROLE = re.compile(r":([\w.:+-]+):`[~!]?(.*?)(?:\s*<([^<>]*)>)?`", re.DOTALL)
_LISTINGS = {
    *("code", "code-block", "sourcecode", "activecode", "codelens", "doctest", "testcode"),
    *("testoutput", "ipython", "jupyter-execute", "code-cell", "datafile"),
}
_QUESTIONS = re.compile(r"mchoice\w*|fillintheblank|parsonsprob|dragndrop|clickablearea|quiz\w*")
"""Runestone's directives, which hold their answers."""
_SETTING = re.compile(
    r"index|highlight|(?:py:)?(?:current)?module|qnum|test(?:setup|cleanup)|tabularcolumns"
    r"|\w+author|auto\w+|meta|role|default-\w+"
)
_LOST: dict[str, NoticeKind] = {
    **dict.fromkeys(("raw", "csv-table"), "interactive"),
    **dict.fromkeys(("plot", "graphviz", "digraph", "graph", "mermaid", "tikz", "uml"), "drawing"),
    "video": "media",
}
_DEEPEST = 8


def read(data: bytes, limits: Limits) -> Document:
    source, withheld = remove_hidden(mend(decode(data)))
    if max(map(len, source.split("\n"))) > _LONGEST_LINE:
        raise ReadError(f"It has a line of over {_LONGEST_LINE:,} characters. Wrap its lines.")
    writer = _Writer()
    try:
        markup = writer.parsed(source)
    except RecursionError:
        raise ReadError("Its lists or quotations are nested too deeply. Flatten them.") from None
    notices = [Notice(kind, count) for kind, count in writer.lost.items()]
    withheld |= {"solutions"} if writer.has_questions else set()
    return document_from_html(markup, kind="page", notices=notices, withheld=withheld)


class _Writer:
    """Writes docutils' tree as HTML. Its own writers know no Sphinx, and may open pictures."""

    def __init__(self) -> None:
        self.lost: Counter[NoticeKind] = Counter()
        self.has_questions = False
        self._sections = self._depth = 0

    def parsed(self, source: str) -> str:
        if self._depth >= _DEEPEST:
            raise RecursionError
        tree = publish_doctree(
            source, settings_overrides=_SETTINGS | {"warning_stream": StringIO()}
        )
        if not self._depth and tree.children and isinstance(tree[0], nodes.field_list):
            del tree[0]  # it is the file's metadata
        self._depth += 1
        markup = self._inside(tree)
        self._depth -= 1
        return markup

    def _inside(self, node: nodes.Element) -> str:
        return "".join(map(self._written, node.children))

    def _written(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        if node.tagname in _UNSHOWN or "system-messages" in node["classes"]:
            return ""
        ids = () if isinstance(node, nodes.problematic | nodes.system_message) else node["ids"]
        anchors = "".join(f'<span id="{escape(name)}"></span>' for name in ids)
        return anchors + self._element(node)

    def _element(self, node: nodes.Element) -> str:
        match node.tagname:
            case "section":
                self._sections += 1
                inner = self._inside(node)
                self._sections -= 1
                return inner
            case "title" if isinstance(node.parent, nodes.section):
                return _wrapped(f"h{min(self._sections, 6)}", self._inside(node))
            case "title" | "rubric" | "subtitle":
                tag = "caption" if isinstance(node.parent, nodes.table) else "p"
                return _wrapped(tag, f"<b>{self._inside(node)}</b>")
            case "literal_block" | "doctest_block":
                named = [name for name in node["classes"] if name != "code"]
                is_session = node.tagname == "doctest_block"
                return _listing(node.astext(), "pycon" if is_session else "".join(named[:1]))
            case "math":
                return mathml(node.astext())
            case "math_block":
                return _formula(node.astext())
            case "image":
                return _image(node["uri"], node.get("alt", ""))
            case "reference":
                return _link(node.get("refuri") or f"#{node.get('refid', '')}", self._inside(node))
            case "footnote_reference" | "citation_reference":
                mark = _link(f"#{node.get('refid', '')}", self._inside(node))
                return f'<sup class="mark">{mark}</sup>'
            case "label":
                return f'<sup class="mark">{self._inside(node)}</sup>'
            case "enumerated_list":
                style, start = _NUMBERING.get(node["enumtype"], "1"), node.get("start", 1)
                return f'<ol type="{style}" start="{start}">{self._inside(node)}</ol>'
            case "entry":
                is_head = node.parent and isinstance(node.parent.parent, nodes.thead)
                rows, columns = (node.get(name, 0) + 1 for name in ("morerows", "morecols"))
                tag = "th" if is_head else "td"
                return f'<{tag} rowspan="{rows}" colspan="{columns}">{self._inside(node)}</{tag}>'
            case "paragraph" if len(node.parent) == 1 and isinstance(node.parent, nodes.entry):
                return self._inside(node)
            case "problematic":
                return _role(node.astext())
            case "system_message":  # it quotes what it could not make sense of
                quoted = (each for each in node.children if isinstance(each, nodes.literal_block))
                is_dropped = node["level"] > 2 or "directive" in node[0].astext()
                return "".join(self._refused(each.astext()) for each in quoted if is_dropped)
            case name if isinstance(node, nodes.Admonition):
                label = "" if name == "admonition" else f"<p><b>{name.capitalize()}</b></p>"
                return _wrapped("blockquote", label + self._inside(node))
            case name if name in _TAGS:
                return _wrapped(_TAGS[name], self._inside(node))
        return self._inside(node)

    def _refused(self, source: str) -> str:
        """Write a block that docutils does not know, or is not allowed to carry out."""
        if not (found := _DIRECTIVE.match(source)):
            return _listing(source, "") if not source.startswith("..") else ""
        name, argument = found[1].lower(), found[2].strip()
        options = {key: value.strip() for key, value in _OPTION.findall(found[3])}
        body = dedent(_OPTION.sub("", found[3]).rstrip() + "\n" + found[4]).strip("\n")
        if _QUESTIONS.fullmatch(name):
            self.has_questions = True
            self.lost["interactive"] += 1
        elif name in _LOST:
            self.lost[_LOST[name]] += 1
        elif name in _LISTINGS:
            # Runestone hides what comes before the one mark, and its tests after the other.
            shown = re.split(r"(?m)^={4}$", body)[0].rpartition("^^^^\n")[2]
            self.has_questions |= name == "activecode" and shown != body
            language = options.get("language", "python") if name == "activecode" else argument
            return _listing(shown if name == "activecode" else body, language)
        elif name == "math":
            return _formula(f"{argument}\n{body}")
        elif name in ("image", "figure"):
            return _wrapped("figure", _image(argument, options.get("alt", "")) + self.parsed(body))
        elif name in ("include", "literalinclude"):
            return f'<p><a class="media" href="{escape(argument)}">{escape(argument)}</a></p>'
        elif name == "youtube":
            return f'<iframe src="https://www.youtube.com/embed/{escape(argument)}"></iframe>'
        elif name == "toctree":
            pages = (_role(f":doc:`{line.strip()}`") for line in body.split("\n") if line.strip())
            return _wrapped("ul", "".join(_wrapped("li", page) for page in pages))
        elif not _SETTING.fullmatch(name):
            label = f"<p><b>{escape(argument)}</b></p>" if argument and name != "only" else ""
            return _wrapped("div", label + self.parsed(body))
        return ""


def _role(source: str) -> str:
    """Write inline markup that docutils does not know, such as Sphinx's cross-references."""
    if not (found := _ROLE.fullmatch(source)):
        return escape(re.sub(r"^`(.*)`_+$|(?<=\w)_$", r"\1", source, flags=re.DOTALL))
    role, text, target = found[1], escape(re.sub(r"\\(?=\W)", "", found[2])), found[3] or found[2]
    if role in ("doc", "download"):
        suffix = ".rst" if role == "doc" and not target.endswith((".rst", ".md")) else ""
        return _link(target + suffix, text)
    is_prose = role in (
        "ref",
        "numref",
        "term",
        "abbr",
        "dfn",
        "guilabel",
        "menuselection",
        "index",
    )
    return text if is_prose else _wrapped("code", text)


def _wrapped(tag: str, inner: str) -> str:
    return f"<{tag}>{inner}</{tag}>"


def _link(url: str, inner: str) -> str:
    return f'<a href="{escape(url)}">{inner}</a>'


def _image(url: str, words: str) -> str:
    return f'<img src="{escape(url.removesuffix(".*"))}" alt="{escape(words)}">'


def _listing(code: str, language: str) -> str:
    return f'<pre data-language="{escape(language)}">{escape(code)}</pre>'


def _formula(tex: str) -> str:
    """Write a display. Blank lines part its equations, and its lines may be aligned."""
    parts = filter(str.strip, re.split(r"\n\s*\n", tex))
    aligned = (
        rf"\begin{{aligned}}{part}\end{{aligned}}"
        if r"\\" in part and r"\begin" not in part
        else part
        for part in parts
    )
    return "".join(_wrapped("p", mathml(part, display=True)) for part in aligned)
