"""Finds the solutions and removed cells of a notebook, as its grading and book tools mark them."""

import re
from typing import Any

from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.readers.hiding.regions import SolutionRegions

_OTTER = re.compile(r"^[# \t]*(?:BEGIN (?:QUESTION|ASSIGNMENT)|ASSIGNMENT CONFIG)\s*$", re.M)
_OTTER_BOUNDARY = re.compile(r"\s*#\s*(begin|end)\s+(tests|solution|question)\b", re.IGNORECASE)
_OTTER_FENCE = re.compile(
    r"^```(?:otter[ \t]*\n|[ \t]*\n(?=BEGIN (?:QUESTION|ASSIGNMENT)))(.*?)(?:^```|\Z)", re.M | re.S
)
_OTTER_ANSWER = re.compile(r"^(?:\*\*|<strong>)solution:?(?:\*\*|</strong>)", re.M | re.I)
_OTTER_TEST = re.compile(r"#+ *(?:hidden )?test *#*$", re.IGNORECASE)
_SOLUTION_CELL = re.compile(
    r"#+ *(?:SOLUTION|HIDDEN(?: TESTS?)?) *#*$|(?i:## *(?:solution|hidden test) *##$)|"
    r"\W*BEGIN TEST CONFIG|# *to_remove\b"
)
_IGNORED_CELL = re.compile(r"#+ *IGNORE *#*$|(?i:## *ignore *##$)|#\| *hide *$")
_SOLUTION_LINE = re.compile(r"(?:#|//|%|--) ?(?:SOLUTION(?: NO PROMPT)?|SEED)\s*$")
_PROMPT_LINE = re.compile(r"# ?(?:BEGIN|END) PROMPT\s*$")
_OPTION = re.compile(r"^#\| *([\w-]+): *(.*)", re.MULTILINE)
_OPTION_LINE = re.compile(r"\A(?:#\|.*\n?)+")
_REMOVED_CODE = re.compile(r"remove.?(?:input|source)", re.IGNORECASE)
_REMOVED_OUTPUT = re.compile(r"(?:remove|hide).?(output|stdout|stderr)s?", re.IGNORECASE)
_FORM_TITLE = re.compile(r"# ?@title([^{]*)")
_STUB = re.compile(
    r"YOUR CODE HERE\s+raise NotImplementedError|\A\W*YOUR (?:ANSWER|CODE) HERE\W*\Z"
)
_CELL_HEADER = re.compile(
    r"^((?:#|//|--|%) ?%%(?!%)|# In\[[\d ]*\]:|# ?\+ (?=.*(?:\w=|\":)))(.*\n?)", re.MULTILINE
)
"""The line that opens a cell of a script, for Jupytext, knitr and editors, and its options."""
_UNSHOWN_CHUNK = re.compile(r"\b(?:include|echo) *= *F(?:ALSE)?\b")


class CellFilter:
    """Takes a notebook's cells in order, and gives what learners may read of each."""

    def __init__(self, sources: list[str]) -> None:
        self.withheld: set[Withheld] = set()
        self._is_otter = any(map(_OTTER.search, sources))
        self._regions = SolutionRegions("\n".join(sources))
        self._in_otter_block = False
        self._number = 0
        self._removed_outputs: set[str] = set()

    def shown(self, kind: str, source: str, metadata: dict[str, Any]) -> str:
        """Return what learners may read of the next cell."""
        self._number += 1
        if kind == "markdown":
            # Otter's settings may be fenced in a Markdown cell, where a raw cell would be.
            pieces = enumerate(_OTTER_FENCE.split(source))
            kept = "".join(self._outside("raw" if n % 2 else kind, piece) for n, piece in pieces)
        else:
            kept = self._outside(kind, source)
        reason = _withheld_by_metadata(metadata, "BEGIN SOLUTION" in source and kept != source)
        reason = reason or self._withheld_by_source(kind, source)
        self._removed_outputs = _removed_outputs(source, metadata)
        if self._removed_outputs:
            self.withheld.add("hidden")
        if reason:
            if reason != "hidden" or not self._hides_only_code(source, metadata):
                self._removed_outputs.add("output")
            # The copy that nbgrader makes for learners has the marks but none of the answers.
            if source.strip() and not (_STUB.search(source) and kept == source):
                self.withheld.add(reason)
            return ""
        return _OPTION_LINE.sub("", self._without_solution_lines(kept)) if kind == "code" else kept

    def shows_output(self, stream: str) -> bool:
        """Whether the last cell's outputs may be seen. `stream` is "stdout", "stderr" or empty."""
        return self._removed_outputs.isdisjoint(("output", stream))

    def _hides_only_code(self, source: str, metadata: dict[str, Any]) -> bool:
        """Whether a hidden cell would be shown but for the marks that hide its code alone."""
        rest = {key: metadata[key] for key in metadata.keys() - {"hide_input", "hideCode"}}
        rest["tags"] = [tag for tag in _tags(metadata) if not _REMOVED_CODE.fullmatch(tag)]
        source = re.sub(r"(?m)^#\| *echo:.*\n?", "", source)
        return not (_withheld_by_metadata(rest, False) or self._withheld_by_source("code", source))

    def _outside(self, kind: str, source: str) -> str:
        """Return what is left of a cell outside the regions of solutions and tests."""
        bare = kind == "raw" or (source.isupper() and "\n" not in source.strip())
        boundary = _OTTER_BOUNDARY.match(source) if bare else None
        if boundary:
            self._in_otter_block = (
                boundary[1].lower() == "begin" and boundary[2].lower() != "question"
            )
            self._regions.inside = False
        # A delimiter with a cell to itself is about the cells after it.
        listing = self._number if kind == "code" and "\n" in source.strip() else None
        kept = "" if boundary else self._regions.outside(source, listing)
        if self._regions.found or self._in_otter_block:
            self.withheld.add("solutions")
        return "" if self._in_otter_block or kind == "raw" else kept

    def _withheld_by_source(self, kind: str, source: str) -> Withheld | None:
        first = source.lstrip().partition("\n")[0].strip()
        if kind == "markdown" and self._is_otter and _OTTER_ANSWER.search(source):
            return "solutions"
        if kind != "code":
            return "hidden" if self._is_otter and _IGNORED_CELL.match(first) else None
        if _SOLUTION_CELL.match(first) or (self._is_otter and _OTTER_TEST.match(first)):
            return "solutions"
        if (title := _FORM_TITLE.match(first)) and marks.is_solution_label(title[1]):  # Colab
            return "solutions"
        options = {name: value.strip() for name, value in _OPTION.findall(source)}  # Quarto's
        if _IGNORED_CELL.match(first) or "false" in (options.get("include"), options.get("echo")):
            return "hidden"
        return marks.withheld_by_tags(re.findall(r"[\w-]+", options.get("tags", "")))

    def _without_solution_lines(self, code: str) -> str:
        kept = []
        for line in code.split("\n"):
            if found := _SOLUTION_LINE.search(line):
                self.withheld.add("solutions")
                if not line[: found.start()].strip("#/% \t"):  # it heads the rest of the cell
                    break
            elif not _PROMPT_LINE.search(line):
                kept.append(line)
        return "\n".join(kept)


def shown_of_script(script: str) -> tuple[str, set[Withheld]]:
    """Return what learners may read of a program, which may be a notebook saved as a script."""
    pieces = ["", "", *_CELL_HEADER.split(script)]
    cells, kept = CellFilter([script]), []
    for sign, options, source in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        listed = re.search(r"\btags\W+\[([^\]]*)", options)
        is_graded = bool(re.search(r'"solution": *true', options))
        metadata = {
            "tags": re.findall(r"[\w-]+", listed[1]) if listed else [],
            "nbgrader": {"solution": is_graded},
            "is_solution": marks.is_solution_name(options),
            "hide_input": bool(_UNSHOWN_CHUNK.search(options)),
        }
        # The header may itself be a delimiter, as in `# %% BEGIN SOLUTION`.
        header = cells.shown("code", sign + options, {})
        shown = cells.shown("code", source, metadata)
        kept += [header, shown] if shown or not source else []
    return "".join(kept).strip("\n").rstrip(), cells.withheld


def _withheld_by_metadata(metadata: dict[str, Any], delimited: bool) -> Withheld | None:
    # nbgrader gives learners what surrounds a delimited solution, and else none of its cell.
    nbgrader = metadata.get("nbgrader")
    if isinstance(nbgrader, dict) and nbgrader.get("solution") and not delimited:
        return "solutions"
    # The Exercise extensions mark a question with its solution, and the question as the first.
    for key in ("solution", "solution2", "is_solution"):
        if metadata.get(key) and not metadata.get(f"{key}_first"):
            return "solutions"
    hidden = (
        metadata.get("hide_input") or metadata.get("hideCode") or slide_type(metadata) == "skip"
    )
    return marks.withheld_by_tags(_tags(metadata)) or ("hidden" if hidden else None)


def _removed_outputs(source: str, metadata: dict[str, Any]) -> set[str]:
    """Return what a cell's marks remove of "output", "stdout" and "stderr"."""
    options = {name: value.strip() for name, value in _OPTION.findall(source)}
    tags = [*_tags(metadata), *re.findall(r"[\w-]+", options.get("tags", ""))]
    removed = {found[1].lower() for found in map(_REMOVED_OUTPUT.fullmatch, tags) if found}
    hidden = metadata.get("hide_output") or metadata.get("hideOutput")
    return removed | {"output"} if hidden or options.get("output") == "false" else removed


def slide_type(metadata: dict[str, Any]) -> object:
    """Return a cell's part in a slide show, such as "notes" or "skip"."""
    slideshow = metadata.get("slideshow")
    return slideshow.get("slide_type") if isinstance(slideshow, dict) else None


def _tags(metadata: dict[str, Any]) -> list[str]:
    tags = metadata.get("tags") or []
    return [str(tag) for tag in tags] if isinstance(tags, list) else [str(tags)]
