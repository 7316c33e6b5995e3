"""Judge the explanations of a review with Stockfish.

plumbline analyse GAMES.pgn --nodes 20000 --json > review.json
python -m benchmarks.coaching review.json --cache stockfish.jsonl [--sample sample.md]

This file imports nothing from Plumbline. It reads the sentences as a user would, and checks them
with python-chess and Stockfish.
"""

import argparse
import json
import math
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import chess
import chess.engine

NODES, MATE, LEAST_LOSS, SAMPLE_SIZE = 150_000, 10_000, 0.025, 60
# A claim to win material must hold against each of Stockfish's best ALTERNATIVES defences. After
# each defence, at least one of the best ALTERNATIVES continuations must win the material. Only
# moves within MARGIN centipawns of the best move are considered.
ALTERNATIVES, MARGIN = 4, 150
# The material must be won within PLIES_TO_WIN plies, and then kept for PLIES_TO_KEEP plies.
PLIES_TO_WIN, PLIES_TO_KEEP = 12, 4

VALUES = {"pawn": 1, "knight": 3, "bishop": 3, "piece": 3, "rook": 5, "queen": 9, "exchange": 2}
NUMBERS = {"a": 1, "the": 1, "two": 2, "three": 3, "four": 4, "five": 5}
SAN = (
    r"(?:[KQRBN][a-h]?[1-8]?x?[a-h][1-8]|(?<!on )\b[a-h](?:x[a-h])?[1-8](?:=[QRBN])?|O-O(?:-O)?)"
    r"[+#]?"
)
ITEM = rf"(?:{'|'.join(NUMBERS)}) (?:{'|'.join(VALUES)})s?\b"
PRIZE = rf"(?:at least )?(material|{ITEM}(?:(?:,| and| for) {ITEM})*)"
CLAIM = re.compile(rf"\b(loses|threatens to win|wins?(?: back)?) {PRIZE}(.*)")
FORCING = re.compile(r"^(allows|misses) mate|stalemate|a draw by|promote|ending is lost|won ending")
# A sentence gives a reason if it names something on the board, and not only moves.
SUBJECT = re.compile(
    r"pawn|knight|bishop|rook|queen|king|piece|mate|material|exchange|file|diagonal|rank|square"
    r"|centre|space|castl|develop|threat|attack|check|trade|draw|ending|opposition|outpost|fork|pin"
    r"|skewer|position\b|prevents|prepares|recapture"
)


class Error(NamedTuple):
    board: chess.Board
    move: chess.Move
    better: list[chess.Move]
    refutation: list[chess.Move]
    why: str
    purpose: str


class Line(NamedTuple):
    score: int  # The score is from the point of view of the side to move.
    moves: list[chess.Move]


class Claim(NamedTuple):
    words: str
    start: chess.Board  # Material gain is measured from this position.
    board: chess.Board  # This is the position after the first move of the side that wins material.


class Stockfish:
    """Stockfish at a fixed number of nodes. Its answers are kept in a file of JSON lines."""

    def __init__(self, command: str, cache: Path) -> None:
        self.engine, self._cache = chess.engine.SimpleEngine.popen_uci(command), cache
        cache.touch()
        self._known = dict(map(json.loads, cache.read_text().splitlines()))

    def lines(
        self, board: chess.Board, count: int = 1, *only: chess.Move, nodes: int = NODES
    ) -> list[Line]:
        key = f"{board.epd()} {nodes} {count} {' '.join(map(str, only))}"
        if key not in self._known:
            found = self.engine.analyse(
                board,
                chess.engine.Limit(nodes=nodes),
                multipv=count,
                root_moves=only or None,
                game=key,
            )
            self._known[key] = [
                (x["score"].relative.score(mate_score=MATE), list(map(str, x.get("pv", []))))
                for x in found
            ]
            with self._cache.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        return [Line(score, list(map(chess.Move.from_uci, pv))) for score, pv in self._known[key]]

    def sound_lines(self, board: chess.Board) -> list[Line]:
        lines = self.lines(board, ALTERNATIVES)
        return [x for x in lines if x.score >= lines[0].score - MARGIN]

    def extended(self, board: chess.Board, moves: list[chess.Move], plies: int) -> list[chess.Move]:
        """Extend the line to at least `plies` plies with further searches, unless the game ends.

        A search that stops at a node limit may report only the first moves of its line.
        """
        while len(moves) < plies and not (end := after(board, *moves)).is_game_over():
            moves = moves + self.lines(end, nodes=NODES // 10)[0].moves
        return moves


def errors_in(review: dict[str, Any]) -> Iterator[Error]:
    for game in review["games"]:
        board = chess.Board(game["start"]["fen"])
        for entry in game["moves"]:
            move = board.parse_uci(entry["uci"])
            if entry["mark"]:
                better, refutation = (
                    [chess.Move.from_uci(x["uci"]) for x in entry[key]]
                    for key in ("better", "refutation")
                )
                sentences = entry["why"], entry.get("purpose", "")
                yield Error(board.copy(stack=False), move, better, refutation, *sentences)
            board.push(move)


def after(board: chess.Board, *moves: chess.Move) -> chess.Board:
    board = board.copy(stack=False)
    for move in moves:
        board.push(move)
    return board


def claims_in(error: Error) -> Iterator[Claim]:
    """Yield each statement that material is won, lost or threatened."""
    board, played = error.board, after(error.board, error.move)
    for text in (error.why, error.purpose):
        if not (found := CLAIM.search(text)):
            continue
        verb, words, rest = found.groups()
        is_about_better = text is error.purpose or text.startswith("misses")
        if verb == "threatens to win":
            moves = error.better[:1] if is_about_better else [error.move, error.refutation[0]]
            start = first = after(board, *moves, chess.Move.null())
        elif verb == "loses" or not is_about_better:
            start, first = played if rest.startswith(" in return") else board, played
        else:
            # If both sentences make the claim, count it only once.
            if text is error.purpose or not CLAIM.search(error.purpose):
                yield Claim(words, board, after(board, error.better[0]))
            continue
        named = re.search(SAN, rest.partition(" and also ")[0])
        yield Claim(
            words, start, after(first, first.parse_san(named[0]) if named else error.refutation[0])
        )


def least_claimed(words: str) -> int:
    """Return the least material gain, in pawns, that makes the claim true.

    A claim to win a piece allows for one pawn given in return, so "wins the knight" needs a gain of
    only 2.
    """
    if words == "material":
        return 1
    won, _, given = words.partition(" for ")
    worth = [
        sum(
            NUMBERS[n] * VALUES[x.removesuffix("s")]
            for n, x in map(str.split, re.findall(ITEM, part))
        )
        for part in (won, given)
    ]
    is_pawns = re.fullmatch(r"\w+ pawns?", won)
    return max(worth[0] - worth[1] - (not is_pawns), 1)


def lead(board: chess.Board, color: chess.Color) -> int:
    return sum(
        VALUES.get(chess.piece_name(x.piece_type), 0) * (1 if x.color == color else -1)
        for x in board.piece_map().values()
    )


def is_won_in(stockfish: Stockfish, claim: Claim, moves: list[chess.Move]) -> bool:
    """Return whether this line wins the claimed material, or mates.

    Material is counted only in the quiet positions of the line.
    """
    board, winner = claim.board.copy(stack=False), not claim.board.turn
    needed, enough = lead(claim.start, winner) + least_claimed(claim.words), {}
    moves = stockfish.extended(board, moves, PLIES_TO_WIN + PLIES_TO_KEEP)
    for ply, move in enumerate([*moves, chess.Move.null()]):
        if not (board.is_check() or move and board.is_capture(move) or move.promotion):
            enough[ply] = lead(board, winner) >= needed
        if board.turn != winner and board.is_checkmate():
            return True
        board.push(move)
    return any(
        all(enough.get(later, True) for later in range(ply, ply + PLIES_TO_KEEP + 1))
        for ply in enough
        if ply <= PLIES_TO_WIN
    )


def refutation_of(stockfish: Stockfish, claim: Claim) -> Line | None:
    """Return a defence against which no continuation wins the claimed material.

    Both sides may play only moves within `MARGIN` centipawns of Stockfish's best.
    """
    for defence in stockfish.sound_lines(claim.board):
        if defence.score < -MATE // 2 or is_won_in(stockfish, claim, defence.moves):
            continue
        tries = stockfish.sound_lines(after(claim.board, *defence.moves[:1]))
        if not any(is_won_in(stockfish, claim, defence.moves[:1] + x.moves) for x in tries):
            return defence
    return None


def points_lost(stockfish: Stockfish, error: Error) -> float:
    """Return the expected score (0 to 1) that the move loses, by Lichess's formula."""
    best, played = stockfish.lines(error.board)[0], stockfish.lines(error.board, 1, error.move)[0]
    chances = [0.5 + 0.5 * math.tanh(0.00368208 * x.score / 2) for x in (best, played)]
    return 0.0 if best.moves[0] == error.move else chances[0] - chances[1]


def is_quiet(error: Error) -> bool:
    claim = CLAIM.search(error.why)
    return not (FORCING.search(error.why) or claim and claim[1] != "threatens to win")


def says_purpose(error: Error) -> bool:
    """Return whether the review says what the better move achieves.

    Reviews from release 1.4 have no `purpose` field. So a `why` text that starts with "misses" also
    counts, if it says what the missed move would achieve.
    """
    is_in_cause = error.why.startswith("misses") and re.search(" with |, which ", error.why)
    return bool(SUBJECT.search(error.purpose) or is_in_cause)


def report(stockfish: Stockfish, errors: list[Error], verbose: bool) -> None:
    held = []
    for error in errors:
        for claim in claims_in(error):
            held.append(not (defence := refutation_of(stockfish, claim)))
            if defence and verbose:
                print(error.board.fen(), error.board.san(error.move), error.why, "|", error.purpose)
                print(f"    not {claim.words}: {claim.board.variation_san(defence.moves[:12])}")
    figures = {
        "claims of material hold": held,
        "quiet errors get a reason": [bool(SUBJECT.search(x.why)) for x in errors if is_quiet(x)],
        "errors say what the better move is for": list(map(says_purpose, errors)),
        f"marked moves lose {LEAST_LOSS}": [
            points_lost(stockfish, x) >= LEAST_LOSS for x in errors
        ],
    }
    for name, results in figures.items():
        print(f"{sum(results)} of {len(results)} {name}: {sum(results) / len(results):.1%}")


def described(stockfish: Stockfish, error: Error) -> str:
    """Return all that a reader needs to judge one explanation, in Markdown."""
    board, played, better = error.board, error.move, error.better[0]
    rows = [
        f"- FEN: `{board.fen()}`",
        f"- Played: {board.san(played)}. Better, says the review: {board.san(better)}.",
    ]
    for name, only in (("best line", []), ("played move", [played]), ("better move", [better])):
        line = stockfish.lines(board, 1, *only)[0]
        white = line.score if board.turn == chess.WHITE else -line.score
        score = f"{white / 100:+.2f}" if abs(white) < MATE // 2 else f"mate in {MATE - abs(white)}"
        moves = stockfish.extended(board, line.moves, PLIES_TO_WIN)[:PLIES_TO_WIN]
        rows.append(f"- Stockfish, {name} ({score}): {board.variation_san(moves)}")
    advice = f"{board.san(better)} was better" + f": it {error.purpose}" * bool(error.purpose)
    return "\n".join([*rows, f"- **Explanation:** {board.san(played)} {error.why}. {advice}."])


def write_sample(stockfish: Stockfish, errors: list[Error], path: Path) -> None:
    chosen = random.Random(1).sample(errors, min(SAMPLE_SIZE, len(errors)))
    parts = [f"## {n}\n{described(stockfish, x)}" for n, x in enumerate(chosen, 1)]
    title = f"# Errors chosen at random\nScores are Stockfish's at {NODES:,} nodes, for White."
    path.write_text("\n\n".join([title, *parts]) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Judge a review's explanations with Stockfish.")
    parser.add_argument("review", type=Path, help="the output of plumbline analyse --json")
    parser.add_argument("--cache", type=Path, required=True, help="keeps Stockfish's answers")
    parser.add_argument("--stockfish", default="stockfish", help="the command that starts it")
    parser.add_argument("--sample", type=Path, help="write 60 errors here for a reader to judge")
    parser.add_argument("--verbose", action="store_true", help="list the claims that fail")
    options = parser.parse_args()
    errors = list(errors_in(json.loads(options.review.read_text())))
    stockfish = Stockfish(options.stockfish, options.cache)
    with stockfish.engine:
        report(stockfish, errors, options.verbose)
        if options.sample:
            write_sample(stockfish, errors, options.sample)


if __name__ == "__main__":
    main()
