"""A static score as reasons that a player would give. They add up to it."""

from collections import defaultdict
from typing import NamedTuple

import chess

from engine.core import Engine
from engine.features import itemise
from plumbline.explain import wording
from plumbline.explain.ledger import Account, Heading, book
from plumbline.explain.usual import usual_for

OTHER = wording.OTHER
_LEAST_REASON = 5


class Reason(NamedTuple):
    text: str
    cp: int  # for White
    squares: list[chess.Square]
    theme: str = wording.OTHER


class Relation(NamedTuple):
    """What two pieces on their squares are worth to White, beyond what two such usually are."""

    squares: tuple[chess.Square, chess.Square]
    cp: float


class Explanation(NamedTuple):
    score: int  # for White
    reasons: list[Reason]  # greatest first, and then everything else
    pieces: dict[chess.Square, int]  # for its owner: the usual value, and how well it stands
    standing: dict[chess.Square, int]  # the second of those alone
    themes: dict[str, int]
    relations: list[Relation]  # greatest first


def explain(engine: Engine, board: chess.Board) -> Explanation:
    itemised, usual = itemise(engine, board), usual_for(engine, board)
    departures = {
        account: balance - usual.balances.get(account.kind(board), balance)
        for account, balance in book(board, itemised).items()
    }
    balances = _gathered(board, departures)
    standing = {at: round(balances[_piece_account(board, at)]) for at in board.piece_map()}
    pieces = {
        at: round(usual.piece_values[x.piece_type]) + standing[at]
        for at, x in board.piece_map().items()
    }
    _cancel_mirror_images(board, balances)
    whole = itemised.score / itemised.scale
    balances[Account(Heading.MATERIAL, chess.WHITE)] += whole - sum(
        map(_for_white, balances.items())
    )
    balances[Account(Heading.DRAWISH, chess.WHITE)] = itemised.score - whole
    reasons = [_reason(board, *entry) for entry in balances.items()]
    relations = [
        Relation((x.square, x.partner), _for_white((x, cp)))
        for x, cp in departures.items()
        if x.square is not None and x.partner is not None
    ]
    return Explanation(
        itemised.score,
        _leading(reasons, itemised.score),
        pieces,
        standing,
        _themes(reasons, itemised.score),
        sorted(relations, key=lambda relation: -abs(relation.cp)),
    )


def _for_white(entry: tuple[Account, float]) -> float:
    return entry[1] if entry[0].color == chess.WHITE else -entry[1]


def _piece_account(board: chess.Board, square: chess.Square) -> Account:
    return Account(Heading.PIECE, bool(board.color_at(square)), square)


def _gathered(board: chess.Board, departures: dict[Account, float]) -> dict[Account, float]:
    """A pair is shared between its pieces, and what both sides have is set against each other."""
    balances: dict[Account, float] = defaultdict(float)
    for account, balance in departures.items():
        owners = [_piece_account(board, x) for x in account[2:] if x is not None]
        if account.heading is Heading.TARGET or not owners:
            owners = [_netted(board, account)]
        for owner in owners:
            balances[owner] += balance / len(owners) * (1 if owner.color == account.color else -1)
    return balances


def _cancel_mirror_images(board: chess.Board, balances: dict[Account, float]) -> None:
    """What both sides have alike, such as a bishop still at home, is no reason for either."""
    for account in [x for x in balances if x.color == chess.WHITE and x.square is not None]:
        square = account.square or 0
        image = account._replace(color=chess.BLACK, square=chess.square_mirror(square))
        are_alike = board.piece_type_at(square) == board.piece_type_at(chess.square_mirror(square))
        if are_alike and balances.get(image, 0) * balances[account] > 0:
            shared = min(balances[account], balances[image], key=abs)
            balances[account] -= shared
            balances[image] -= shared


def _netted(board: chess.Board, account: Account) -> Account:
    if account.heading is Heading.BISHOP_PAIR:
        are_level = all(len(board.pieces(chess.BISHOP, color)) > 1 for color in chess.COLORS)
        return Account(Heading.MATERIAL, chess.WHITE) if are_level else account
    return account if account.square is not None else account._replace(color=chess.WHITE)


def _reason(board: chess.Board, account: Account, balance: float) -> Reason:
    theme, text = wording.describe(board, account, balance > 0)
    squares = [] if account.square is None else [account.square]
    return Reason(
        text, round(_for_white((account, balance))), squares, theme if text else wording.OTHER
    )


def _leading(reasons: list[Reason], score: int) -> list[Reason]:
    named = [reason for reason in reasons if reason.text and abs(reason.cp) >= _LEAST_REASON]
    return closed(sorted(named, key=lambda reason: -abs(reason.cp)), score)


def closed(reasons: list[Reason], score: int) -> list[Reason]:
    """With a last reason for whatever they leave of the score."""
    rest = score - sum(reason.cp for reason in reasons)
    return reasons + [Reason("everything else", rest, [])] * bool(rest)


def _themes(reasons: list[Reason], score: int) -> dict[str, int]:
    totals = dict.fromkeys(wording.THEMES, 0)
    for reason in closed(reasons, score):
        totals[reason.theme] += reason.cp
    return totals
