"""Gathers runs of text into a block."""

from phrasemine_app.blocks import Block, BlockKind
from phrasemine_app.formats.characters import mend, tidy


class BlockWriter:
    def __init__(self) -> None:
        self._runs: list[str] = []
        self._stretches: list[list[str]] = []
        self._emphasising = False
        self._is_between_cells = False

    def start_cell(self) -> None:
        """Set the next text apart from the row's earlier cells, so that no phrase runs across."""
        self._is_between_cells = any(map(str.strip, reversed(self._runs)))
        self.write(" ")

    def write(self, text: str, emphasised: bool = False) -> None:
        if self._is_between_cells and text.strip():
            self._runs.append(" | ")
            self._is_between_cells = self._emphasising = False
        self._runs.append(text)
        if emphasised and not self._emphasising:
            self._stretches.append([text])
        elif emphasised:  # editors cut one bold word into several runs
            self._stretches[-1].append(text)
        self._emphasising = emphasised

    @property
    def last(self) -> str:
        """The character that was written last in this block, if any."""
        return self._runs[-1][-1:] if self._runs else ""

    def end(self, kind: BlockKind, depth: int, place: str) -> Block | None:
        """Close the block being written, and return it if it has any text."""
        if not self._runs:
            return None
        raw, stretches = "".join(self._runs), self._stretches
        self._runs, self._stretches = [], []
        self._emphasising = self._is_between_cells = False
        text = mend(raw).strip("\n").rstrip() if kind == "code" else tidy(raw)
        emphasis: tuple[str, ...] = ()
        if stretches and kind not in ("heading", "code"):
            emphasis = tuple(filter(None, (tidy("".join(runs)) for runs in stretches)))
        return Block(text, kind, emphasis, place, depth) if text else None
