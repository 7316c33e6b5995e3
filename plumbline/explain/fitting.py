"""Compute and store the values ("prices") that explanations give to features and material.

A price is the usual value, in centipawns, of a positional fact (such as an outpost) or of material.
Prices are found by linear regression on the static scores of sample positions, so they depend on
the evaluation weights.

`python -m plumbline.explain.fitting` rewrites prices.json, which holds the prices for the shipped
weights. Prices for other weights are fitted on first use, which takes a few seconds, and are kept
in the cache.
"""

import contextlib
import gzip
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import chess
import numpy as np

from engine.core import EngineCore
from engine.errors import PlumblineError
from engine.files import replace_file
from engine.files.cache import cache_folder
from engine.version import VERSION
from engine.weights import WeightSet, load_weights
from engine.weights.wdl import phase_of
from plumbline.explain.facts import CATALOGUE, facts_of
from plumbline.explain.ledger import KING_SAFETY, Ledger, ledger_of
from plumbline.explain.material import lead
from plumbline.explain.prices import (
    SAFETY,
    Prices,
    departures,
    fact_terms,
    makeup,
    material_terms,
    shares,
)

SHIPPED = Path(__file__).with_name("prices.json")
# These are quiet positions from master games, picked by `benchmarks/explanation_sample.py`.
POSITIONS = Path(__file__).with_name("positions.fen.gz")
_TERMS_A_FACT, _SWEEPS = 3, 200
# A rare positional fact, such as a trapped rook, has too few samples for a reliable fit. So ridge
# regression pulls its value towards a prior, which has the weight of `_PRIOR_POSITIONS` sample
# positions. The prior is `_PRIOR_PRICE` times the standard deviation that the scores have once the
# effect of material is removed.
_PRIOR_POSITIONS, _PRIOR_PRICE = 20, 0.2
# A piece's value is measured by removing it from the board and seeing how far the score falls.
# Without a whole rook or queen the game is decided, and the score no longer follows the material.
# So a smaller enemy piece, of a type listed here, is removed too, and its value is added back.
_TRADED_FOR = {chess.ROOK: (chess.KNIGHT, chess.BISHOP), chess.QUEEN: (chess.ROOK,)}
_POSITIONS_FOR_VALUES, _LEAD_FOR_HALF = 300, 2


def key_of(weights: WeightSet) -> str:
    """Return a digest that changes with the weights, and with any positional fact's definition."""
    meanings = sorted(f"{kind}: {x.meaning}" for kind, x in CATALOGUE.items())
    return hashlib.sha256("\n".join([weights.checksum, *meanings]).encode()).hexdigest()[:24]


def prices_for(weights: WeightSet) -> Prices:
    key = key_of(weights)
    cached = cache_folder() / f"prices-{VERSION}-{key}.json"
    for path in (SHIPPED, cached):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            return Prices(**json.loads(path.read_bytes())[key])
    prices = fit(weights)
    with contextlib.suppress(OSError, PlumblineError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        _save(cached, weights, prices)
    return prices


def _save(path: Path, weights: WeightSet, prices: Prices) -> None:
    replace_file(path, json.dumps({key_of(weights): prices._asdict()}).encode() + b"\n")


def sample_positions() -> list[chess.Board]:
    return list(map(chess.Board, gzip.decompress(POSITIONS.read_bytes()).decode().splitlines()))


def fit(weights: WeightSet) -> Prices:
    engine = EngineCore(weights, hash_megabytes=1)
    boards = sample_positions()
    ledgers = [ledger_of(engine, board) for board in boards]
    usual = _usual_accounts(boards, ledgers)
    scores = np.array([x.score / x.scale for x in ledgers])
    material = np.array([material_terms(board) for board in boards])
    facts, booked = _fact_columns(boards, ledgers, usual)
    # Scores vary more when the material lead is large, so those positions get less weight.
    trust = np.array([[1 / (1 + abs(lead(x, chess.WHITE)) / _LEAD_FOR_HALF)] for x in boards])
    material, facts, scores, booked = (
        material * trust,
        facts * trust,
        scores * trust[:, 0],
        booked * trust[:, 0],
    )
    by_material, whole = _regress(material, facts, scores, is_whole=True)
    _, beyond = _regress(material, facts, scores - booked, is_whole=False)
    values = _piece_values(engine, boards[:_POSITIONS_FOR_VALUES])
    return Prices(usual, values, by_material, whole, beyond)


def _rounded(numbers: Any) -> Any:
    return (np.round(numbers, 2) + 0.0).tolist()


def _least_squares(rows: Iterable[tuple[Any, float]]) -> Any:
    terms, targets = zip(*rows, strict=True)
    return _rounded(np.linalg.lstsq(np.array(terms, float), np.array(targets), rcond=None)[0])


def _usual_accounts(boards: list[chess.Board], ledgers: list[Ledger]) -> list[list[float]]:
    rows: list[list[tuple[list[int], float]]] = [[] for _ in range(SAFETY + 1)]
    for board, ledger in zip(boards, ledgers, strict=True):
        for color, sign in zip(chess.COLORS, (1, -1), strict=True):
            terms, accounts = makeup(board, color), sign * ledger.accounts
            rows[SAFETY].append((terms, accounts[KING_SAFETY[color]]))
            for square in chess.scan_forward(board.occupied_co[color]):
                rows[(board.piece_type_at(square) or 0) - 1].append((terms, accounts[square]))
    return list(map(_least_squares, rows))


def _fact_columns(
    boards: list[chess.Board], ledgers: list[Ledger], usual: list[list[float]]
) -> tuple[Any, Any]:
    """Return two arrays with one row for each position, both from White's point of view.

    The first holds the regression inputs of each kind of positional fact, such as an outpost. The
    second holds the part of the score that `prices.shares` attributes to the position's facts.
    """
    columns = {kind: index for index, kind in enumerate(CATALOGUE)}
    terms, booked = np.zeros((len(boards), len(columns), _TERMS_A_FACT)), np.zeros(len(boards))
    for row, (board, ledger) in enumerate(zip(boards, ledgers, strict=True)):
        facts, phase = facts_of(board), phase_of(board)
        for fact, share in zip(facts, shares(facts, departures(board, ledger, usual)), strict=True):
            sign = 1 if fact.favours == chess.WHITE else -1
            terms[row, columns[fact.definition.kind]] += sign * np.array(fact_terms(fact, phase))
            booked[row] += sign * share
    return terms.reshape(len(boards), -1), booked


def _regress(
    material: Any, facts: Any, scores: Any, is_whole: bool
) -> tuple[list[float], dict[str, list[float]]]:
    """Fit the scores by ridge regression, and return the values of material and positional facts.

    `is_whole` is true when fitting the full value of each fact (`Prices.whole`), which must not be
    negative. The solver is coordinate descent, because that method can enforce such a bound.
    """
    inverse = np.linalg.pinv(material)
    # Project out the material, so that only the coefficients of `facts` are left to solve for.
    left, targets = facts - material @ (inverse @ facts), scores - material @ (inverse @ scores)
    gram = left.T @ left + _PRIOR_POSITIONS * np.eye(facts.shape[1])
    prior = np.tile([0, 0, _PRIOR_PRICE * targets.std() * is_whole], len(CATALOGUE))
    moments, prices = left.T @ targets + _PRIOR_POSITIONS * prior, np.zeros(len(gram))
    for _ in range(_SWEEPS):
        for index, row in enumerate(gram):
            price = prices[index] + (moments[index] - row @ prices) / row[index]
            prices[index] = max(price, 0) if is_whole else price
    by_kind = dict(zip(CATALOGUE, _rounded(prices.reshape(-1, _TERMS_A_FACT)), strict=True))
    return _rounded(inverse @ (scores - facts @ prices)), by_kind


def _piece_values(engine: EngineCore, boards: list[chess.Board]) -> list[list[float]]:
    rows: dict[int, list[tuple[Any, float]]] = {x: [] for x in chess.PIECE_TYPES[:-1]}
    for board in boards:
        phase = phase_of(board)
        for piece_type, loss in _losses(engine, board):
            rows[piece_type].append(((phase, 1 - phase), loss))
    return [*map(_least_squares, rows.values()), [0.0, 0.0]]


def _losses(engine: EngineCore, board: chess.Board) -> list[tuple[chess.PieceType, float]]:
    """Return the type of each piece, and how far its owner's static score falls without it.

    Once a game is decided, more material hardly changes the score. So a rook or queen is removed
    together with a less valuable enemy piece, and the value of that enemy piece is then added.
    """
    whole, pieces = engine.evaluate(board), board.piece_map(mask=~board.kings)
    losses: dict[chess.Square, float] = {}
    for square, piece in sorted(pieces.items(), key=lambda x: x[1].piece_type):
        lesser = _TRADED_FOR.get(piece.piece_type, ())
        enemies = [x for x in losses if pieces[x].color != piece.color]
        traded = [x for x in enemies if pieces[x].piece_type in lesser][:1]
        after = board.copy(stack=False)
        for gone in (square, *traded):
            after.remove_piece_at(gone)
        if not (after.is_check() or after.was_into_check()):
            loss = (whole - engine.evaluate(after)) * (1 if piece.color == board.turn else -1)
            losses[square] = loss + sum(losses[x] for x in traded)
    return [(pieces[square].piece_type, loss) for square, loss in losses.items()]


if __name__ == "__main__":
    _save(SHIPPED, shipped := load_weights(), fit(shipped))
