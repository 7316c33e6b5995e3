"""A move generator on python-chess, with the fault named on its command line.

`faulty_generator.py FAULT uci` is an engine, `FAULT total` one that prints only totals, and
`FAULT script DEPTH FEN [MOVES]` follows perftree's protocol.
"""

import sys

import chess


def without(unwanted):
    return lambda board: [x for x in board.legal_moves if not unwanted(board, x)]


def with_unsafe(wanted):
    return lambda board: [
        x for x in board.pseudo_legal_moves if board.is_legal(x) or wanted(board, x)
    ]


def castling(forgets):
    """Castling by its five conditions, less one."""

    def moves(board):
        found, king = without(chess.Board.is_castling)(board), board.king(board.turn)
        for rook in chess.SquareSet(board.clean_castling_rights() & board.occupied_co[board.turn]):
            step = 1 if rook > king else -1
            conditions = {
                "path": not any(board.piece_at(king + step * x) for x in (1, 2)),
                "knight": step == 1 or not board.piece_at(rook + 1),
                **{
                    name: not board.is_attacked_by(not board.turn, king + step * distance)
                    for distance, name in enumerate(["out", "through", "into"])
                },
            }
            if all(holds for name, holds in conditions.items() if name != forgets):
                found.append(chess.Move(king, king + 2 * step))
        return found

    return moves


def is_king(board, move):
    return move.from_square == board.king(board.turn)


def is_pinned(board, move):
    return board.is_pinned(board.turn, move.from_square)


def jumping_pawns(board):
    moves, step = list(board.legal_moves), 8 if board.turn else -8
    home = chess.BB_RANK_2 if board.turn else chess.BB_RANK_7
    for pawn in board.pieces(chess.PAWN, board.turn) & home:
        if board.piece_at(pawn + step) and not board.piece_at(pawn + 2 * step):
            moves.append(chess.Move(pawn, pawn + 2 * step))
    return moves


def wrapping_en_passant(board):
    moves = list(board.legal_moves)
    if board.turn == chess.BLACK and board.ep_square == chess.H3:
        moves += [chess.Move(x, chess.H3) for x in board.pieces(chess.PAWN, chess.BLACK) & chess.BB_A5]  # fmt: skip
    return moves


GENERATING = {
    "no-kingside": without(chess.Board.is_kingside_castling),
    "no-queenside": without(chess.Board.is_queenside_castling),
    "no-black-queenside": without(lambda b, x: b.is_queenside_castling(x) and not b.turn),
    "fears-b1": without(
        lambda b, x: b.is_queenside_castling(x) and b.is_attacked_by(not b.turn, x.to_square - 1)
    ),
    "castles-out": castling("out"),
    "castles-through": castling("through"),
    "castles-into": castling("into"),
    "castles-past-b1": castling("knight"),
    "king-takes-rook": lambda b: [chess.Move.from_uci(b.uci(x, chess960=True)) for x in b.legal_moves],
    "no-en-passant": without(chess.Board.is_en_passant),
    "no-en-passant-in-check": without(lambda b, x: b.is_en_passant(x) and b.is_check()),
    "no-pinned-en-passant": without(lambda b, x: b.is_en_passant(x) and is_pinned(b, x)),
    "en-passant-on-rank": with_unsafe(
        lambda b, x: b.is_en_passant(x) and not is_pinned(b, x) and not b.is_check()
    ),
    "en-passant-wraps": wrapping_en_passant,
    "no-bishop-promotion": without(lambda b, x: x.promotion == chess.BISHOP),
    "no-capturing-promotion": without(lambda b, x: x.promotion and b.is_capture(x)),
    "ignores-pins": with_unsafe(lambda b, x: is_pinned(b, x) and not b.is_check()),
    "freezes-pins": without(is_pinned),
    "retreats-along-check": with_unsafe(
        lambda b, x: is_king(b, x) and not b.is_attacked_by(not b.turn, x.to_square)
    ),
    "ignores-double-check": with_unsafe(
        lambda b, x: len(b.checkers()) > 1 and x.to_square in b.checkers() and not is_king(b, x)
    ),
    "pawns-jump": jumping_pawns,
    "short-list": lambda b: list(b.legal_moves)[:128],
    "twice": lambda b: [*b.legal_moves, *filter(b.is_en_passant, b.legal_moves)],
    "960-king-must-move": without(
        lambda b, x: b.is_kingside_castling(x) and chess.square_file(x.from_square) == 6
    ),
}  # fmt: skip


class Board(chess.Board):
    """With the faults in making and unmaking moves."""

    fault = ""

    def push(self, move):
        rights, was_en_passant = self.castling_rights, self.is_en_passant(move)
        was_king, turn, passed = is_king(self, move), self.turn, self.ep_square
        super().push(move)
        if self.fault == "captured-rook-keeps-right":
            self.castling_rights |= rights & chess.BB_SQUARES[move.to_square]
        elif self.fault == "king-keeps-rights" and was_king:
            self.castling_rights = rights
        elif self.fault == "en-passant-leaves-pawn" and was_en_passant:
            pawn = chess.BB_SQUARES[passed + (-8 if turn else 8)]
            self.pawns, self.occupied = self.pawns | pawn, self.occupied | pawn
            self.occupied_co[not turn] |= pawn
        elif self.fault == "always-queens" and move.promotion:
            self._set_piece_at(move.to_square, chess.QUEEN, turn)

    def clean_castling_rights(self):
        return self.castling_rights & self.rooks

    def pop(self):
        rights, move = self.castling_rights, super().pop()
        if self.fault == "unmake-loses-rights":
            self.castling_rights = rights
        return move


def count_after(board, moves_of, move, depth):
    if depth == 0:
        return 1
    board.push(move)
    if board.kings.bit_count() < 2:
        sys.exit("a king was taken")
    total = sum(count_after(board, moves_of, x, depth - 1) for x in moves_of(board))
    board.pop()
    return total


def divide(fault, fen, moves, depth, chess960=False):
    fen = chess.STARTING_FEN if fault == "ignores-position" else fen
    moves = "" if fault in ("ignores-position", "ignores-moves") else moves
    board, moves_of = Board(fen, chess960=chess960), GENERATING.get(fault, without(lambda *_: 0))
    board.fault = fault
    for move in moves.split():
        board.push(chess.Move.from_uci(move))
    if fault == "unmake-spoils-the-root" and depth > 1:  # The last root move then seems illegal.
        return [(x.uci(), count_after(board, moves_of, x, depth - 1)) for x in moves_of(board)[:-1]]
    return [(x.uci(), count_after(board, moves_of, x, depth - 1)) for x in moves_of(board)]


def serve(fault, lists_moves):
    chess960 = False
    for line in sys.stdin:
        command, _, rest = line.strip().partition(" ")
        if command == "uci":
            print(
                "option name UCI_Chess960 type check default false\n" * ("960" in fault) + "uciok"
            )
        elif command == "isready":
            print("readyok")
        elif command == "setoption":
            chess960 = rest.endswith("true")
        elif command == "position":
            fen, _, moves = rest.removeprefix("fen ").partition(" moves ")
        elif command == "go":
            counts = divide(fault, fen, moves, int(rest.split()[1]), chess960)
            print(*(f"{move}: {count}" for move, count in counts if lists_moves), sep="\n")
            print(f"Nodes searched: {sum(count for _, count in counts)}")
        elif command == "quit":
            return
        sys.stdout.flush()


def main(fault, protocol, *arguments):
    if protocol != "script":
        return serve(fault, lists_moves=protocol == "uci")
    depth, fen, *moves = arguments
    counts = divide(fault, fen, "".join(moves), int(depth))
    print(*(f"{move} {count}" for move, count in counts), sep="\n")
    return print(f"\n{sum(count for _, count in counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
