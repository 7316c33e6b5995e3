"""One game between two players, from the opening to the PGN."""

import datetime
import time
from typing import NamedTuple

import chess
import chess.pgn

from engine.notation.pgn import tag_value
from engine.report import Variation
from engine.search.adjudication import DRAWN, UNDECIDED, Adjudicator, adjudicate
from tuning.match.openings import Opening
from tuning.match.pace import Clocks, Pace
from tuning.outcome import ending_of, loss_for
from tuning.players import Forfeit, Player, PlayerSpec, Reply, seat_player

TIME_LOSS = "time loss"
_RESULT_TAGS = ("0-1", "1/2-1/2", "1-0")
_TERMINATIONS = {TIME_LOSS: "time forfeit", "illegal move": "rules infraction"}
_NEVER = 1 << 30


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
    pace: Pace
    adjudication: Adjudication


class GameRecord(NamedTuple):
    number: int
    half_points: int  # of the first player
    fault: str  # "" unless the game was forfeited
    culprit: int  # 0 or 1: the player at fault
    pgn: str


class _Game:
    def __init__(self, fixture: Fixture) -> None:
        self.fixture, self.board = fixture, fixture.opening.board()
        self.seats = {chess.WHITE: fixture.number % 2, chess.BLACK: 1 - fixture.number % 2}
        self.comments = ["book"] * len(self.board.move_stack)
        self.fault = ""
        self._clocks = Clocks(fixture.pace)

    def play(self) -> tuple[int, str]:
        """The result and its cause."""
        players = [seat_player(seat, spec) for seat, spec in enumerate(self.fixture.players)]
        for player in players:
            player.new_game()
        board, judge, called = self.board, self.fixture.adjudication.judge(), UNDECIDED
        while not (ending := ending_of(board)):
            if called != UNDECIDED:
                return called, "adjudication"
            try:
                move, score, _ = self._ask(players[self.seats[board.turn]])
            except Forfeit as forfeit:
                self.fault = forfeit.kind
                cannot_win = board.has_insufficient_material(not board.turn)
                hopeless = self.fault == TIME_LOSS and cannot_win
                return DRAWN if hopeless else loss_for(board.turn), str(forfeit)
            if score is None:
                judge.white_winning = judge.black_winning = judge.level = 0
            else:
                called = adjudicate(judge, score if board.turn == chess.WHITE else -score)
            board.push(move)
        return ending

    def _ask(self, player: Player) -> Reply:
        start, color = time.perf_counter(), self.board.turn
        reply = player.play(self.board, self._clocks.limit(color))
        seconds = time.perf_counter() - start
        if not self._clocks.charge(color, seconds):
            raise Forfeit(TIME_LOSS, f"the move took {seconds:.3f} s")
        if not self.board.is_legal(reply.move):
            raise Forfeit("illegal move", reply.move)
        self.comments.append(f"{_score_text(reply)}{seconds:.3f}s")
        return reply

    def pgn(self, result: int, cause: str) -> str:
        game, fixture = chess.pgn.Game.from_board(self.board), self.fixture
        usual = "adjudication" if cause == "adjudication" else "normal"
        game.headers.update(
            Event="Plumbline match",
            Date=datetime.date.today().strftime("%Y.%m.%d"),
            Round=f"{fixture.number // 2 + 1}.{fixture.number % 2 + 1}",
            White=tag_value(fixture.players[self.seats[chess.WHITE]].name),
            Black=tag_value(fixture.players[self.seats[chess.BLACK]].name),
            Result=_RESULT_TAGS[result],
            TimeControl=fixture.pace.tag(),
            Termination=_TERMINATIONS.get(self.fault, "abandoned") if self.fault else usual,
            TerminationDetails=tag_value(cause),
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
    game = _Game(fixture)
    result, cause = game.play()
    half_points = result if game.seats[chess.WHITE] == 0 else 2 - result
    culprit = game.seats[game.board.turn]
    return GameRecord(fixture.number, half_points, game.fault, culprit, game.pgn(result, cause))
