"""The interactive command loop of `plumbline play`."""

import io
import sys
import textwrap
from collections.abc import Callable

import chess
from rich.console import Console
from rich.text import Text

from engine.errors import PlumblineError, quoted
from engine.files import STANDARD_STREAM
from engine.notation.moves import read_move
from engine.player.casual import CasualGame
from engine.player.levels import MAX_ELO, MIN_ELO
from plumbline.cli.display import TERMINAL
from plumbline.cli.reasons import print_comparison, print_explanation
from plumbline.explain.explainer import Explainer
from plumbline.explain.words import scored
from plumbline.play.post_mortem import PostMortem, paragraphs
from plumbline.play.saved_game import SavedGame

_HELP = """Type a move, such as e4, Nf3, O-O or e8=Q, or one of these:
  back       take back your last move     hint       the move that Plumbline would play
  why        who stands better, and why   why MOVE   how that move compares with the best
  moves      the legal moves              board      draw the board again
  flip       turn the board               review     go over the game, and make its page
  level N    a rating, or full            resign     give up
  help       this list                    quit       stop; the game is saved as it stands"""
_COLUMNS = 80
_LIGHT, _DARK, _LAST_MOVE = "#e8dcc0", "#b49468", "#d4d060"


def elo_named(text: str) -> int | None:
    if text.lower() == "full":
        return None
    if text not in map(str, range(MIN_ELO, MAX_ELO + 1)):
        raise PlumblineError(f"a level is from {MIN_ELO} to {MAX_ELO}, or full, not {quoted(text)}")
    return int(text)


class Dialogue:
    def __init__(self, game: CasualGame, saved: SavedGame, in_colour: bool) -> None:
        self._game, self._board = game, game.board
        self._saved, self._in_colour = saved, in_colour
        self._bottom_side = game.person
        self._explainer = Explainer(game.adviser.weights)
        self._post_mortem = PostMortem(game, self._explainer)
        self._commands: dict[str, Callable[[], None]] = {
            **dict.fromkeys(("back", "undo", "takeback"), self._take_back),
            **dict.fromkeys(("help", "?"), lambda: print(_HELP)),
            "hint": self._hint,
            "why": self._why,
            "moves": lambda: print(*sorted(map(self._board.san, self._board.legal_moves))),
            "board": self._draw,
            **dict.fromkeys(("flip", "turn"), self._flip),
            "review": self._review,
            "resign": self._resign,
        }

    def run(self) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8", errors="replace")
        self._saved.autosave()  # If the file cannot be written, fail before the game begins.
        print(_HELP)
        try:
            self._answer()
            while (line := self._ask()).lower() not in ("quit", "exit"):
                try:
                    self._run_command(line)
                except PlumblineError as error:
                    print(f"{str(error)[:1].upper()}{str(error)[1:]}.")
        finally:
            self._saved.save()
            print(f"The game is in {self._saved.path}.")

    def _ask(self) -> str:
        number = f"{self._board.fullmove_number}{'.' if self._board.turn else '...'}"
        try:
            return input("> " if self._game.ending() else f"{number} ").strip("\ufeff \t\r")
        except EOFError:
            return "quit"

    def _run_command(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if line.lower() in self._commands:
            self._commands[line.lower()]()
        elif word.lower() == "level":
            self._game.elo = elo_named(rest.strip())
        elif word.lower() == "why":
            self._compare(self._read(rest))
        elif line:
            self._board.push(self._read(line))
            self._answer()

    def _check_unfinished(self) -> None:
        if self._game.ending():
            raise PlumblineError("the game is over: type review, back or quit")

    def _read(self, text: str) -> chess.Move:
        self._check_unfinished()
        return read_move(self._board, text)

    def _answer(self) -> None:
        """Let the engine move if it is its turn. Then draw the board and save the game."""
        if self._board.turn != self._game.person and not self._game.ending():
            move = self._game.reply()
            print(f"Plumbline plays {self._board.variation_san([move])}")
            self._board.push(move)
        self._draw()
        self._saved.autosave()
        if self._game.ending() and self._board.move_stack:
            print("Type review to go over the game, back to play on, or quit.")

    def _take_back(self) -> None:
        self._game.take_back()
        self._answer()

    def _resign(self) -> None:
        self._check_unfinished()
        self._game.resign()
        self._answer()

    def _review(self) -> None:
        record, path = self._post_mortem.review(TERMINAL), self._saved.path
        for paragraph in paragraphs(record, self._game.person):
            print(textwrap.fill(paragraph, _COLUMNS, subsequent_indent="  "))
        if path != STANDARD_STREAM and path.is_file():
            page = self._post_mortem.write_page(record, path)
            print(f"Open {page} to step through the game and retry your errors.")

    def _flip(self) -> None:
        self._bottom_side = not self._bottom_side
        self._draw()

    def _hint(self) -> None:
        self._check_unfinished()
        line = self._game.advice()
        advice = f"Try {self._board.san(line.moves[0])}"
        if purpose := self._explainer.purpose(self._board, line):
            advice += f", which {purpose}"
        print(f"{advice}. It scores {scored(line, self._board.turn)} for White.")

    def _why(self) -> None:
        print_explanation(self._explainer.explain(self._board, self._game.advice()))

    def _compare(self, move: chess.Move) -> None:
        if (best := self._game.advice()).moves[0] == move:
            print(f"{self._board.san(move)} is the move that Plumbline would play.")
        else:
            print_comparison(
                self._explainer.compare(self._board, self._game.line_after(move), best)
            )

    def _draw(self) -> None:
        step = 1 if self._bottom_side == chess.WHITE else -1
        console, files = Console(highlight=False), range(8)[::step]
        for rank in range(8)[::-step]:
            cells = (self._cell(chess.square(file, rank)) for file in files)
            console.print(Text.assemble(f" {rank + 1} ", *cells))
        print("   " + "".join(f" {chess.FILE_NAMES[file]} " for file in files))
        if ending := self._game.ending():
            print(f"{ending[1]}. {ending[0]}")
        elif self._board.is_check():
            print("You are in check.")

    def _cell(self, square: chess.Square) -> Text:
        piece = self._board.piece_at(square)
        if not self._in_colour:
            return Text(f" {piece or '.'} ")
        moved = [at for x in self._board.move_stack[-1:] for at in (x.from_square, x.to_square)]
        shade = _LIGHT if chess.BB_LIGHT_SQUARES >> square & 1 else _DARK
        style = f"#000000 on {_LAST_MOVE if square in moved else shade}"
        return Text(f" {piece.unicode_symbol() if piece else ' '} ", style)
