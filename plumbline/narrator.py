"""Writes the commentary that UCI mode sends to a GUI, in the same words as `plumbline explain`."""

import functools
import re

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.weights import WeightSet
from plumbline.explain import REST
from plumbline.explain.explainer import Explainer
from plumbline.explain.words import capitalised, in_pawns, spoken

_REASONS_SHOWN = 4
# A book move, or a move played at limited strength, is searched to these limits, so that the
# commentary can say what it achieves.
_MOVE_DEPTH, _MOVE_NODES = 12, 100_000
# If a move loses at least this many centipawns, the commentary does not say what the move achieves.
# Without this rule, a blunder would be described as a sacrifice.
_ERROR = 100


def narrate(
    weights: WeightSet, board: chess.Board, line: Variation | None, is_best: bool
) -> list[str]:
    """Return sentences on the threat, on what `line`'s first move achieves, and on who is better.

    `is_best` says whether `line` is the best line of a search. Without a `line`, a short search
    finds one.
    """
    explainer = _explainer_for(weights)
    found = explainer.explain(board, line if is_best else None)
    sentences = [f"{tactic.text}." for tactic in found.tactics]
    assert found.search
    best = found.search._replace(score=found.search.score * (1 if board.turn else -1))
    if line is None and best.moves:
        line = best
        sentences.append(f"A search prefers {spoken(board, line.moves[:1])}.")
    elif line and not is_best and line.depth < _MOVE_DEPTH:
        line = _search_move(weights, board, line.moves[0])
    if line and best.score - line.score < _ERROR:
        move, purpose = spoken(board, line.moves[:1]), explainer.purpose(board, line)
        # The remark may already say what the move does, as in "White wins a pawn with Nxe5".
        if purpose and not re.search(rf"(with|[Aa]fter) [^.]*{re.escape(move)}", found.remark):
            sentences.append(f"{move} {purpose}.")
    if found.remark:
        sentences.append(found.remark)
    reasons = [] if found.is_final else [x for x in found.reasons if x.kind != REST]
    sentences += [f"{capitalised(x.text)} ({in_pawns(x.cp)})." for x in reasons[:_REASONS_SHOWN]]
    return sentences or ["No fact stands out for either side."]


_explainer_for = functools.lru_cache(maxsize=1)(Explainer)
_engine_for = functools.lru_cache(maxsize=1)(functools.partial(EngineCore, hash_megabytes=1))


def _search_move(weights: WeightSet, board: chess.Board, move: chess.Move) -> Variation:
    (engine := _engine_for(weights)).new_game()
    limits = Limits(depth=_MOVE_DEPTH, nodes=_MOVE_NODES, root_moves=(move,))
    return engine.search(board, limits).best
