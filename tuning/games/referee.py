"""Referees one game between two players, from its opening to its result."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess

from engine.errors import PlumblineError, shortened
from engine.player.outcome import RESULT_TAGS, loss_for
from engine.search.adjudication import DRAWN, Adjudicator
from tuning.games.evidence import Evidence, InfoFaults, dialogue_of, evidence_from
from tuning.games.game_record import move_comment, moves_digest, pgn_of, time_control_tags
from tuning.games.loop import BY_LENGTH, BY_SCORES, BY_TABLEBASES, play_out
from tuning.games.openings import Opening
from tuning.games.pauses import PauseWatch
from tuning.games.players import PlayerSpec
from tuning.games.pondering import Ponderer
from tuning.games.slots import player_in_slot
from tuning.games.time_control import Clocks, TimeControl
from uci.client.compliance import ILLEGAL_PONDER_MOVE, info_faults
from uci.client.engine import ILLEGAL_MOVE, Client, Reply
from uci.client.process import Fault

TIME_LOSS = "time loss"
_TERMINATIONS = {TIME_LOSS: "time forfeit", ILLEGAL_MOVE: "rules infraction"}
_NEVER = 1 << 30
_MAX_CAUSE_LENGTH = 200  # PGN allows 255 characters in a tag.
# A game is replayed if the referee's process was suspended for this long during a move, or if a
# shorter suspension would cause a loss on time.
_LONG_PAUSE_SECONDS = 0.5
_MAX_REPLAYS = 20


class Adjudication(NamedTuple):
    """The thresholds for adjudicating a game. A value of 0 turns that rule off.

    A win or draw is adjudicated when the scores of both players stay beyond `win_score`, or
    within `draw_score` of zero, for several moves in a row.
    """

    win_score: int = 600
    draw_score: int = 10
    # The game is drawn when each player has made this many moves after the opening.
    max_moves: int = 0

    def adjudicator(self) -> Adjudicator:
        return Adjudicator(
            win_score=self.win_score or _NEVER,
            win_plies=8,
            draw_score=self.draw_score or -1,
            draw_plies=16,
            draw_from_ply=70,
            max_plies=_NEVER,
        )


class Pairing(NamedTuple):
    """One game to play. Games 2n and 2n + 1 are a pair. The first player is White in game 2n."""

    number: int
    players: tuple[PlayerSpec, PlayerSpec]
    opening: Opening
    time_controls: tuple[TimeControl, TimeControl]
    adjudication: Adjudication
    tablebases: str = ""  # These folders hold the tablebases that are used for adjudication.
    checks_info: bool = False
    keeps_dialogue: bool = False
    ponders: tuple[bool, bool] = (False, False)
    slots: tuple[int, int] = (0, 1)  # These are the players' indices in a tournament.
    match_number: int = 0  # This is the index of the players' match in a tournament.

    @property
    def round(self) -> str:
        """The PGN Round tag, such as "3.2" for the second game that uses the third opening."""
        return f"{self.number // 2 + 1}.{2 * self.match_number + self.number % 2 + 1}"


class MatchGame(NamedTuple):
    """What a match's checkpoint file (its journal) stores about a game.

    Each sequence has two entries, one for the first player and one for the second.
    """

    number: int
    half_points: int  # This is the first player's result: 0, 1 or 2.
    fault: str  # This is the kind of forfeit, or "" if there was none.
    culprit: int  # This is the index of the player who forfeited: 0 or 1.
    pgn: str
    moves: str  # This digest of the moves is used to detect repeated games.
    info_faults: Sequence[InfoFaults] = ({}, {})
    report: str = ""  # This describes the forfeit, for the summary.
    ponder_searches: Sequence[int] = (0, 0)
    ponder_hits: Sequence[int] = (0, 0)


class RefereeReport(NamedTuple):
    record: MatchGame
    # This is set if an outside engine crashed, hung or made an illegal move.
    evidence: Evidence | None
    dialogue: str


class _RefereeSuspended(Exception):
    """This process was suspended while a player's clock was running."""


class RefereedGame:
    def __init__(self, pairing: Pairing, watch: PauseWatch) -> None:
        self.pairing, self.board, self._watch = pairing, pairing.opening.board(), watch
        # This maps each colour to 0 for the first player, or to 1 for the second.
        self.sides = {chess.WHITE: pairing.number % 2, chess.BLACK: 1 - pairing.number % 2}
        self.comments = ["book"] * len(self.board.move_stack)
        self.white_scores: list[int] = []
        self.result, self.cause = DRAWN, ""
        self.fault, self.at_fault = "", chess.WHITE
        self.info_faults: tuple[InfoFaults, InfoFaults] = ({}, {})
        self._time_controls = [pairing.time_controls[self.sides[x]] for x in chess.COLORS]
        self._clocks = Clocks(*self._time_controls)
        players = list(map(player_in_slot, pairing.slots, pairing.players))
        self.players = list(map(Ponderer, players, pairing.ponders))
        self.clients = {side: x for side, x in enumerate(players) if isinstance(x, Client)}
        for client in self.clients.values() if pairing.keeps_dialogue else ():
            client.talk.transcript.keep_all()

    def play(self, adjudicator: Adjudicator) -> None:
        limits = self.pairing.tablebases, 2 * self.pairing.adjudication.max_moves
        try:
            for color, side in self.sides.items():  # No clock is running yet.
                self.at_fault = color
                self.players[side].new_game()
            self.result, self.cause = play_out(self.board, self._ask, adjudicator, *limits)
        except Fault as fault:
            self.fault, self.cause = fault.kind, f"{fault.kind}: {fault}"
            cannot_win = self.board.has_insufficient_material(not self.at_fault)
            is_drawn = self.fault == TIME_LOSS and cannot_win
            self.result = DRAWN if is_drawn else loss_for(self.at_fault)
        finally:
            for player in self.players:
                player.stop()

    def _ask(self, board: chess.Board) -> Reply:
        self.at_fault = color = board.turn
        player, paused_before = self.players[self.sides[color]], self._watch.paused()
        reply = player.play(board, self._clocks.limit(color))
        self._charge(color, reply.seconds, self._watch.paused() - paused_before)
        if not board.is_legal(reply.move):
            raise Fault(ILLEGAL_MOVE, reply.move.uci())
        if not player.ponder(board, reply, self._clocks.limit(color)):
            self._warn(board, ILLEGAL_PONDER_MOVE, f"bestmove {reply.move} ponder {reply.ponder}")
        if self.pairing.checks_info and reply.lines:
            for kind, line in info_faults(board, reply.lines):
                self._warn(board, kind, line)
        self.comments.append(move_comment(reply))
        if reply.score is not None:
            self.white_scores.append(reply.score if color == chess.WHITE else -reply.score)
        return reply

    def _charge(self, color: chess.Color, seconds: float, paused: float) -> None:
        allowed = self._clocks.allowance(color)
        if allowed is None:
            return
        if paused > _LONG_PAUSE_SECONDS or seconds - paused <= allowed < seconds:
            raise _RefereeSuspended
        if not self._clocks.charge(color, seconds):
            raise Fault(TIME_LOSS, f"the move took {seconds:.3f} s")

    def _warn(self, board: chess.Board, kind: str, line: str) -> None:
        found = self.info_faults[self.sides[board.turn]]
        count, example = found.get(kind) or (0, f"{shortened(line, 300)!r} in {board.fen()}")
        found[kind] = count + 1, example

    def pgn(self) -> str:
        usual = "adjudication" if self.cause in (BY_SCORES, BY_TABLEBASES, BY_LENGTH) else "normal"
        tags = {
            "Round": self.pairing.round,
            "White": self.pairing.players[self.sides[chess.WHITE]].name,
            "Black": self.pairing.players[self.sides[chess.BLACK]].name,
            "Result": RESULT_TAGS[self.result],
            **time_control_tags(*self._time_controls),
            "Termination": _TERMINATIONS.get(self.fault, "abandoned") if self.fault else usual,
            "TerminationDetails": shortened(self.cause, _MAX_CAUSE_LENGTH),
        }
        return pgn_of(self.board, self.comments, tags)

    def record(self) -> MatchGame:
        return MatchGame(
            self.pairing.number,
            self.result if self.sides[chess.WHITE] == 0 else 2 - self.result,
            self.fault,
            self.sides[self.at_fault],
            self.pgn(),
            moves_digest(self.board, len(self.pairing.opening.moves)),
            self.info_faults,
            ponder_searches=[player.searches for player in self.players],
            ponder_hits=[player.hits for player in self.players],
        )


def play_game(pairing: Pairing, make_adjudicator: Callable[[], Adjudicator]) -> RefereedGame:
    """Play a game. Replay it if this process was suspended, because that falsifies the clocks."""
    with PauseWatch() as watch:
        for _ in range(_MAX_REPLAYS):
            try:
                (game := RefereedGame(pairing, watch)).play(make_adjudicator())
            except _RefereeSuspended:
                continue
            return game
    raise PlumblineError(
        f"the referee was delayed in {_MAX_REPLAYS} attempts at one game; "
        "this machine is too busy for such a fast time control"
    )


def play_pairing(pairing: Pairing) -> RefereeReport:
    game = play_game(pairing, pairing.adjudication.adjudicator)
    record = game.record()
    client = game.clients.get(record.culprit) if game.fault not in ("", TIME_LOSS) else None
    evidence = evidence_from(client, game.cause) if client else None
    named = {pairing.players[side].name: x for side, x in game.clients.items()}
    dialogue = dialogue_of(named, pairing.round) if pairing.keeps_dialogue else ""
    return RefereeReport(record, evidence, dialogue)
