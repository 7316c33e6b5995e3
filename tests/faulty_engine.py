"""A small UCI engine on python-chess that plays at random, with the fault named on its command line."""

import random
import sys
import time

import chess

FAULT = sys.argv[1]


def moves_of(board):
    moves = list(board.legal_moves)
    if FAULT == "castles-through-check":
        right = board.has_kingside_castling_rights(chess.WHITE) and board.turn == chess.WHITE
        clear = not board.occupied & (chess.BB_F1 | chess.BB_G1) and not board.is_check()
        if right and clear and board.is_attacked_by(chess.BLACK, chess.F1):
            moves.append(chess.Move.from_uci("e1g1"))
    return [x for x in moves if FAULT != "no-en-passant" or not board.is_en_passant(x)]


def count_after(board, move, depth):
    board.push(move)
    total = sum(count_after(board, reply, depth - 1) for reply in moves_of(board)) if depth else 1
    board.pop()
    return total


def go(board, words):
    if FAULT == "crash":
        sys.exit(3)
    time.sleep({"hang": 3600, "slow": 0.3}.get(FAULT, 0))
    if words[:1] == ["perft"]:
        counts = {move: count_after(board, move, int(words[1]) - 1) for move in moves_of(board)}
        print(*(f"{move}: {count}" for move, count in counts.items()), sep="\n")
        print(f"\nNodes searched: {sum(counts.values())}")
    else:
        move = random.Random(board.fen()).choice(moves_of(board))
        print("info depth 1 score cp 17\nbestmove", "a1a1q" if FAULT == "illegal" else move)


def main():
    board = chess.Board()
    for line in sys.stdin:
        command, *words = line.split()
        if command == "position":
            setup, _, moves = " ".join(words).partition(" moves ")
            board = chess.Board() if setup == "startpos" else chess.Board(setup[4:])
            for move in moves.split():
                board.push_uci(move)
        elif command == "go":
            go(board, words)
        elif command in ("uci", "isready"):
            print("uciok" if command == "uci" else "readyok")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
