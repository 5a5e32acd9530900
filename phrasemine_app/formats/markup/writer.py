"""Gathers runs of text into blocks, for the readers of formats that mark up their text."""

from phrasemine_app.blocks import Block, BlockKind
from phrasemine_app.formats.characters import mend, tidy


class BlockWriter:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.place = ""
        self._runs: list[str] = []
        self._stretches: list[list[str]] = []
        self._emphasising = False

    def write(self, text: str, emphasised: bool = False) -> None:
        self._runs.append(text)
        if emphasised and not self._emphasising:
            self._stretches.append([text])
        elif emphasised:  # editors cut one bold word into several runs
            self._stretches[-1].append(text)
        self._emphasising = emphasised

    def ends_in_word(self, signs: str = "") -> bool:
        """Whether the text so far ends in a letter, a digit or one of `signs`."""
        last = self._runs[-1][-1:] if self._runs else ""
        return bool(last) and (last.isalnum() or last in signs)

    def ends_in_digit(self) -> bool:
        return bool(self._runs) and self._runs[-1][-1:].isdecimal()

    def end(self, kind: BlockKind = "paragraph", depth: int = 0) -> None:
        """Close the block being written, if it has any text."""
        if not self._runs:
            return
        raw = "".join(self._runs)
        if not raw.isspace():
            text = mend(raw).strip("\n").rstrip() if kind == "code" else tidy(raw)
            emphasis: tuple[str, ...] = ()
            if self._stretches and kind not in ("heading", "code"):
                stretches = (tidy("".join(runs)) for runs in self._stretches)
                emphasis = tuple(filter(None, stretches))
            if text:
                self.blocks.append(Block(text, kind, emphasis, self.place, depth))
        self._runs, self._stretches, self._emphasising = [], [], False

    def add(self, text: str, kind: BlockKind = "paragraph", depth: int = 0) -> None:
        self.write(text)
        self.end(kind, depth)
