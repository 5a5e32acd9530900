"""Rewrites what Markdown's dialects put in running text: formulas, attributes, tags and TeX."""

import re
from html import escape

from markdown_it import MarkdownIt

from phrasemine_app.formats.markup import formulas
from phrasemine_app.formats.readers.hiding.markdown import classes

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "text_join"])
_MAY_HOLD_ONE = re.compile(r"[${\\]|\w[~^]\S{1,10}[~^]|^\([\w:-]+\)=", re.MULTILINE)
_QUOTED = r"\"[^\"]{0,2000}\"|'(?:[^'\\]|\\.|'(?=\w)){0,2000}+'"
_ATTRIBUTE = rf"[.#][\w:.-]++|[\w-]++=(?:{_QUOTED}|[^\s{{}}]++)"
_ATTRIBUTES = rf"\{{(?::[^{{}}\n]*+|-|\s*+(?:(?:{_ATTRIBUTE}|-)[\s,]*+)++)\}}"
_SPAN = re.compile(
    r"\{(?P<role>[a-z][\w:-]{0,20})\}`(?P<subject>[^`\n]{1,500})`"
    r"|(?P<code>(?<!`)(?P<ticks>`++)(?:[^\n\0]|\n(?!\s*\n)){1,1000}?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<raw>pre|code|script|style)\b.*?(?:</(?P=raw)>|\Z)"
    r"|\\[$\\`{]|\bhttps?://[^\s{}<>]++)"
    r"|\{%-? *raw *-?%\}(?P<verbatim>.*?)(?:\{%-? *endraw *-?%\}|\Z)"
    r"|\$\$(?P<display>(?:[^$\0`\\]|\\.|\$(?!\$)){1,5000}+)\$\$"
    r"|\$`(?P<quoted>[^`\n]{1,1000})`\$"
    r"|\$(?P<dollar>(?:\\.|[^\n\0$`\\]|\n(?![ \t>]*\n)){1,1000}+)\$(?!\d)"
    r"|\\\((?P<round>(?:(?!\\[()])[^\n\0]){1,1000}+)\\\)"
    r"|\\\[(?P<square>(?:\\\\|(?!\\[\[\]])[^\0]){1,5000}+)\\\]"
    rf"|(?P<environment>{formulas.ENVIRONMENT})"
    r"|(?P<tag>\{%(?:(?!\{%)[^\n\0]){1,300}?%\}|\{\{(?:(?!\{\{)[^\n\0]){1,500}?\}\})"
    rf"|!\[(?P<alt>[^\[\]]{{0,2000}}+)\]\((?P<src>[^()\s{{]++)[^()\n{{]*+\)(?P<sized>{_ATTRIBUTES})"
    rf"|\[(?P<text>[^\[\]\n]{{0,500}}+)\](?P<classed>{_ATTRIBUTES})"
    rf"|(?P<attributes>{_ATTRIBUTES})"
    r"|^\((?P<target>[\w:-]+)\)=$"
    r"|(?<![:\\])\\(?P<command>[a-zA-Z]{3,30})\*?"
    r"(?P<arguments>(?:\[[^\]\n]{0,99}\])?(?:\{(?:[^{}\0]|\{[^{}\0]{0,200}\}){0,300}+\})*+)"
    r"|(?<=[\w)])(?P<script>\^[\w+−.-]{1,10}\^|~[\w+−]{1,10}~(?!~))",
    re.DOTALL | re.MULTILINE,
)
_TEX_SIGN = re.compile(r"\\[a-zA-Z]|\^|_\{")
_WORD = re.compile(r"[^\W\d_]{3}")
_UNSEEN_COMMANDS = {
    *("index", "label", "ref", "pageref", "newpage", "clearpage", "cleardoublepage", "pagebreak"),
    *("vspace", "hspace", "vfill", "hfill", "noindent", "centering", "smallskip", "medskip"),
    *("bigskip", "thispagestyle", "pagestyle", "tableofcontents", "maketitle", "setcounter"),
    *("appendix", "frontmatter", "mainmatter", "backmatter", "printindex", "begin", "end"),
    *("small", "footnotesize", "scriptsize", "normalsize", "large", "Large", "pause"),
}
_COMMAND_TAGS = {"emph": "em", "textit": "em", "textbf": "b", "texttt": "code", "underline": "u"}
_INCLUDING = {"include", "include_relative", "input", "VerbatimInput", "lstinputlisting", "embed"}
_TAG_WORDS = re.compile(r"[{%<\s-]*(/?[\w.-]*)(.*?)[-\s%>/]*\}+$", re.DOTALL)
_LOGIC = re.compile(
    r"if|elsif|else|unless|for|assign|capture|case|when|end\w+|/.*|site\..*|page\..*"
)
_PLAYERS = {
    "youtube": "https://www.youtube.com/embed/{}",
    "vimeo": "https://player.vimeo.com/video/{}",
    "video": "{}",
}


def as_commonmark(text: str) -> str:
    if not _MAY_HOLD_ONE.search(text):
        return text
    masked = _masked(text)
    closed = set(re.findall(r"\{(?:%-? *end|\{[<%] */)([\w-]+)", masked))
    pieces, done, position = [], 0, 0
    while found := _SPAN.search(masked, position):
        if found["verbatim"] is not None:
            new: str | None = text[slice(*found.span("verbatim"))]
        else:
            new = None if found["code"] else _rewritten(found, closed)
        if new is not None:
            pieces += [text[done : found.start()], new]
            done = found.end()
        # What was taken for a formula's end may be the start of a real one.
        position = found.end() if new is not None or found["code"] else found.start() + 1
    return "".join(pieces) + text[done:]


def _masked(text: str) -> str:
    """Return the text with its listings blanked out, and every character still in its place."""
    lines = text.split("\n")
    for token in _BLOCKS.parse(text.replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            # An indented line of a displayed formula is no listing.
            if token.type == "fence" or not _is_in_formula(lines, start):
                lines[start:end] = ["\0" * len(line) for line in lines[start:end]]
    return "\n".join(lines)


def _is_in_formula(lines: list[str], start: int) -> bool:
    above = next(filter(str.strip, reversed(lines[max(start - 3, 0) : start])), "")
    return above.strip() == "$$" and bool(_TEX_SIGN.search(lines[start]))


def _rewritten(found: re.Match[str], closed: set[str]) -> str | None:
    """Return what stands for a match, or None if it is ordinary text after all."""
    kind = found.lastgroup or ""
    text = found[kind]
    before, after = _around(found)
    match kind:
        case "display" | "environment":
            return _formula(text, True) if _is_displayed(text) else None
        case "dollar":
            return _formula(text) if _is_formula(text, before, after) else None
        case "quoted":
            return _formula(text)
        case "round" | "square":  # or else they are escaped brackets
            is_tex = _TEX_SIGN.search(text) or (re.search("[=<+]", text) and not _WORD.search(text))
            return _formula(text, kind == "square") if is_tex else None
        case "subject":
            return _role(found["role"], text)
        case "tag":
            return _tag(text, closed, in_url=before[-1:] in "(\"'" and bool(before))
        case "sized":
            given = _values(text)
            alt = given.get("alt") or given.get("fig-alt") or found["alt"]
            width = f' width="{given["width"]}"' if given.get("width", "").isdecimal() else ""
            source = f'src="{escape(found["src"])}" alt="{_literal(alt)}"'
            return f"{_anchor(text)}<img {source}{width}{_looks(text)}>"
        case "classed":
            return f"{_anchor(text)}<span{_looks(text)}>{as_commonmark(found['text'])}</span>"
        case "attributes":
            # Braces in a sentence, such as {x=1}, are its own words.
            attached = before[-1:] in (")", "`", "*", "]", "$") or re.match(r"\{[:.#-]", text)
            return _anchor(text) if attached else None
        case "target":
            return f'<div id="{text}"></div>\n'
        case "arguments":
            return _command(found["command"], text, before)
        case _:
            tag = "sup" if text[0] == "^" else "sub"
            return f"<{tag}>{text[1:-1]}</{tag}>"


def _around(found: re.Match[str]) -> tuple[str, str]:
    start, end = found.span()
    return found.string[max(start - 2, 0) : start], found.string[end : end + 1]


def _is_displayed(tex: str) -> bool:
    return bool(_TEX_SIGN.search(tex)) or not re.search(r"\n\s*\n|\w{3} \w{3}|^\$|^\s*$", tex)


def _is_formula(tex: str, before: str, after: str) -> bool:
    """Whether the text between two dollar signs is a formula, and not between two prices."""
    if tex[0].isspace() or tex[-1].isspace():  # Pandoc takes none of these, but Jupyter does
        padded = tex[0].isspace() and tex[-1].isspace() and not re.search(r"\d", before)
        return bool(_TEX_SIGN.search(tex) or (padded and tex.strip() and not _WORD.search(tex)))
    if _TEX_SIGN.search(tex):
        return True
    is_variable = after.isalpha() and (not tex[-1].isalnum() or len(tex) > 3)  # $HOME/$USER
    return not (is_variable or before[-1:].isalnum() or "](" in tex or re.search(r"</|=\"", tex))


def _formula(tex: str, display: bool = False) -> str:
    """Return TeX between MathJax's delimiters, in a form that Markdown leaves as it is."""
    tex = formulas.without_comments(re.sub(r"\n[ \t]*(?:> ?)+(?=\s*[\\$]|$)", "\n", tex))
    return _literal(rf"\[{tex}\]" if display else rf"\({tex}\)")


def _literal(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split()))


def _role(name: str, subject: str) -> str:
    """Rewrite one of MyST's roles, such as {ref}`Its title <its-label>`."""
    if name == "math":
        return _formula(subject)
    if name in ("sub", "sup", "kbd"):
        return f"<{name}>{_literal(subject)}</{name}>"
    if titled := re.fullmatch(r"(.*\S)\s*<[^<>]*>", subject):
        return _literal(titled[1])
    is_label = name in ("ref", "numref", "eq", "doc") or name.startswith("cite")
    return (
        _unmined(subject) if is_label else _literal(subject) if name == "term" else f"`{subject}`"
    )


def _tag(tag: str, closed: set[str], in_url: bool) -> str | None:
    """Rewrite a tag of Liquid or Jinja, or a shortcode of Hugo or Quarto."""
    words = _TAG_WORDS.match(tag)
    name, rest = (words[1], words[2]) if words else ("", "")
    given = _values(rest)
    first = given.get("src") or given.get("id") or (rest.split() or [""])[0].strip("\"'")
    if name in ("link", "post_url", "ref", "relref") or "_url" in rest:
        return first
    if name in _PLAYERS:
        url = re.sub(
            r"youtu\.be/|(?<=youtube\.com/)watch\?v=", _embedded, _PLAYERS[name].format(first)
        )
        return f'<span><iframe src="{escape(url)}"></iframe></span>'
    if name == "figure" and "src" in given:
        caption = _literal(given.get("caption") or given.get("title") or "")
        picture = f'<img src="{escape(first)}" alt="{_literal(given.get("alt", ""))}">'
        return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>\n"
    if name in _INCLUDING:
        return _included(first)
    if in_url or name in closed or _LOGIC.fullmatch(name) or tag.startswith(("{{<", "{{%")):
        return ""
    return _unmined(tag)  # a lesson on templates may mean it to be seen


def _embedded(watched: re.Match[str]) -> str:
    return "www.youtube.com/embed/" if watched[0].startswith("youtu.be") else "embed/"


def _command(name: str, arguments: str, before: str) -> str | None:
    """Rewrite a command of TeX, which Pandoc passes on only to a printed book."""
    last = arguments.rpartition("{")[2].rstrip("}")
    if not arguments and (before[-1:].isalnum() or name in ("index", "label", "ref", "end")):
        return None  # a folder in a path of Windows
    if name in _UNSEEN_COMMANDS:
        return ""
    if name in ("newcommand", "renewcommand", "DeclareMathOperator"):
        return _formula(f"\\{name}{arguments}")
    if "{" not in arguments:
        return None
    if name in _COMMAND_TAGS:
        return f"<{_COMMAND_TAGS[name]}>{_literal(last)}</{_COMMAND_TAGS[name]}>"
    if name == "includegraphics":
        return f'<img src="{escape(last)}">'
    if name in _INCLUDING:
        return _included(last)
    return f"<{last}>" if name == "url" else _unmined(f"\\{name}{arguments}")


def _included(path: str) -> str:
    """Return a link to a file whose text a site's generator would have put here."""
    return f'<a class="media" href="{escape(path)}">{_literal(path.rpartition("/")[2])}</a>'


def _unmined(markup: str) -> str:
    return f'<code class="markup">{_literal(markup)}</code>'


def _values(attributes: str) -> dict[str, str]:
    pairs = re.findall(rf"(?<![\w-])([\w-]+)=({_QUOTED}|[^\s{{}}]+)", attributes, re.DOTALL)
    return {name: value.strip("\"'").replace("\\", "") for name, value in pairs}


def _looks(attributes: str) -> str:
    """Return the classes and the style among some attributes, since they may hide their element."""
    names, style = " ".join(classes(attributes)), _values(attributes).get("style", "")
    return f' class="{escape(names)}" style="{escape(style)}"'


def _anchor(attributes: str) -> str:
    named = re.match(r"\{:?(?:\s*\.[\w-]+)*\s*#([\w:.-]+)", attributes)
    return f'<span id="{named[1]}"></span>' if named else ""
