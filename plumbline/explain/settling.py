"""Find where a position becomes quiet. A static score says little while material is being won."""

from typing import NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.forced import forced_win
from plumbline.explain.lines import Play, is_proven
from plumbline.explain.material import Trade, is_recapture, move_gain
from plumbline.explain.mates import mating_in
from plumbline.explain.probes import Probes
from plumbline.explain.tactics import Win
from plumbline.explain.threats import Threat
from plumbline.explain.words import in_pawns, side, spoken

# Two scores disagree if they differ by more than `_LEAST_GAP` plus this share of the smaller one.
_LEAST_GAP, _GAP_SHARE = 70, 0.25
# Beyond this score a game is decided, so greater scores all count as equal.
_DECIDED = 700
# The explained position is at most `_FURTHEST` plies along the line. A win of material is believed
# only if the search's score exceeds the static score by `_RISE_A_PAWN` centipawns for each pawn.
_FURTHEST, _RISE_A_PAWN = 12, 40


class Settled(NamedTuple):
    """The position to explain, which is at `ply` of `play`, and a remark that says why.

    `is_winning` is true if the side to move wins material or recaptures.
    """

    play: Play
    ply: int
    remark: str
    is_winning: bool


def outcome_of(board: chess.Board, line: Variation) -> tuple[str, str, int] | None:
    """If the game is over or a mate is forced, return the outcome, a sentence and White's score."""
    score = line.score if board.turn == chess.WHITE else -line.score
    if board.is_checkmate():
        return "checkmate", f"{side(board.turn)} is checkmated.", score
    if board.is_stalemate():
        return "draw", f"{side(board.turn)} is stalemated: the game is drawn.", 0
    if board.is_insufficient_material():
        return "draw", "Neither side has the material to mate: the game is drawn.", 0
    if not line.mate:
        return None
    winner = score > 0
    how = mating_in(Play(board, line.moves), winner, first=0).how
    return "mate", f"{side(winner)} mates in {abs(line.mate)}{how}.", score


def disagree(one: int, other: int) -> bool:
    one, other = (max(-_DECIDED, min(x, _DECIDED)) for x in (one, other))
    shared = min(abs(one), abs(other)) if one * other > 0 else 0
    return abs(one - other) > _LEAST_GAP + _GAP_SHARE * shared


def settle(probes: Probes, board: chess.Board, line: Variation, threat: Threat | None) -> Settled:
    """Choose the quiet position along the line whose score will be explained, and say why."""
    evaluate = probes.white_score
    play, searched = Play(board, line.moves), line.score * (1 if board.turn else -1)
    ply, sentences = _tactical(probes, play, searched)
    is_forced = bool(sentences)
    if board.is_check():
        sentences.insert(0, f"{side(board.turn)} is in check.")
        ply = ply or play.settles(1)
    elif not ply and play.takes(0) and move_gain(board, play.moves[0]) > 0:
        ply, sentences = play.settles(1), ["Material is changing hands."]
    elif not ply and threat and play.takes(0) and play.moves[0].to_square == threat.squares[0]:
        ply = play.settles(1)  # The piece that makes the threat is about to be traded.
    is_winning = any(play.gained(x, board.turn) > 0 for x in (ply, min(ply, play.exchange_ends(0))))
    if disagree(static := evaluate(play.boards[ply]), searched):
        draw = play.draw() if searched == 0 else None
        sentences.append(_disagreement(searched, static, draw and draw[0]))
        later = (x for x in play.quiet_plies if ply < x <= _FURTHEST and not draw)
        agreed = next((x for x in later if not disagree(evaluate(play.boards[x]), searched)), None)
        if agreed is None and play.moves[ply:]:
            shown = play.moves[: max(draw[1] if draw else ply + 2, _FURTHEST // 2)]
            sentences.append(f"Its line is {board.variation_san(shown)}.")
        ply = agreed or ply
    if ply:
        sentences += [] if is_forced else _given_up(play, ply)
        moves = board.variation_san(play.moves[:ply])
        sentences.append(f"The reasons are for the position after {moves}.")
    return Settled(play, ply, " ".join(sentences), is_winning)


def _given_up(play: Play, ply: int) -> list[str]:
    """Return a sentence if a side gives up two or more pawns of material by this ply.

    The caller uses it when no search has shown the loss to be forced.
    """
    loser = play.gained(ply, chess.WHITE) < 0
    trade = Trade.between(play.boards[0], play.boards[ply], loser)
    if trade.balance > -2 or play.takes(0):
        return []
    return [f"In the search's line, {side(loser)} gives up {trade.loss()}."]


def _disagreement(searched: int, static: int, draw: str | None) -> str:
    if draw:
        found = f"a draw by {draw}"
    else:
        found = f"a win for {side(searched > 0)}" if is_proven(searched) else in_pawns(searched)
    return f"A search finds {found}, where the static score is {in_pawns(static)}."


def _tactical(probes: Probes, play: Play, searched: int) -> tuple[int, list[str]]:
    """Return the ply at which a forced win of material is complete, and a sentence about it.

    Return (0, []) if no material is won, or if the search's score does not confirm it.
    """
    board, static = play.boards[0], probes.white_score(play.boards[0])
    for color in (board.turn, not board.turn):
        sign = 1 if color == chess.WHITE else -1
        if not (win := forced_win(probes, play, color, sign * searched)):
            continue
        # The explained position is on the search's line, even if another defence loses less.
        end = win.end if win.play is play else play.wins_by(color) or len(play.moves)
        gap_after = abs(probes.white_score(play.boards[end]) - searched)
        rise = sign * (searched - static)
        is_at_hand = color == board.turn and _is_borne_out(win, rise)
        is_seen = disagree(static, searched) and rise > 0
        if (is_at_hand or is_seen) and gap_after <= abs(rise) + _LEAST_GAP * is_at_hand:
            return end, [_winning(play, color, win)]
    return 0, []


def _is_borne_out(win: Win, rise: int) -> bool:
    """Return whether the score confirms a win of material.

    `rise` is the search's score minus the static score, for the winner. A simple capture on the
    first move needs no confirmation. Any other win must raise the score. If it does not, the other
    side is giving up the material voluntarily and has compensation.
    """
    return (
        win.pattern.last == 0 and not win.pattern.noun or rise >= _RISE_A_PAWN * min(win.pawns, 3)
    )


def _winning(play: Play, color: chess.Color, win: Win) -> str:
    board = play.boards[0]
    first = spoken(board, play.moves[:1])
    if color != board.turn:
        return f"After {first}, the best try, {side(color)} {win.to_win('s')}."
    if win.pattern.last == 0 and is_recapture(board, play.moves[0]):
        return f"{side(color)} takes back with {first}."
    return f"{side(color)} {win.to_win('s')}."
