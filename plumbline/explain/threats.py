"""Find what the side that has just moved would do with another move, by a null-move search."""

from typing import NamedTuple

import chess

from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain.forced import forced_win
from plumbline.explain.ideas.parries import MATE_WEIGHT, TACTIC_WEIGHT, Danger
from plumbline.explain.lines import Play
from plumbline.explain.material import after, can_trade
from plumbline.explain.mates import mating_in
from plumbline.explain.probes import Probes
from plumbline.explain.tactics import Win
from plumbline.explain.words import spoken

_SHALLOWEST, _DEEPEST, _MOST_NODES = 3, 5, 3_000
# The null-move search is this many plies shallower than the main one, since a player learns little
# from a threat that takes many moves.
_PLIES_SAVED = 4
# A threat must mate within `_LONGEST_MATE` moves, or reach its tactic within `_LONGEST_PRELUDE`
# plies. The material at stake is capped at `_MOST_AT_STAKE` pawns.
_LONGEST_MATE, _LONGEST_PRELUDE, _MOST_AT_STAKE = 4, 2, 5
# A win of material is a threat only if it changes the score by this much for each pawn won. At most
# three pawns are counted.
_CENTIPAWNS_A_PAWN = 50
# If either side leads by more than this many centipawns, winning one pawn is not called a threat.
_DECIDED = 400


class Threat(NamedTuple):
    """What a side would do with another move.

    `words` can follow "threatens". `name` is a noun phrase such as "the fork Nc7+" or "the threat
    of mate". If two pieces of one type can capture each other, the threat is really an offer to
    trade, and `offers` names them, as in "queens". `pawns` is the material that would be won, in
    pawns. It is at most 5, and a mate counts as 5. `squares` should be marked in the position
    before the null move. `danger` is the threatened line.
    """

    words: str
    name: str
    move: chess.Move
    is_mate: bool
    offers: str
    pawns: int
    squares: tuple[chess.Square, ...]
    danger: Danger

    @property
    def told(self) -> str:
        """The words that complete a sentence whose subject is the threatening side or move."""
        return f"offers a trade of {self.offers}" if self.offers else f"threatens {self.words}"


def threat_in(probes: Probes, board: chess.Board, line: Variation) -> Threat | None:
    """Return the threat that the side to move faces. `line` is the best line in `board`."""
    if board.is_check() or not line.moves:
        return None
    passed = after(board, chess.Move.null())
    depth = max(_SHALLOWEST, min(line.depth - _PLIES_SAVED, _DEEPEST))
    found = probes.line(passed, Limits(depth=depth, nodes=_MOST_NODES))
    if not found.moves:
        return None
    if found.mate and 0 < found.mate <= _LONGEST_MATE:
        return _mate_threat(Play(passed, found.moves), found.mate)
    if found.score + line.score < _CENTIPAWNS_A_PAWN:
        return None
    win = forced_win(probes, Play(passed, found.moves), passed.turn, found.score)
    return _material_threat(win) if win and _matters(win, found, line) else None


def _mate_threat(play: Play, moves: int) -> Threat:
    move, mating = play.moves[0], mating_in(play, play.boards[0].turn, 0)
    words = "mate" + f" in {moves}" * (moves > 1) + mating.how
    danger = Danger((chess.Move.null(), *play.moves), mating.name, MATE_WEIGHT)
    squares = (move.from_square, move.to_square)
    return Threat(words, "the threat of mate", move, True, "", _MOST_AT_STAKE, squares, danger)


def _material_threat(win: Win) -> Threat:
    play, pattern = win.play, win.pattern
    board, move = play.boards[0], play.moves[0]
    now = (play.square_at(x, pattern.shown, 0) for x in pattern.squares)
    squares = dict.fromkeys((move.from_square, move.to_square, *(x for x in now if x is not None)))
    kind = board.piece_type_at(move.from_square) or chess.PAWN
    is_offer = pattern.last == 0 and can_trade(board, move.to_square, move.from_square)
    offers = f"{chess.piece_name(kind)}s" * is_offer
    noun = pattern.noun if pattern.noun and pattern.last == 0 else "threat of"
    name, pawns = f"the {noun} {spoken(board, [move])}", min(win.pawns, _MOST_AT_STAKE)
    moves = (chess.Move.null(), *play.moves[: win.plies])
    danger = Danger(moves, win.name, TACTIC_WEIGHT, pattern.squares, pattern.shown + 1)
    words = f"to {win.to_win()}"
    words = words.partition(", ")[0] if pattern.kind == "hanging_piece" else words
    return Threat(words, name, move, False, offers, pawns, tuple(squares), danger)


def _matters(win: Win, found: Variation, line: Variation) -> bool:
    """Return whether the win of material is quick and large enough to be called a threat."""
    if win.pawns == 1 and (win.pattern.last > 0 or abs(line.score) > _DECIDED):
        return False
    is_felt = found.score + line.score >= _CENTIPAWNS_A_PAWN * min(win.pawns, 3)
    return is_felt and win.pattern.last <= _LONGEST_PRELUDE
