"""What a person would see of a program at a terminal."""

import re
from collections import Counter

import pyte

ROWS, COLUMNS = 50, 200
_WRAPPED = "\0"
"""Stands past the end of a row whose text goes on in the next."""
_PASTE_MODE = 2004 << 5  # pyte keeps private modes shifted.
# Keyboard protocols and the like, which pyte prints as text or takes for colours.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[(?:[<=>][\d;]*[a-z]|\?[\d;]*(?:[mnu]|\$p)|[\d;]*:[\d;:]*m)|\x1b[P_].*?\x1b\\")


class Screen(pyte.Screen):
    """Tells what is new since a mark. Clearing it would not do: a full-screen program redraws only what changes."""

    def __init__(self) -> None:
        super().__init__(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self)
        self._answers = ""
        self._drawing = False
        self._scrolled: list[str] = []
        self._before: Counter[str] = Counter()
        self._highest = ROWS
        """The highest row that has been drawn on since the mark."""

    @property
    def takes_pastes(self) -> bool:
        return _PASTE_MODE in self.mode

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self._rows())).replace(f"{_WRAPPED}\n", "")

    def feed(self, output: bytes) -> bytes:
        """Returns what a terminal would answer, such as where its cursor is."""
        self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", output))
        answers, self._answers = self._answers, ""
        return answers.encode()

    def mark(self, previews: bool = False) -> None:
        """With `previews`, rows that have come below the cursor since the last mark stay new. Node.js answers there."""
        rows = [row for at, row in enumerate(self._rows()) if at <= self.cursor.y or not previews or self._before[row]]
        self._before, self._scrolled, self._highest = Counter(filter(None, rows)), [], ROWS

    def shows(self, pattern: re.Pattern[str]) -> bool:
        """Whether it is in what was drawn since the mark, or below that. Spaces count up to the cursor."""
        rows = [row.ljust(self.cursor.x * (at == self.cursor.y)) for at, row in enumerate(self._rows())]
        return self._highest < ROWS and bool(pattern.search("\n".join(rows[self._highest :])))

    def news(self) -> list[str]:
        """The lines that were not there at the mark, whole again where the terminal wrapped them."""
        old, text = self._before.copy(), ""
        for row in (*self._scrolled, *self._rows()):
            old[row] -= 1
            if old[row] < 0:
                text += f"{row}\n"
        return text.replace(f"{_WRAPPED}\n", "").splitlines()

    def draw(self, data: str) -> None:
        self._highest = min(self._highest, self.cursor.y)
        self._drawing = True
        super().draw(data)
        self._drawing = False

    def linefeed(self) -> None:
        if self._drawing:
            self.buffer[self.cursor.y][COLUMNS] = self.cursor.attrs._replace(data=_WRAPPED)
        super().linefeed()

    def index(self) -> None:
        top, bottom = self.margins or (0, ROWS - 1)
        if self.cursor.y == bottom:
            self._scrolled.append(self._row(top))
            self._highest -= 0 < self._highest < ROWS
        super().index()

    def write_process_input(self, data: str) -> None:
        self._answers += data

    def _rows(self) -> list[str]:
        return [self._row(row) for row in range(ROWS)]

    def _row(self, row: int) -> str:
        cells = self.buffer[row]
        return "".join(cells[column].data for column in range(max(cells, default=-1) + 1)).rstrip()
