"""A UCI engine that plays or scores training games.

Its searches take under a millisecond, and python-chess's client would take longer than that over
each. This one reads nothing but the last score and the move.
"""

import re
import threading

import chess
import chess.engine

from engine.errors import PlumblineError, quoted
from engine.shell import Conversation
from tuning.players import START_SECONDS, UNTIMED_SECONDS, Player, PlayerSpec, Reply, centipawns

_OPTION = re.compile(r"option\s+name\s+(.+?)\s+type\b")
_SCORE = re.compile(r"\bscore\s+(cp|mate)\s+([+-]?[0-9]+)")
_LESSER_LINE = re.compile(r"\bmultipv\s+(?!1\b)|^info\s+string\b")
_CHESS960 = "uci_chess960"


class Teacher(Player):
    """After `new_game`, it must be asked about each position of the game in turn."""

    def __init__(self, spec: PlayerSpec) -> None:
        self.spec = spec
        self.talk = Conversation(spec.command, _closes_a_reply)
        greeting = self.talk.ask(["uci"], START_SECONDS)
        self._options = {x[1].lower() for x in map(_OPTION.match, greeting) if x}
        self._chess960, self._fen, self._first_ply = False, "", 0
        for name, value in spec.options.items():
            self._set(name, value)

    def _set(self, name: str, value: str) -> None:
        if name.lower() not in self._options:
            raise PlumblineError(f"cannot set up {self.spec.name}: it has no option {quoted(name)}")
        self.talk.ask([f"setoption name {name} value {value}", "isready"], START_SECONDS)

    def new_game(self) -> None:
        self._fen = ""
        self.talk.ask(["ucinewgame", "isready"], START_SECONDS)

    def play(self, board: chess.Board, limit: chess.engine.Limit) -> Reply:
        if board.chess960 != self._chess960:
            if _CHESS960 not in self._options:
                raise PlumblineError(f"{self.spec.name} needs --chess960-share 0")
            self._chess960 = board.chess960
            self._set("UCI_Chess960", str(board.chess960).lower())
        limits = (("depth", limit.depth), ("nodes", limit.nodes))
        go = "go" + "".join(f" {name} {value}" for name, value in limits if value)
        *infos, closing = self.talk.ask([self._position(board), go], UNTIMED_SECONDS)
        try:
            if move := board.parse_uci(closing.split()[1]):
                return Reply(move, _last_score(infos), 0)
        except (IndexError, ValueError):
            pass
        raise PlumblineError(f"{self.spec.name} gave no legal move in {board.fen()}: {closing}")

    def _position(self, board: chess.Board) -> str:
        """Moves before the last capture or pawn move cannot repeat, and sending them costs time."""
        if not (self._fen and board.move_stack and board.halfmove_clock):
            self._fen = board.fen(shredder=board.chess960)
            self._first_ply = len(board.move_stack)
        moves = " ".join(move.uci() for move in board.move_stack[self._first_ply :])
        return f"position fen {self._fen}{moves and ' moves '}{moves}"


def _closes_a_reply(line: str) -> bool:
    return line.startswith(("bestmove", "readyok", "uciok"))


def _last_score(infos: list[str]) -> int | None:
    for line in reversed(infos):
        if (score := _SCORE.search(line)) and not _LESSER_LINE.search(line):
            kind = chess.engine.Cp if score[1] == "cp" else chess.engine.Mate
            return centipawns(kind(int(score[2])))
    return None


class _Chair(threading.local):
    """Starting an engine costs more than a quick game, so each worker thread keeps its teacher."""

    teacher: Teacher | None = None


_chair = _Chair()


def seat_teacher(spec: PlayerSpec) -> Teacher:
    if _chair.teacher and (_chair.teacher.spec != spec or not _chair.teacher.talk.is_open):
        _chair.teacher.talk.close()
        _chair.teacher = None
    _chair.teacher = _chair.teacher or Teacher(spec)
    return _chair.teacher
