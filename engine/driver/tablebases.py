"""The Syzygy files in a user's folders: mapped for the search, and open to python-chess."""

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import Any

import chess

from engine.board.draws import FIFTY_MOVES
from engine.errors import PlumblineError, describe
from engine.syzygy.layout import WIN, Directory, ending_for
from engine.syzygy.mapping import MappedFile, has_shrunk

# For python-chess's own maps of the files, and for the rest of the process.
_SPARE_DESCRIPTORS = 512


class Tablebases:
    """`paths` lists folders, as the system's PATH does; `;` also serves everywhere.

    What cannot be used is left out, with a sentence in `complaints`.
    """

    def __init__(self, paths: str) -> None:
        self._paths = paths
        self._open()

    def _open(self) -> None:
        import chess.syzygy

        self.complaints: list[str] = []
        self.directory = Directory()
        self.most_pieces = 0
        self._tables = chess.syzygy.Tablebase()
        self._files: list[MappedFile] = []
        for folder in filter(None, map(str.strip, re.split(f"[;{os.pathsep}]", self._paths))):
            self._add_folder(folder)
        listed = self._listed("wdl")
        _allow_descriptors(len(listed) + _SPARE_DESCRIPTORS)
        for table in dict.fromkeys(listed.values()):
            self._map(table)
        if self._listed("dtz") and not listed:
            self.complaints.append("the tablebases' DTZ files are of no use without the WDL files")

    def _add_folder(self, folder: str) -> None:
        try:
            if not self._tables.add_directory(str(Path(folder.strip('"')).expanduser())):
                raise ValueError("it holds no Syzygy tables")
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            self.complaints.append(f"cannot use the tablebase folder {folder}: {cause}")

    def _listed(self, kind: str) -> dict[str, Any]:
        """python-chess's tables by material. Its version 2 puts a `_` before the name."""
        fields = vars(self._tables)
        listed: dict[str, Any] = fields[kind if kind in fields else "_" + kind]
        return listed

    def _map(self, table: Any) -> None:
        try:
            # A second reader, since python-chess closes its own when it has too many open.
            file = MappedFile(type(table)(table.path))
        except Exception as error:  # A damaged header can fail in any way at all.
            cause = error if isinstance(error, OSError | ValueError) else "a bad header"
            self.complaints.append(f"the tablebase {table.path} is damaged or unreadable: {cause}")
            for key in {table.key, table.mirrored_key}:
                del self._listed("wdl")[key]
            return
        self._files.append(file)
        self.most_pieces = max(self.most_pieces, table.num)
        for ending in file.endings():
            slot = ending_for(self.directory, ending.material)
            slot.material, slot.swaps_colors = ending.material, ending.swaps_colors
            slot.side_count, slot.parts = ending.side_count, ending.parts

    def refresh(self) -> list[str]:
        """Open all again if a mapped file has been cut short, and return the complaints if so."""
        tables = (*self._listed("wdl").values(), *self._listed("dtz").values())
        maps = [table.data for table in tables if table.data is not None]
        if not any(map(has_shrunk, maps)) and not any(x.has_shrunk() for x in self._files):
            return []
        self._open()
        return self.complaints

    def covers(self, board: chess.Board) -> bool:
        """Whether it is the kind of position that the tables hold, if none is missing."""
        return board.occupied.bit_count() <= self.most_pieces and not board.clean_castling_rights()

    def wdl(self, board: chess.Board) -> int:
        """As in `engine.syzygy.layout`, were the halfmove clock zero."""
        try:
            wdl = self._tables.probe_wdl(board)
            if abs(wdl) > WIN:
                raise ValueError("a value is out of range")
        except Exception as error:
            raise PlumblineError(f"a tablebase is missing or damaged ({describe(error)})") from None
        return wdl

    def plies_to_zero(self, board: chess.Board) -> int | None:
        """DTZ: until a capture, pawn move or mate. It may be one too few. `None` without a file."""
        try:
            return abs(self._tables.probe_dtz(board))
        except KeyError:
            return None
        except Exception as error:
            raise PlumblineError(f"a DTZ tablebase is damaged ({describe(error)})") from None

    def result(self, board: chess.Board) -> int | None:
        """1, 0 or -1 for the side to move, under the fifty-move rule. `None` if it is not sure."""
        if not self.covers(board):
            return None
        with contextlib.suppress(PlumblineError):
            if abs(wdl := self.wdl(board)) < WIN:
                return 0
            if board.halfmove_clock == 0 or board.is_checkmate():
                return wdl // WIN
            if (plies := self.plies_to_zero(board)) is not None:
                spare = FIFTY_MOVES - board.halfmove_clock - plies
                return None if spare == 0 else wdl // WIN * (spare > 0)
        return None


def _allow_descriptors(count: int) -> None:
    """Python keeps one for each mapped file, and seven pieces make more than the usual limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            with contextlib.suppress(OSError, ValueError):
                allowed = count if hard == resource.RLIM_INFINITY else min(count, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
