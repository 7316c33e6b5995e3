"""Find the ideas of a move that wins nothing by force, such as "develops the knight".

Each function in `_FINDERS` examines one move of a principal variation. It yields an idea only if
that move and the rest of the line confirm it. An idea's weight is used only to rank the ideas.

attack.py, defence.py           gaining time, pressure, attacking and sheltering the king
pawn_play.py, piece_play.py     breaks, space, development, rerouting, preparing a move
trades.py                       which pieces to trade
effects.py                      the positional facts (see ../facts/) that a move creates or removes
parries.py, faults.py           how a move stops an enemy line, and what a move concedes
"""

from collections.abc import Callable, Iterable, Iterator

from plumbline.explain.ideas import attack, defence, pawn_play, piece_play, trades
from plumbline.explain.ideas.step import Idea, Step

_FINDERS: tuple[Callable[[Step], Iterator[Idea]], ...] = (
    attack.tempo,
    attack.pressure,
    attack.entrapment,
    attack.campaign,
    attack.checks,
    attack.king_attack,
    defence.support,
    defence.unpin,
    defence.out_of_check,
    defence.against_passer,
    pawn_play.pawn_break,
    pawn_play.advance,
    pawn_play.opens_line,
    piece_play.development,
    piece_play.activity,
    piece_play.king_walk,
    piece_play.reroute,
    piece_play.preparation,
    trades.queen_trade,
    trades.pawn_ending,
    trades.piece_trade,
    trades.challenge,
    trades.capture,
    trades.temporary_sacrifice,
    trades.opens_file,
)


def ideas_of(step: Step) -> list[Idea]:
    """Return what a move achieves, as far as the line alone shows. `effects.py` finds more."""
    return [idea for find in _FINDERS for idea in find(step)] if step.move else []


def ranked(ideas: Iterable[Idea]) -> list[Idea]:
    return sorted(ideas, key=lambda x: -x.weight)
