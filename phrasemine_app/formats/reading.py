"""Read one document: a file by its name and bytes, or a typed text by its format."""

import unicodedata
from importlib import import_module
from pathlib import PurePosixPath

from msgspec.structs import replace

from phrasemine_app.blocks import Block
from phrasemine_app.formats import attachments
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import (
    DEFAULT_LIMITS,
    Document,
    Limits,
    ReadError,
    TextFormat,
    check_size,
)
from phrasemine_app.formats.markup import passages
from phrasemine_app.formats.markup.documents import (
    blocks_from_tree,
    document_from_tree,
)
from phrasemine_app.formats.pages import with_pages_divided
from phrasemine_app.formats.readers import books
from phrasemine_app.formats.readers.hiding.regions import without_solution_blocks
from phrasemine_app.formats.titles import title_from_name

LANGUAGES = {
    **{".py": "python", ".r": "r", ".jl": "julia", ".m": "matlab", ".do": "stata", ".sas": "sas"},
    **{".c": "c", ".h": "c", ".cpp": "cpp", ".cc": "cpp", ".hpp": "cpp", ".ino": "arduino"},
    **{".java": "java", ".kt": "kotlin", ".scala": "scala", ".cs": "csharp", ".swift": "swift"},
    **{".js": "javascript", ".mjs": "javascript", ".jsx": "jsx", ".ts": "typescript"},
    **{".go": "go", ".rs": "rust", ".rb": "ruby", ".php": "php", ".pl": "perl", ".lua": "lua"},
    **{".hs": "haskell", ".ml": "ocaml", ".rkt": "racket", ".scm": "scheme", ".lisp": "lisp"},
    **{".sql": "sql", ".sh": "bash", ".ps1": "powershell", ".f90": "fortran", ".asm": "nasm"},
    **{".pas": "pascal", ".vb": "vbnet", ".dart": "dart", ".vhd": "vhdl", ".v": "verilog"},
}
"""The language of a program with each extension, by Pygments' name for it."""
# Each reader is a module with `read(data, limits) -> Document`, imported when it is first needed.
TEXT_READERS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    ".rst": "sources.rst",
    ".tex": "sources.tex",
    **dict.fromkeys(LANGUAGES, "sources.code"),
    **dict.fromkeys((".md", ".markdown", ".mkd", ".mdown", ".rmd", ".qmd"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "webpage"),
    **dict.fromkeys((".srt", ".vtt"), "captions"),
}
READERS = {
    **TEXT_READERS,
    ".pdf": "pdf",
    ".docx": "office.docx",
    **dict.fromkeys((".doc", ".rtf"), "office.doc"),
    **dict.fromkeys((".pptx", ".ppsx"), "office.slides.pptx"),
    **dict.fromkeys((".ppt", ".pps", ".odp"), "office.slides.ppt"),
    ".odt": "office.odt",
    ".epub": "epub",
    ".h5p": "h5p",
    ".ipynb": "notebook",
}
_CUT_OWN_SOLUTIONS = ("text", "markdown", "webpage", "captions", "epub", "notebook", "sources")
"""These cut solution regions from their source, where a comment can delimit one."""
_BLOCKS_BEFORE_A_TITLE = 4
_ALL_WITHHELD = (
    "All of its text is hidden, commented out or marked as a solution. "
    "Remove those marks from what learners may read."
)


def read_text(
    body: str, format: TextFormat, title: str = "", limits: Limits = DEFAULT_LIMITS
) -> Document:
    """Read the blocks of a typed text or a catalogue row. With a title, the body may be empty.

    It makes no HTML, which `show_text` makes when it is wanted.
    """
    check_size(len(body), limits.text_size, "The text")
    reader = import_module(f"{__package__}.readers.{format}")
    if format == "text":
        blocks, withheld = reader.read_blocks(body)
    else:
        root, withheld = reader.parse_text(body)
        blocks = blocks_from_tree(root)
    document = _titled(Document(tidy(title), blocks, "page", withheld=withheld))
    if not (document.title or document.blocks):
        if document.withheld:
            raise ReadError(_ALL_WITHHELD)
        raise ReadError("The text is empty. Add some words to it.")
    return document


def show_text(body: str, format: TextFormat, title: str = "") -> Document:
    """Read a typed text with its HTML and notices. Its pictures stay as `data:` URLs."""
    root, withheld = import_module(f"{__package__}.readers.{format}").parse_text(body)
    document = document_from_tree(root, kind="page", title=title, withheld=withheld, inline=True)
    return _titled(document)


def read_file(name: str, data: bytes, limits: Limits = DEFAULT_LIMITS) -> Document:
    """Read a file in this process. `isolation.read_isolated` adds the time and memory limits."""
    check_file(name, len(data), limits)
    if is_attachment(name):
        return Document(title_from_name(name), [], attachments.kind_of(extension(name)))
    reader = import_module(f"{__package__}.readers.{READERS[extension(name)]}")
    document: Document
    if language := LANGUAGES.get(extension(name)):  # lessons call a program by its file's name
        document = reader.read(data, language, PurePosixPath(name).name)
    else:
        document = reader.read(data, limits)
    if READERS[extension(name)].partition(".")[0] not in _CUT_OWN_SOLUTIONS:
        document = without_solution_blocks(document)
    if not document.blocks and document.withheld:
        raise ReadError(_ALL_WITHHELD)
    if not (document.blocks or (document.pages and document.notices)):  # a scan can be shown
        raise ReadError("The file has no text. Upload a version with its words as text.")
    check_size(sum(len(block.text) for block in document.blocks), limits.text_size, "The text")
    held = sum(len(asset.data) for asset in document.assets.values())
    check_size(held + len(document.html), limits.file_size, "The text with its pictures")
    document = _titled(document)
    document = replace(
        document, title=document.title or _own_title(document) or title_from_name(name)
    )
    if document.kind not in ("page", "document"):
        return document
    return with_pages_divided(books.split(document), document.blocks)


def check_file(name: str, size: int, limits: Limits) -> None:
    """Refuse a file that its name or size rules out, before any of it is read."""
    suffix = extension(name)
    if not suffix or suffix in attachments.PROGRAMS:
        what = f"Files of type {suffix}" if suffix else "Files with no extension"
        raise ReadError(f"{what} cannot be read. Save it as PDF, DOCX, PPTX, HTML or text.")
    if not size:
        raise ReadError("The file is empty. Save it again and upload the new copy.")
    check_size(size, limits.text_size if suffix in TEXT_READERS else limits.file_size)


def is_draft(name: str, data: bytes, limits: Limits) -> bool:
    """Whether a document says of itself that it is not to be published."""
    from phrasemine_app.formats.readers import front_matter, notebook

    reader = READERS.get(extension(name))
    try:
        check_file(name, len(data), limits)
        if reader == "notebook":
            return notebook.is_draft(data)
        return reader in ("markdown", "webpage") and front_matter.split(decode(data))[0].is_draft
    except ReadError:
        return False  # it will fail when it is read


def is_attachment(name: str) -> bool:
    """Whether a file is offered as it is, since no reader takes its text."""
    return extension(name) not in READERS


def extension(name: str) -> str:
    return PurePosixPath(name.strip()).suffix.lower()


def _titled(document: Document) -> Document:
    """Take an opening heading as the title, or drop it if it only repeats the title."""
    if document.blocks and (first := document.blocks[0]).kind == "heading":
        if document.title:
            is_title = _folded(first.text) == _folded(document.title)
        else:
            is_title = _heads_all(first, document.blocks[1:])
        if is_title:
            html = document.html and passages.without_first_block(document.html)
            title = document.title or first.text
            return replace(document, title=title, blocks=document.blocks[1:], html=html)
    return document


def _own_title(document: Document) -> str:
    """Return the one top heading, if only a few lines such as a licence or a menu precede it."""
    for at, block in enumerate(document.blocks[: _BLOCKS_BEFORE_A_TITLE + 1]):
        if block.kind == "heading" and block.depth == 1:
            return block.text if _heads_all(block, document.blocks[at + 1 :]) else ""
    return ""


def _heads_all(first: Block, rest: list[Block]) -> bool:
    return all(block.depth > first.depth for block in rest if block.kind == "heading")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
