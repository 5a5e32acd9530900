"""Reads LaTeX, with Beamer's slides and the exam class's questions, from pylatexenc's tree."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from html import escape, unescape
from typing import Any

from pylatexenc import latex2text, latexwalker
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from phrasemine_app.formats.characters import decode, mend, tidy
from phrasemine_app.formats.document import MB, Document, Limits, Notice, ReadError, check_size
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.markup.formulas import mathml
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.readers.hiding import tex as hiding


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


_LARGEST = 8 * MB
_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_STYLES = {
    **_each("emph textit textsl", "em"),
    **_each("textbf alert structure", "strong"),
    **{"texttt": "code", "underline": "u", "textsuperscript": "sup", "textsubscript": "sub"},
}
_SWITCHES = {**_each("em it itshape sl", "em"), **_each("bf bfseries", "strong")}
_SWITCHES |= _each("tt ttfamily", "code")
_ITEMS = (
    "item",
    "question",
    "part",
    "subpart",
    "choice",
    "CorrectChoice",
    "correctchoice",
    "bibitem",
)
_LISTS = {
    **_each("itemize compactitem description checkboxes thebibliography", "ul"),
    **_each("enumerate compactenum questions", "ol"),
    **_each("parts subparts", 'ol type="a"'),
    **_each("choices oneparchoices", 'ol type="A"'),
}
_DISPLAYS = re.compile(r"(?:equation|displaymath|align(?:at)?|flalign|eqnarray|gather|multline)\*?")
_THEOREMS = "theorem lemma proposition corollary definition example remark exercise problem proof"
_SETTINGS = {
    **_each("vspace hspace pagestyle thispagestyle bibliography bibliographystyle nocite", "*{"),
    **_each("index color usetheme usepackage documentclass author date institute", "[{"),
    **_each("hypersetup lstset graphicspath geometry cline cmidrule tikzset pagenumbering", "{"),
    **_each("linespread newcounter stepcounter refstepcounter newlength markright thanks", "{"),
    **_each("setlength addtolength setcounter addtocounter markboth fontsize", "{{"),
    **_each("addcontentsline definecolor", "{{{"),
    **_each("maketitle today titlepage hline toprule midrule bottomrule", ""),
    **{"tableofcontents": "[", "rule": "[{{", "newtheorem": "*{[{[", "\\": "*["},
}
"""The arguments of macros that show none of them. A bracket stands for an optional one."""
_PRIVATE = _each("todo marginnote phantom hphantom vphantom invisible", "[{")
_PRIVATE |= _each("fillin answerline", "[[")
_SHOWING_LAST = {
    **_each("mbox fbox text textrm textsf textsc textup textnormal centerline only uncover", "{"),
    **_each("colorbox scalebox rotatebox raisebox parbox foreignlanguage hyperlink", "[{{"),
    **{"resizebox": "*{{{", "multirow": "{{{", "makebox": "[[{", "hyperref": "[{"},
}
_MACROS = {
    **_SETTINGS,
    **_PRIVATE,
    **_SHOWING_LAST,
    **dict.fromkeys(_HEADINGS[1:], "*[{"),
    **dict.fromkeys(_STYLES, "{"),
    **dict.fromkeys(_ITEMS, "["),
    **_each("title frametitle framesubtitle caption footnote note includegraphics", "*[{"),
    **_each("input include subfile VerbatimInput verbatiminput lstinputlisting", "[{"),
    **_each(f"label url ref eqref pageref autoref cref Cref ensuremath {hiding.VERBATIM}", "{"),
    **_each("cite citep citet parencite textcite autocite", "*[[{"),
    **_each("ifthenelse iftoggle ifbool multicolumn", "{{{"),
    "inputminted": "[{{",
    **{"href": "{{", "textcolor": "[{{", "bibitem": "[{", "enquote": "{"},
}
_ENVIRONMENTS = {
    **_each(f"{' '.join(_LISTS)} {_THEOREMS} frame figure table figure* table* columns", "["),
    **_each("tabular longtable minipage column multicols thebibliography subfigure", "[{"),
    **_each("tabularx tabular* wrapfigure", "[{{"),
    **_each("block alertblock exampleblock", "{"),
}
_OVERLAY = re.compile(r"(\\[A-Za-z]+|\\begin\{\w+\})<([\w\s,:|@+.()-]{1,40})>")
_SPACING = re.compile(
    r"\\(?:[vh]skip|kern|itemsep|par(?:indent|skip))\s{0,9}=?\s{0,9}"
    r"-?[\d.]{1,9} ?(?:[a-z]{2}|\\[a-z]+)"
    r"(?: (?:plus|minus) ?[\d.]{1,9}[a-z]{2,5}){0,2}"
)
_INLINE_DRAWING = re.compile(r"\\tikz\b[^;]{0,2000};(?:\s?\})?")
_UNSEEN = re.compile(
    r"\\(?:[hv]?phantom|invisible|textcolor\{white\})\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
)
_TYPOGRAPHY = {"``": "“", "''": "”", "---": "—", "--": "–", "~": "\xa0"}
_PARAGRAPH, _CELL, _ROW, _ITEM = "\0p", "\0c", "\0r", "\0i"
"""Marks between pieces of HTML, which the environment around them turns into elements."""
_BLOCK = re.compile(r"<(?:h\d|[uo]l|table|figure|figcaption|blockquote|pre|section|aside|div|p)\b")

Node = Any


def read(data: bytes, limits: Limits) -> Document:
    check_size(len(data), _LARGEST, "The LaTeX file")
    source = hiding.Source(mend(decode(data)))
    writer = _Writer(source)
    try:
        markup = writer.document()
    except RecursionError:
        raise ReadError("Its braces are nested too deeply, or never closed. Check them.") from None
    return document_from_html(
        markup,
        kind="slides" if writer.counts["frame"] else "page",
        title=writer.title,
        notices=[Notice("drawing", writer.counts["drawing"])] if writer.counts["drawing"] else [],
        withheld=source.withheld,
    )


class _Writer:
    def __init__(self, source: hiding.Source) -> None:
        self.source, self.title = source, ""
        self.counts: Counter[str] = Counter()
        named = re.findall(r"\\newtheorem\*?\{(\w+)\}(?:\[\w+\])?\{([^{}]+)\}", source.text)
        self._theorems = {name: name.capitalize() for name in _THEOREMS.split()} | dict(named)
        self._context = latexwalker.get_default_latex_context_db()
        self._context.add_context_category(
            "shown",
            prepend=True,
            macros=[MacroSpec(*each) for each in _MACROS.items()],
            environments=[
                EnvironmentSpec(*each)
                for each in (dict.fromkeys(self._theorems, "[") | _ENVIRONMENTS).items()
            ],
        )
        self._symbols = latex2text.LatexNodes2Text()
        self._levels = [name for name in _HEADINGS if re.search(rf"\\{name}\*?[{{\[]", source.text)]
        self._footnotes: list[str] = []
        self._labels: dict[str, str] = {}
        self._current = ""
        """What a reference to a label at this point says."""
        self._float = "figure"
        self._lists = 0

    def document(self) -> str:
        text = _OVERLAY.sub(self._without_overlay, self.source.text)
        text, self.counts["drawing"] = _INLINE_DRAWING.subn(_braces, _SPACING.sub(" ", text))
        preamble, begin, body = text.partition(r"\begin{document}")
        if begin and (title := re.search(r"\\title\b", preamble)):
            self._run(self._parsed(preamble[title.start() :][:2000])[:1])
        markup = self._flow(self._parsed(body if begin else preamble))
        notes = (
            f'<p id="note-{number}"><sup class="mark">{number}</sup> {note}</p>'
            for number, note in enumerate(self._footnotes, 1)
        )
        markup = re.sub(
            "\0<(.*?)>", lambda ref: self._labels.get(ref[1], "…"), markup + "".join(notes)
        )
        return re.sub("\0.", " ", markup)

    @staticmethod
    def _without_overlay(found: re.Match[str]) -> str:
        """Drop a list of Beamer's steps. What is on none of them is hidden."""
        if found[2].strip() not in ("0", "all:0", "presentation:0"):
            return found[1]
        return rf"{found[1]}\hiddenslide " if found[1].startswith(r"\begin") else r"\invisible"

    def _parsed(self, text: str) -> list[Node]:
        nodes: list[Node] = latexwalker.LatexWalker(text, self._context).get_latex_nodes()[0]
        return nodes

    def _flow(self, nodes: Iterable[Node]) -> str:
        return _paragraphs(self._run(nodes))

    def _run(self, nodes: Iterable[Node]) -> str:
        rest, pieces = deque(filter(None, nodes)), []
        while rest:
            node = rest.popleft()
            if isinstance(node, latexwalker.LatexCharsNode):
                pieces.append(re.sub(r"\n\s*\n", _PARAGRAPH, escape(node.chars, quote=False)))
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                chars = node.specials_chars
                pieces.append(_CELL if chars == "&" else _TYPOGRAPHY.get(chars, escape(chars)))
            elif isinstance(node, latexwalker.LatexGroupNode):
                pieces.append(self._run(node.nodelist))
            elif isinstance(node, latexwalker.LatexMathNode):
                pieces.append(self._formula(_source(node), node.displaytype == "display"))
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                pieces.append(_apart(self._environment(node, node.environmentname)))
            elif isinstance(node, latexwalker.LatexMacroNode):
                pieces.append(self._macro(node, node.macroname, rest))
        return "".join(pieces)

    def _of(self, argument: Node) -> str:
        """An argument as one line of HTML."""
        return re.sub("\0[pr]", " ", self._run([argument])).strip()

    def _formula(self, tex: str, display: bool) -> str:
        """Write a formula, without whatever a macro in it hides."""
        names = re.findall(r"\\([A-Za-z]+)", tex)
        if any(hiding.is_solution(name) or name == "fillin" for name in names):
            return self._withhold("solutions") + "…"
        if _UNSEEN.search(tex):
            self._withhold("hidden")
            tex = _UNSEEN.sub(r"\\;", tex)
        formula = mathml(tex, display)
        return _apart(f"<p>{formula}</p>") if display else formula

    def _withhold(self, kind: Any) -> str:
        self.source.withheld.add(kind)
        return ""

    def _macro(self, node: Node, name: str, rest: deque[Node]) -> str:
        given = _arguments(node)
        last = given[-1] if given else None
        if name in _SWITCHES:
            following = [rest.popleft() for _ in range(len(rest))]
            inner = self._run(following)
            return inner if "\0" in inner else f"<{_SWITCHES[name]}>{inner}</{_SWITCHES[name]}>"
        if name in _STYLES:
            return f"<{_STYLES[name]}>{self._run([last])}</{_STYLES[name]}>"
        if name in _ITEMS and (self._lists or name != "part"):
            if name.lower() == "correctchoice":
                self._withhold("solutions")
            return _ITEM + (f"<b>{self._of(last)}</b> " if last and name == "item" else "")
        if name in _HEADINGS:
            self._current = self._of(rest.popleft() if name == "part" and rest else last)
            level = min(self._levels.index(name) + 1 if name in self._levels else 6, 6)
            return _apart(f"<h{level}>{self._current}</h{level}>")
        if name in ("LaTeX", "TeX"):
            return name
        if name == "\\":
            return _ROW
        if name == "color" and _source(last) == "white":
            rest.clear()
            return self._withhold("hidden")
        if name in _SETTINGS:
            return ""
        if name in _SHOWING_LAST:
            return self._run([last])
        if name in _PRIVATE:
            blank = "______" if name in ("fillin", "answerline") else ""
            return blank + (
                self._withhold("solutions" if blank else "hidden") if any(given) else ""
            )
        if hiding.is_solution(name):
            _skip_arguments(rest, groups=True)
            return self._withhold("solutions")
        if name.endswith("index") and rest and isinstance(rest[0], latexwalker.LatexGroupNode):
            rest.popleft()  # an author's own way to make an entry in the index
        if name in _MACROS:
            return self._special(name, given)
        if not (symbol := self._symbols.nodelist_to_text([node]) if _is_symbol(given) else ""):
            _skip_arguments(rest, groups=False)
            return (
                _PARAGRAPH if name == "par" else self._run(given[-1:]) + " " * (name == "newline")
            )
        return escape(symbol)

    def _special(self, name: str, given: list[Node]) -> str:
        last = given[-1] if given else None
        word = escape(re.sub(r"\\(?=\W|_)", "", _source(last)).strip())
        match name:
            case hiding.VERBATIM if word.isdecimal() and int(word) < len(self.source.verbatim):
                code, language = self.source.verbatim[int(word)]
                if language is None:
                    return f"<code>{escape(code)}</code>"
                return _apart(f'<pre data-language="{escape(language)}">{escape(code)}</pre>')
            case "title":
                self.title = tidy(unescape(re.sub(r"<[^<>]*>|\0.", " ", self._of(last))))
            case "frametitle" | "framesubtitle":
                level = min(len(self._levels) + 1 + (name == "framesubtitle"), 6)
                return _apart(f"<h{level}>{self._of(last)}</h{level}>")
            case "caption":
                number = self._next(self._float)
                return _apart(f"<figcaption><b>{number}.</b> {self._of(last)}</figcaption>")
            case "footnote":
                self._footnotes.append(self._of(last))
                number = str(len(self._footnotes))
                return f'<sup class="mark"><a href="#note-{number}">{number}</a></sup>'
            case "note":
                self._withhold("notes")
                return _apart(f'<aside class="notes">{self._flow([last])}</aside>')
            case "includegraphics":
                return f'<img src="{word}" alt="">'
            case "input" | "include" | "subfile":
                return _apart(f'<p><a href="{word.removesuffix(".tex")}.tex">{word}</a></p>')
            case "VerbatimInput" | "verbatiminput" | "lstinputlisting" | "inputminted":
                return _apart(f'<p><a class="media" href="{word}">{word}</a></p>')
            case "url":
                return f'<a href="{word}">{word}</a>'
            case "href" if len(given) == 2:
                url = escape(re.sub(r"\\(?=\W|_)", "", _source(given[0])))
                return f'<a href="{url}">{self._of(last)}</a>'
            case "label":
                self._labels[word] = self._current
                return f'<span id="{word}"></span>'
            case "ref" | "eqref" | "pageref" | "autoref" | "cref" | "Cref":
                return f'<a href="#{word}">\0<{word}></a>'
            case "ensuremath":
                return self._formula(_source(last), False)
            case "enquote":
                return f"“{self._run([last])}”"
            case "textcolor" if len(given) == 3:
                is_white = _source(given[1]) == "white"
                return self._withhold("hidden") if is_white else self._run([last])
            case "multicolumn" if len(given) == 3:
                return f"\0s{_source(given[0])} {self._of(last)}"
            case "ifthenelse" | "iftoggle" | "ifbool" if len(given) == 3:
                holds = hiding.branch(_source(given[0]))
                self._withhold("hidden")
                return "" if holds is None else self._run([given[1 if holds else 2]])
            case _ if "cite" in name:
                return f'<sup class="mark">[{word}]</sup>'
        return ""

    def _environment(self, node: Node, name: str) -> str:
        given, body = _arguments(node), node.nodelist or []
        if hiding.is_solution(name):
            return self._withhold("solutions")
        is_hidden = any(getattr(each, "macroname", "") == "hiddenslide" for each in body[:2])
        if is_hidden or name in self.source.hidden_environments:
            return self._withhold("hidden")
        if _DISPLAYS.fullmatch(name):
            return self._display(node, name)
        if name in _LISTS:
            self._lists += 1
            items = self._run(body).split(_ITEM)
            self._lists -= 1
            inner = "".join(f"<li>{_paragraphs(item, tight=True)}</li>" for item in items[1:])
            return f"{_paragraphs(items[0])}<{_LISTS[name]}>{inner}</{_LISTS[name][:2]}>"
        if name.startswith(("tabular", "longtable")):
            return _table(self._run(body))
        if name in ("tikzpicture", "picture", "pspicture", "circuitikz", "forest"):
            self.counts["drawing"] += 1
            return ""
        if name == "frame":
            return self._frame(body)
        if name.startswith(("figure", "table", "wrapfigure")):
            self._float = "table" if name.startswith("table") else "figure"
            return f"<figure>{self._flow(body)}</figure>"
        title = self._of(given[-1]) if given else ""
        is_titled = name in self._theorems or name.endswith("block")
        if is_titled and any(map(marks.is_solution_name, (title, self._theorems.get(name, "")))):
            return self._withhold("solutions")
        if name in self._theorems:
            label = escape(self._theorems[name]) + (
                "" if name == "proof" else f" {self._next(name)}"
            )
            title = f"{label} ({title})" if title else label
        elif not is_titled:
            _skip_arguments(rest := deque(body), groups=False)
            tag = "blockquote" if name in ("quote", "quotation", "abstract", "verse") else "div"
            return f"<{tag}>{self._flow(rest)}</{tag}>"
        return f"<blockquote><p><b>{title}</b></p>{self._flow(body)}</blockquote>"

    def _display(self, node: Node, name: str) -> str:
        tex, anchors = node.latex_verbatim(), ""
        for label in map(escape, re.findall(r"\\label\{([^{}]*)\}", tex)):
            self._labels[label] = number = f"({self._next('equation')})"
            anchors += f'<sup class="mark" id="{label}">{number}</sup>'
        return self._formula(tex, True).replace("</p>", f"{anchors}</p>")

    def _frame(self, body: list[Node]) -> str:
        self.counts["frame"] += 1
        place, rest, titles = self.counts["frame"], deque(body), ""
        for name in ("frametitle", "framesubtitle"):
            if rest and isinstance(rest[0], latexwalker.LatexGroupNode):
                titles += self._special(name, [rest.popleft()])
        return (
            f'<section data-place="slide={place}">{_paragraphs(titles + self._run(rest))}</section>'
        )

    def _next(self, counter: str) -> str:
        self.counts[f"numbered {counter}"] += 1
        self._current = str(self.counts[f"numbered {counter}"])
        return self._current


def _braces(drawing: re.Match[str]) -> str:
    """What must stay of a drawing for the braces around it to match."""
    surplus = drawing[0].count("}") - drawing[0].count("{")
    return "}" * surplus + "{" * -surplus


def _arguments(node: Node) -> list[Node]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


def _source(node: Node) -> str:
    """The TeX inside a group or a formula."""
    inner = getattr(node, "nodelist", [node]) or []
    return "".join(each.latex_verbatim() for each in inner if each)


def _is_symbol(arguments: list[Node]) -> bool:
    """Whether a macro has no more than a letter to act on, as an accent does."""
    return len(arguments) < 2 and all(len(_source(each)) <= 2 for each in arguments)


def _skip_arguments(rest: deque[Node], *, groups: bool) -> None:
    """Take away the options that follow a macro that is not known, and perhaps its groups."""
    while rest:
        chars = getattr(rest[0], "chars", "")
        if groups and (isinstance(rest[0], latexwalker.LatexGroupNode) or chars.isspace()):
            rest.popleft()
        elif options := re.match(r"\*?\[[^\]]*\]|\*$", chars):
            rest[0].chars = chars[options.end() :]
            if not rest[0].chars:
                rest.popleft()
        elif groups and chars.startswith("["):  # its options hold markup
            while rest and "]" not in getattr(rest[0], "chars", ""):
                rest.popleft()
            if rest:
                rest[0].chars = "[]" + rest[0].chars.partition("]")[2]
        else:
            break


def _apart(block: str) -> str:
    return f"{_PARAGRAPH}{block.replace(_PARAGRAPH, '')}{_PARAGRAPH}"


def _paragraphs(run: str, *, tight: bool = False) -> str:
    """Make paragraphs of what lies between blocks. With `tight`, the first is left bare."""
    pieces = [piece.strip().replace(_ROW, "<br>") for piece in re.split("\0[pi]", run)]
    return "".join(
        piece if _BLOCK.match(piece) or (tight and not number) else f"<p>{piece}</p>"
        for number, piece in enumerate(filter(None, pieces))
    )


def _table(run: str) -> str:
    rows = []
    for row in filter(str.strip, run.replace(_PARAGRAPH, " ").split(_ROW)):
        cells = (re.match(r"\s*(?:\0s(\d+) )?(.*)", cell, re.DOTALL) for cell in row.split(_CELL))
        rows.append("".join(f'<td colspan="{c[1] or 1}">{c[2]}</td>' for c in cells if c))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
