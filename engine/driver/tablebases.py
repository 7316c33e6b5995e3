"""The Syzygy files in a user's folders. Each is listed at the start, and opened on first use."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import chess

from engine.board.draws import FIFTY_MOVES
from engine.board.position import Position
from engine.driver.conversion import position_of
from engine.errors import PlumblineError
from engine.native.build import build_of
from engine.program import PROGRAM
from engine.syzygy.decoding import DAMAGED
from engine.syzygy.distance import NO_FILE, probe_dtz
from engine.syzygy.layout import DTZ, MAX_PIECES, NO_WDL, WDL, WIN
from engine.syzygy.probing import probe_wdl

_FILE_NAME = r"(K[QRBNP]*vK[QRBNP]*)\.rtb([wz])"
_SPARE_DESCRIPTORS = 512  # The rest of the process may need this many open files.


def syzygy_folders(paths: str) -> list[Path]:
    """Split `SyzygyPath` into folders, at the system's PATH separator or at `;`."""
    names = (name.strip().strip('"') for name in re.split(f"[;{os.pathsep}]", paths))
    return [Path(os.path.expanduser(name)) for name in names if name]


class Tablebases:
    """The Syzygy tables in a list of folders.

    A folder or file that cannot be used is skipped, and `complaints` holds a message with the
    reason. A file's header is read only when the file is first probed, so a damaged header is
    reported later, by `late_complaints`.
    """

    def __init__(self, paths: str) -> None:
        # This import is late because most runs of the engine use no tablebases.
        from engine.syzygy.mapping import TableFiles

        self.complaints: list[str] = []
        self.most_pieces = 0
        self._files, self._file_count = TableFiles(), 0
        self.directory = self._files.directory
        self._folders = syzygy_folders(paths)
        self._listing = _list_tables(self._folders)
        for folder in self._folders:
            try:
                self._add_folder(folder)
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                self.complaints.append(f"cannot use the tablebase folder {folder}: {cause}")
        _allow_descriptors(self._file_count + _SPARE_DESCRIPTORS)
        if self._file_count and not self.most_pieces:
            self.complaints.append("the tablebases' DTZ files are of no use without the WDL files")

    def _add_folder(self, folder: Path) -> None:
        names = (re.fullmatch(_FILE_NAME, name) for name in sorted(os.listdir(folder)))
        tables = [name for name in names if name and 2 < len(name[1]) - 1 <= MAX_PIECES]
        if not tables:
            raise ValueError("it holds no Syzygy tables")
        for name in tables:
            path, kind = os.path.abspath(folder / name[0]), WDL if name[2] == "w" else DTZ
            if complaint := self._files.add(path, kind, name[1]):
                self.complaints.append(complaint)
                continue
            self._file_count += 1
            if kind == WDL:
                self.most_pieces = max(self.most_pieces, len(name[1]) - 1)

    def is_current(self) -> bool:
        """Return whether no table has been added, removed or changed since they were listed."""
        return self._listing == _list_tables(self._folders)

    def refresh(self) -> None:
        """Make the next probe of each file check again that the file has not been truncated."""
        self._files.distrust()

    def late_complaints(self) -> Iterator[str]:
        """Yield a message, once, for each file that a probe could not open."""
        while self._files.complaints:
            yield self._files.complaints.popleft()

    def covers(self, board: chess.Board) -> bool:
        """Return whether the position has few enough pieces, and no castling rights, to be probed.

        The table for this particular material may still be missing.
        """
        return board.occupied.bit_count() <= self.most_pieces and not board.clean_castling_rights()

    def wdl(self, board: chess.Board) -> int:
        """Return the WDL value (see `engine.syzygy.layout`), as if the halfmove clock were zero."""
        if (wdl := probe_wdl(self.directory, _position(board))) == NO_WDL:
            raise PlumblineError(f"a tablebase that {_ending(board)} needs is missing or damaged")
        return wdl

    def plies_to_zero(self, board: chess.Board) -> int | None:
        """Return the DTZ, or `None` if its file is missing.

        The DTZ is the number of plies to a capture, a pawn move or mate. It may be one too low.
        """
        if (plies := probe_dtz(self.directory, _position(board))) == DAMAGED:
            raise PlumblineError(f"the DTZ tablebase for {_ending(board)} is damaged")
        return None if plies == NO_FILE else plies

    def result(self, board: chess.Board) -> int | None:
        """Return 1, 0 or -1 for a win, draw or loss of the side to move.

        The result respects the fifty-move rule. Return `None` if the tables cannot decide it.
        """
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


def _list_tables(folders: list[Path]) -> set[tuple[str, int, int]]:
    """Return the path, size and modification time of each table in the folders."""
    listing = set()
    for folder in folders:
        with contextlib.suppress(OSError, ValueError), os.scandir(folder) as entries:
            for entry in (x for x in entries if re.fullmatch(_FILE_NAME, x.name)):
                with contextlib.suppress(OSError):  # A link may be broken.
                    listing.add((entry.path, entry.stat().st_size, entry.stat().st_mtime_ns))
    return listing


def _position(board: chess.Board) -> Position:
    if board.occupied.bit_count() > MAX_PIECES:
        raise PlumblineError(f"tablebases hold at most {MAX_PIECES} pieces")
    build_of(PROGRAM).wait()
    return position_of(board)


def _ending(board: chess.Board) -> str:
    import chess.syzygy

    return chess.syzygy.normalize_tablename(chess.syzygy.calc_key(board))


def _allow_descriptors(count: int) -> None:
    """Raise the process's limit on open files to `count`, if the system allows that.

    A full set of seven-piece tables has more files than the usual limit.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            with contextlib.suppress(OSError, ValueError):
                allowed = count if hard == resource.RLIM_INFINITY else min(count, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
