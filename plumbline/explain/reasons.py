"""Split a static score into reasons: material, and positional facts such as an outpost."""

from typing import Any

import chess

from engine.core import EngineCore
from engine.weights.wdl import phase_of
from plumbline.explain import Assessment, Statement, with_remainder
from plumbline.explain.facts import Fact, facts_of
from plumbline.explain.facts.declaration import ENDINGS, MATERIAL, Role
from plumbline.explain.geometry import squares_in
from plumbline.explain.ledger import Ledger, ledger_of
from plumbline.explain.material import Trade, lead
from plumbline.explain.prices import Prices, departures, fact_terms, material_terms, shares, weighed
from plumbline.explain.words import side

# A positional fact, such as an outpost, has a price, which is its usual value in centipawns. The
# value shown is adjusted by the evaluation of the pieces involved. That evaluation includes many
# unrelated features, so the result is kept within a factor of 3 of the price, or 2 for material.
_FACT_RANGE, _MATERIAL_RANGE = 3, 2
# When the upper limit of that range is computed, a price below `_LEAST_PRICE` centipawns is raised
# to `_LEAST_PRICE`. A reason (one named part of the score) is dropped if it is worth less than
# `_LEAST_REASON` centipawns.
_LEAST_PRICE, _LEAST_REASON = 8, 5
# The first `_FEWEST_REASONS` are kept even if small, since a level position has only small reasons.
_FEWEST_REASONS, _MOST_REASONS = 3, 10
_LEAST_FOR_A_PAWN = 20
_NO_PIECES = chess.Board(None)


def explain_static(engine: EngineCore, prices: Prices, board: chess.Board) -> Assessment:
    ledger, phase = ledger_of(engine, board), phase_of(board)
    accounts = departures(board, ledger, prices.usual)
    facts = facts_of(board)
    if any(x.definition.role is Role.KNOWN_RESULT for x in facts):
        reasons = _known_ending(board, facts, prices, ledger.score)
    else:
        reasons = _weighed(board, facts, prices, ledger, accounts)
    placement, pieces = {}, {}
    for square, piece in board.piece_map().items():
        placement[square] = round(accounts[square] * ledger.scale) * (1 if piece.color else -1)
        pieces[square] = round(prices.value(piece.piece_type, phase)) + placement[square]
    return Assessment(board, ledger.score, with_remainder(reasons, ledger.score), pieces, placement)


def _sign(fact: Fact) -> int:
    return 1 if fact.favours == chess.WHITE else -1


def _reason_for(fact: Fact, centipawns: float) -> Statement:
    """Turn a positional fact into a statement with a signed value for White.

    `centipawns` is its value for the side that it favours, and a negative value counts as zero.
    """
    definition, cp = fact.definition, _sign(fact) * round(max(centipawns, 0))
    return Statement(
        fact.worded(definition.says), cp, fact.squares, definition.kind, definition.theme
    )


def _weighed(
    board: chess.Board, facts: list[Fact], prices: Prices, ledger: Ledger, accounts: Any
) -> list[Statement]:
    phase, whole = phase_of(board), ledger.score / ledger.scale
    discount = ledger.score - whole
    named = (x for x in facts if x.definition.role is Role.DRAWISH and _sign(x) * discount > 0)
    drawish = next(named, None)
    # The evaluation scales down drawish endings. If the explanation names the ending, that
    # statement gets the whole reduction. Otherwise, every value is scaled down.
    scale = 1.0 if drawish else ledger.scale
    headlines, others = [], _material(board, prices, whole - accounts.sum(), scale)
    for fact, share in zip(facts, shares(facts, accounts), strict=True):
        if fact.definition.role is Role.DRAWISH:
            headlines.append(_reason_for(fact, abs(discount) * (fact is drawish)))
            continue
        price = prices.of(fact, phase)
        found = share + weighed(prices.beyond[fact.definition.kind], fact_terms(fact, phase))
        most = _FACT_RANGE * max(price, _LEAST_PRICE)
        number = scale * min(max(found, price / _FACT_RANGE), most)
        if fact.definition.role is Role.HEADLINE:
            headlines.append(_reason_for(fact, number))
        elif number >= 1:
            others.append(_reason_for(fact, number))

    def order(reason: Statement) -> tuple[int, str, bool]:
        return -abs(reason.cp), reason.kind, (reason.cp > 0) != board.turn

    ranked = [*sorted(headlines, key=order), *sorted(others, key=order)][:_MOST_REASONS]
    return [
        reason
        for place, reason in enumerate(ranked)
        if place < max(len(headlines), _FEWEST_REASONS) or abs(reason.cp) >= _LEAST_REASON
    ]


def _known_ending(
    board: chess.Board, facts: list[Fact], prices: Prices, score: int
) -> list[Statement]:
    outcome, *others = sorted(
        (x for x in facts if x.definition.theme == ENDINGS),
        key=lambda x: x.definition.role is not Role.KNOWN_RESULT,
    )
    material = _material(board, prices, None, 1.0)
    beyond = _sign(outcome) * (score - sum(x.cp for x in material))
    if material and beyond < 0 < score * material[0].cp:
        material = [material[0]._replace(cp=score)]
    return [_reason_for(outcome, beyond), *(_reason_for(x, 0) for x in others), *material]


def _material(
    board: chess.Board, prices: Prices, found: float | None, scale: float
) -> list[Statement]:
    """Return a statement of the material balance, or none if both sides have the same pieces.

    `found` is the evaluation's value of the material: the score minus all its positional parts.
    """
    trade, points = Trade.between(_NO_PIECES, board, chess.WHITE), lead(board, chess.WHITE)
    price = weighed(prices.material, material_terms(board))
    if points and (abs(points) > 1 or not (trade.won and trade.lost)):
        sign = 1 if points > 0 else -1
        price = sign * max(sign * price, _LEAST_FOR_A_PAWN * abs(points))
    low, high = sorted((price / _MATERIAL_RANGE, price * _MATERIAL_RANGE))
    cp = round(scale * (price if found is None else min(max(found, low), high)))
    color = cp > 0 if cp else points > 0
    if trade.won or trade.lost:
        words = trade.gain() if color == chess.WHITE else trade.loss()
        words = words if words.startswith("the exchange") else words.replace("the ", "a ")
        text = f"has {words}" if " for " in words else f"is {words} up"
        kind = "imbalance" if trade.won and trade.lost else "material"
        return [Statement(f"{side(color)} {text}", cp, _surplus(board, trade), kind, MATERIAL)]
    if abs(cp) < _LEAST_REASON or (board.knights | board.bishops).bit_count() != 2:
        return []
    own, enemy = (
        chess.msb((board.knights | board.bishops) & board.occupied_co[x])
        for x in (color, not color)
    )
    names = [chess.piece_name(board.piece_type_at(x) or 0) for x in (own, enemy)]
    text = f"{side(color)} has {names[0]} against {names[1]}"
    return [Statement(text, cp, (own, enemy), "imbalance", MATERIAL)]


def _surplus(board: chess.Board, trade: Trade) -> tuple[chess.Square, ...]:
    """Return the squares of all pieces of each type that one side has more of.

    Pawns are included only if there is no other difference in material.
    """
    extra = [(x, chess.WHITE) for x in trade.won] + [(x, chess.BLACK) for x in trade.lost]
    extra = [x for x in extra if x[0] != chess.PAWN] or extra
    return tuple(squares_in(sum(board.pieces_mask(*x) for x in extra)))
