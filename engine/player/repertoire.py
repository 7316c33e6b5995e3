"""The openings that club players know, for the levels to begin their games with."""

import functools
import random
from collections import Counter, defaultdict

import chess

# Each line's rough share of club games, and its moves.
_LINES = """
5 e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 d3 d6
4 e4 e5 Nf3 Nc6 Bc4 Nf6 d3 Be7 O-O O-O
4 e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7
2 e4 e5 Nf3 Nc6 Bb5 Nf6 d3 Bc5 c3 O-O
3 e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Nf6 Nc3 Bb4
2 e4 e5 Nf3 Nc6 Nc3 Nf6 Bb5 Bb4 O-O O-O
2 e4 e5 Nf3 Nf6 Nxe5 d6 Nf3 Nxe4 d4 d5
2 e4 e5 Nf3 d6 d4 exd4 Nxd4 Nf6 Nc3 Be7
1 e4 e5 Nc3 Nf6 f4 d5 fxe5 Nxe4 Nf3 Be7
1 e4 e5 Bc4 Nf6 d3 c6 Nf3 d5 Bb3 Bd6
1 e4 e5 f4 exf4 Nf3 d5 exd5 Nf6 Bc4 Nxd5
4 e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6
3 e4 c5 Nf3 Nc6 d4 cxd4 Nxd4 Nf6 Nc3 e5
2 e4 c5 Nf3 e6 d4 cxd4 Nxd4 Nc6 Nc3 Qc7
1 e4 c5 Nf3 Nc6 Bb5 g6 O-O Bg7 Re1 e5
2 e4 c5 c3 d5 exd5 Qxd5 d4 Nf6 Nf3 e6
2 e4 c5 Nc3 Nc6 g3 g6 Bg2 Bg7 d3 d6
2 e4 e6 d4 d5 e5 c5 c3 Nc6 Nf3 Qb6
2 e4 e6 d4 d5 Nc3 Nf6 Bg5 Be7 e5 Nfd7
2 e4 e6 d4 d5 exd5 exd5 Nf3 Nf6 Bd3 Bd6
2 e4 c6 d4 d5 e5 Bf5 Nf3 e6 Be2 c5
2 e4 c6 d4 d5 Nc3 dxe4 Nxe4 Bf5 Ng3 Bg6
1 e4 c6 d4 d5 exd5 cxd5 Bd3 Nc6 c3 Nf6
3 e4 d5 exd5 Qxd5 Nc3 Qa5 d4 Nf6 Nf3 c6
2 e4 d6 d4 Nf6 Nc3 g6 Nf3 Bg7 Be2 O-O
1 e4 Nf6 e5 Nd5 d4 d6 Nf3 Bg4 Be2 e6
4 d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7 e3 O-O
3 d4 d5 c4 c6 Nf3 Nf6 Nc3 dxc4 a4 Bf5
2 d4 d5 c4 dxc4 Nf3 Nf6 e3 e6 Bxc4 c5
3 d4 d5 Bf4 Nf6 e3 c5 c3 Nc6 Nd2 e6
3 d4 d5 Nf3 Nf6 e3 e6 Bd3 c5 c3 Nc6
3 d4 Nf6 c4 e6 Nc3 Bb4 e3 O-O Bd3 d5
3 d4 Nf6 c4 g6 Nc3 Bg7 e4 d6 Nf3 O-O
1 d4 Nf6 c4 g6 Nc3 d5 cxd5 Nxd5 e4 Nxc3
1 d4 Nf6 c4 e6 Nf3 b6 g3 Bb7 Bg2 Be7
2 d4 Nf6 Nf3 g6 Bf4 Bg7 e3 O-O Be2 d6
1 d4 f5 g3 Nf6 Bg2 e6 Nf3 Be7 O-O O-O
2 c4 e5 Nc3 Nf6 g3 d5 cxd5 Nxd5 Bg2 Nb6
1 c4 c5 Nc3 Nc6 g3 g6 Bg2 Bg7 Nf3 Nf6
1 c4 Nf6 Nc3 e6 Nf3 d5 d4 Be7 Bf4 O-O
2 Nf3 d5 g3 Nf6 Bg2 e6 O-O Be7 d3 O-O
1 Nf3 Nf6 c4 g6 Nc3 Bg7 d4 O-O e4 d6
"""


@functools.cache
def _moves_by_position() -> dict[str, Counter[chess.Move]]:
    known: dict[str, Counter[chess.Move]] = defaultdict(Counter)
    for share, *moves in map(str.split, _LINES.strip().splitlines()):
        board = chess.Board()
        for san in moves:
            known[board.epd()][move := board.parse_san(san)] += int(share)
            board.push(move)
    return dict(known)


def usual_move(
    board: chess.Board, allowed: tuple[chess.Move, ...], rng: random.Random
) -> chess.Move | None:
    """As often as people play it. Empty `allowed` allows any."""
    shares = Counter() if board.chess960 else _moves_by_position().get(board.epd(), Counter())
    moves = [move for move in shares if not allowed or move in allowed]
    return rng.choices(moves, [shares[move] for move in moves])[0] if moves else None
