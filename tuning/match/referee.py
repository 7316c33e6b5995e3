"""One game between two players, from the opening to the PGN."""

import datetime
from typing import NamedTuple

import chess
import chess.pgn

from engine.driver.report import Variation
from engine.errors import shortened
from engine.notation.pgn import tag_value
from engine.player.outcome import loss_for
from engine.search.adjudication import DRAWN, Adjudicator
from tuning.games.loop import BY_SCORES, BY_TABLEBASES, play_out
from tuning.games.openings import Opening
from tuning.games.players import PlayerSpec, seat_player
from tuning.match.pace import Clocks, Pace
from uci.client.engine import ILLEGAL_MOVE, Reply
from uci.client.process import Fault

TIME_LOSS = "time loss"
_RESULT_TAGS = ("0-1", "1/2-1/2", "1-0")
_TERMINATIONS = {TIME_LOSS: "time forfeit", ILLEGAL_MOVE: "rules infraction"}
_NEVER = 1 << 30
_LONGEST_CAUSE = 200  # PGN allows a tag 255 characters.


class Adjudication(NamedTuple):
    """A game is called once both players' scores agree for long enough; 0 turns a call off."""

    win_score: int = 600
    draw_score: int = 10

    def judge(self) -> Adjudicator:
        return Adjudicator(
            win_score=self.win_score or _NEVER,
            win_plies=8,
            draw_score=self.draw_score or -1,
            draw_plies=16,
            draw_from_ply=70,
            max_plies=_NEVER,
        )


class Fixture(NamedTuple):
    """Games 2n and 2n + 1 are a pair; the first player has White in the even one."""

    number: int
    players: tuple[PlayerSpec, PlayerSpec]
    opening: Opening
    paces: tuple[Pace, Pace]
    adjudication: Adjudication
    tablebases: str = ""  # folders to adjudicate by


class GameRecord(NamedTuple):
    number: int
    half_points: int  # of the first player
    fault: str  # "" unless the game was forfeited
    culprit: int  # 0 or 1: the player at fault
    pgn: str


class Game:
    def __init__(self, fixture: Fixture) -> None:
        self.fixture, self.board = fixture, fixture.opening.board()
        self.seats = {chess.WHITE: fixture.number % 2, chess.BLACK: 1 - fixture.number % 2}
        self.comments = ["book"] * len(self.board.move_stack)
        self.white_scores: list[int] = []
        self.fault, self.at_fault = "", chess.WHITE
        self._paces = [fixture.paces[self.seats[color]] for color in chess.COLORS]
        self._clocks = Clocks(*self._paces)
        self._players = [seat_player(seat, spec) for seat, spec in enumerate(fixture.players)]

    def play(self, judge: Adjudicator) -> tuple[int, str]:
        """The result and its cause."""
        try:
            for color, seat in self.seats.items():  # No clock runs yet.
                self.at_fault = color
                self._players[seat].new_game()
            return play_out(self.board, self._ask, judge, self.fixture.tablebases)
        except Fault as fault:
            self.fault = fault.kind
            cannot_win = self.board.has_insufficient_material(not self.at_fault)
            is_drawn = self.fault == TIME_LOSS and cannot_win
            return DRAWN if is_drawn else loss_for(self.at_fault), f"{fault.kind}: {fault}"

    def _ask(self, board: chess.Board) -> Reply:
        self.at_fault = color = board.turn
        player, limit = self._players[self.seats[color]], self._clocks.limit(color)
        reply = player.play(board, limit)
        if not self._clocks.charge(color, reply.seconds):
            raise Fault(TIME_LOSS, f"the move took {reply.seconds:.3f} s")
        if not board.is_legal(reply.move):
            raise Fault(ILLEGAL_MOVE, reply.move.uci())
        self.comments.append(f"{_score_text(reply)}{reply.seconds:.3f}s")
        if reply.score is not None:
            self.white_scores.append(reply.score if color == chess.WHITE else -reply.score)
        return reply

    def _time_tags(self) -> dict[str, str]:
        white, black = (pace.tag() for pace in self._paces)
        if white == black:
            return {"TimeControl": white}
        return {"WhiteTimeControl": white, "BlackTimeControl": black}

    def pgn(self, result: int, cause: str) -> str:
        game, fixture = chess.pgn.Game.from_board(self.board), self.fixture
        usual = "adjudication" if cause in (BY_SCORES, BY_TABLEBASES) else "normal"
        game.headers.update(
            Event="Plumbline match",
            Date=datetime.date.today().strftime("%Y.%m.%d"),
            Round=f"{fixture.number // 2 + 1}.{fixture.number % 2 + 1}",
            White=tag_value(fixture.players[self.seats[chess.WHITE]].name),
            Black=tag_value(fixture.players[self.seats[chess.BLACK]].name),
            Result=_RESULT_TAGS[result],
            **self._time_tags(),
            Termination=_TERMINATIONS.get(self.fault, "abandoned") if self.fault else usual,
            TerminationDetails=tag_value(shortened(cause, _LONGEST_CAUSE)),
        )
        game.variations.clear()
        node: chess.pgn.GameNode = game
        for move, comment in zip(self.board.move_stack, self.comments, strict=True):
            node = node.add_variation(move, comment=comment)
        return game.accept(chess.pgn.StringExporter()) + "\n\n"


def _score_text(reply: Reply) -> str:
    if reply.score is None:
        return ""
    if (mate := Variation([], reply.score).mate) is None:
        return f"{reply.score / 100:+.2f}/{reply.depth} "
    return f"{'+' if mate > 0 else '-'}M{abs(mate)}/{reply.depth} "


def play_fixture(fixture: Fixture) -> GameRecord:
    game = Game(fixture)
    result, cause = game.play(fixture.adjudication.judge())
    half_points = result if game.seats[chess.WHITE] == 0 else 2 - result
    culprit = game.seats[game.at_fault]
    return GameRecord(fixture.number, half_points, game.fault, culprit, game.pgn(result, cause))
