"""Parses a line of input into a command and its arguments."""

import re
from typing import NamedTuple

import chess

from engine.driver.limits import Control, Limits
from engine.errors import PlumblineError, quoted
from engine.notation.fen import parse_fen
from engine.notation.moves import parse_move

COMMANDS = frozenset(
    """uci debug isready setoption register ucinewgame position go stop ponderhit quit
    d eval explain bench genfens help""".split()
)
# No legal game reaches this limit. The fifty-move rule ends any game before 12,000 plies, and the
# seventy-five-move rule by 18,000.
MAX_GAME_PLIES = 20_000
_LARGEST_NUMBER = 10**15
_GO_NUMBERS = frozenset("wtime btime winc binc movestogo movetime depth nodes mate perft".split())
_GO_WORDS = _GO_NUMBERS | {"ponder", "infinite", "searchmoves"}


def split_command(line: str) -> tuple[str, str] | None:
    """Return the first known command and the rest of the line. UCI ignores unknown words."""
    for word in re.finditer(r"\S+", line):
        if word.group().lower() in COMMANDS:
            return word.group().lower(), line[word.end() :].strip()
    return None


def parse_setoption(text: str) -> tuple[str, str]:
    """Return the option's name with single spaces, and its value exactly as it was written."""
    name, *value = re.split(r"(?i)(?<=\s)value(?:\s|$)", text, maxsplit=1)
    words = name.split()
    if len(words) < 2 or words[0].lower() != "name":
        raise PlumblineError("setoption needs the form: setoption name NAME value VALUE")
    return " ".join(words[1:]), "".join(value).strip()


def whole_number(text: str) -> int | None:
    """Parse an integer, or return `None`. Some clients send a fractional part, which is dropped."""
    if match := re.fullmatch(r"([+-]?[0-9]{1,40})(\.[0-9]*)?", text):
        return max(-_LARGEST_NUMBER, min(int(match[1]), _LARGEST_NUMBER))
    return None


class PositionReader:
    """Reads `position` commands. Clients resend the whole game, so only new moves are played."""

    def __init__(self) -> None:
        self._setup: tuple[list[str], bool] | None = None
        self._moves: list[str] = []
        self._board = chess.Board()

    def read(self, text: str, chess960: bool) -> chess.Board:
        words = text.split()
        split = next((i for i, word in enumerate(words) if word.lower() == "moves"), len(words))
        setup, moves = (words[:split], chess960), words[split + 1 :]
        if len(moves) > MAX_GAME_PLIES:
            raise PlumblineError(f"the game is over the limit of {MAX_GAME_PLIES} plies")
        known, self._setup = self._setup, None  # After an error, the next call starts afresh.
        if setup != known or moves[: len(self._moves)] != self._moves:
            self._board, self._moves = _starting_board(*setup), []
        for move in moves[len(self._moves) :]:
            self._board.push(_move_or_pass(self._board, move))
        self._setup, self._moves = setup, moves
        return self._board


def _move_or_pass(board: chess.Board, text: str) -> chess.Move:
    """Parse a move or the null move `0000`, which analysts play to see what is threatened."""
    if text != chess.Move.null().uci():
        return parse_move(board, text)
    if board.is_check():
        raise PlumblineError(f"illegal move {quoted(text)} in {board.fen()}: the king is in check")
    return chess.Move.null()


def _starting_board(words: list[str], chess960: bool) -> chess.Board:
    if [word.lower() for word in words] == ["startpos"]:
        return chess.Board(chess960=chess960)
    if words and words[0].lower() == "fen":
        return parse_fen(" ".join(words[1:]), chess960, by_file_only=True)
    raise PlumblineError("position needs the form: position startpos|fen FEN [moves MOVE...]")


class Go(NamedTuple):
    """The arguments of a `go` command."""

    numbers: dict[str, int]
    root_moves: list[str] | None  # This is `None` if there is no `searchmoves`.
    ponder: bool
    infinite: bool
    complaints: list[str]

    def limits(self, board: chess.Board) -> Limits:
        if self.infinite:
            return Limits(root_moves=self._legal_root_moves(board))
        numbers, side = self.numbers, "w" if board.turn == chess.WHITE else "b"
        # If only the opponent's clock is given, it is used as an estimate of our own.
        clock = numbers.get(side + "time", numbers.get("wtime", numbers.get("btime")))
        positive = {name: max(value, 1) for name, value in numbers.items()}
        return Limits(
            clock=None if clock is None else clock / 1000,
            increment=max(numbers.get(side + "inc", 0), 0) / 1000,
            moves_to_go=max(numbers.get("movestogo", 0), 0) or None,
            move_time=max(numbers["movetime"], 0) / 1000 if "movetime" in numbers else None,
            depth=positive.get("depth"),
            nodes=positive.get("nodes"),
            mate=positive.get("mate"),
            root_moves=self._legal_root_moves(board),
        )

    def is_endless(self, control: Control) -> bool:
        """Return whether `bestmove` must wait for the client to send `stop` or `ponderhit`."""
        return (self.infinite or control.pondering) and "perft" not in self.numbers

    def await_client(self, control: Control) -> None:
        """Wait until `bestmove` may be sent."""
        control.wait_for(lambda: control.stopped or not self.is_endless(control))

    def complaint_about_moves(self, board: chess.Board) -> str | None:
        if self.root_moves is None:
            return None
        if not self._legal_root_moves(board):
            return "searchmoves names no legal move, so all moves are searched"
        illegal = [text for text in self.root_moves if not _legal_move(board, text)]
        return f"searchmoves ignores {quoted(' '.join(illegal))}: not legal" if illegal else None

    def _legal_root_moves(self, board: chess.Board) -> tuple[chess.Move, ...]:
        moves = (_legal_move(board, text) for text in self.root_moves or ())
        return tuple(move for move in moves if move)


def _legal_move(board: chess.Board, text: str) -> chess.Move | None:
    try:
        return parse_move(board, text)
    except PlumblineError:
        return None


def parse_go(text: str) -> Go:
    """Parse the arguments of `go`.

    Every `go` must be answered, so a bad argument adds a warning to `complaints` instead of raising
    an error.
    """
    numbers: dict[str, int] = {}
    root_moves, flags, unread = [], set(), []
    keyword = ""
    for word in text.lower().split():
        if word in _GO_WORDS:
            flags.add(keyword := word)
        elif keyword == "searchmoves":
            root_moves.append(word)
        elif keyword in _GO_NUMBERS and (number := whole_number(word)) is not None:
            numbers[keyword], keyword = number, ""
        else:
            unread.append(word)
    missing = sorted(flags & _GO_NUMBERS - numbers.keys())
    complaints = [f"go {name} needs a number" for name in missing]
    if unread:
        complaints.append(f"go ignores {quoted(' '.join(unread))}")
    has_limit = bool(numbers.keys() - {"winc", "binc", "movestogo"})
    if missing and not has_limit:
        numbers["depth"] = 1  # The client meant to give a limit, so it will not send `stop`.
    infinite = "infinite" in flags or not (has_limit or missing)
    named = list(dict.fromkeys(root_moves)) if "searchmoves" in flags else None
    return Go(numbers, named, "ponder" in flags, infinite, complaints)
