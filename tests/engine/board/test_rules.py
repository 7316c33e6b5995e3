import chess
import chess.polyglot
import pytest

from engine.board.breakdown import Breakdown
from engine.board.exchange import TEXTBOOK_VALUES
from engine.board.moves import MoveList
from engine.driver.conversion import encode, load_game, position_of
from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.measuring.perft_counter import PerftCounter
from engine.notation.epd import perft_counts, read_records
from engine.notation.fen import parse_fen
from engine.search.game import advance_root
from tests.positions import KIWIPETE, MOST_MOVES, freakish_positions, game_positions, random_game

# From the Chess Programming Wiki's pages of perft results.
PUBLISHED = [
    (chess.STARTING_FEN, 5, 4865609),
    (KIWIPETE, 4, 4085603),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 6, 11030083),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 5, 15833292),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2103487),
    ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 5, 8146062),
    (MOST_MOVES, 1, 218),
]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"bulk": False},
        {"threads": 3, "hash_megabytes": 1},
        {"threads": None, "hash_megabytes": None},
    ],
)
def test_published_counts(settings):
    counter = PerftCounter(**settings)
    assert [counter.total(parse_fen(fen), depth) for fen, depth, _ in PUBLISHED] == [
        count for *_, count in PUBLISHED
    ]


@pytest.mark.parametrize("bulk", [True, False])
@pytest.mark.parametrize("name", ["standard", "chess960", "special-moves", "double-checks"])
def test_public_suites(public_data, name, bulk):
    counter, skipped, checked = PerftCounter(bulk=bulk), Skipped(), 0
    for _, line in read_records(public_data / "perft" / f"{name}.epd", lambda x: x, skipped):
        for depth, count in perft_counts(line).items():
            if count < 300_000:
                assert counter.total(line.board, depth) == count, line
                checked += 1
    assert checked > 100 and skipped.count == 0


def test_legal_moves_agree_with_python_chess():
    counter = PerftCounter()
    for board in [*game_positions(40, every=3), *freakish_positions(200)]:
        ours = [move.uci() for move, _ in counter.divide(board, 1)]
        assert sorted(ours) == sorted(move.uci() for move in board.legal_moves), board.fen()


def test_bulk_counting_agrees_with_making_every_move():
    fast, slow = PerftCounter(), PerftCounter(bulk=False)
    for board in [*game_positions(30), *freakish_positions(100)]:
        assert list(fast.divide(board, 3)) == list(slow.divide(board, 3)), board.fen()


def test_both_ways_of_counting_two_plies_agree_with_making_every_move(probes):
    """A processor uses only one of them, so each is called directly here."""
    slow, crowded = PerftCounter(bulk=False), [chess.Board(MOST_MOVES), parse_fen(KIWIPETE)]
    for board in [*crowded, *game_positions(60), *freakish_positions(300)]:
        pos, wanted = position_of(board), slow.total(board, 2)
        assert probes.two_plies_setwise(pos) == probes.two_plies_by_influence(pos) == wanted, (
            board.fen()
        )


def test_a_table_is_made_only_for_a_large_count():
    counter = PerftCounter(None, None)
    assert counter.total(chess.Board(), 5) == 4865609 and counter.hash_megabytes == 0
    assert counter.total(chess.Board(), 7) == 3195901860 and counter.hash_megabytes > 0


def test_a_count_that_would_overflow_is_refused():
    with pytest.raises(PlumblineError, match="too large"):
        PerftCounter(None, 16).total(chess.Board("k7/8/8/8/8/8/8/7K w - - 0 1"), 32)


def kinds_of_move(board, depth):
    if depth == 0:
        before = board.copy()
        move, checkers = before.pop(), board.checkers()
        unmoved = [x for x in checkers if before.piece_at(x) == board.piece_at(x)]
        facts = [
            True,
            before.is_capture(move),
            before.is_en_passant(move),
            before.is_castling(move),
        ]
        facts += [move.promotion, checkers, len(checkers) == len(unmoved) == 1, len(checkers) > 1]
        return [int(bool(fact)) for fact in (*facts, board.is_checkmate())]
    totals = [0] * 9
    for move in list(board.legal_moves):
        board.push(move)
        totals = [x + y for x, y in zip(totals, kinds_of_move(board, depth - 1), strict=True)]
        board.pop()
    return totals


def breakdown(board, depth):
    parts = list(PerftCounter(threads=2).break_down(board, depth))
    return [sum(part[name] for part in parts) for name, _ in Breakdown._fields_]


def test_the_breakdown_matches_the_published_tables():
    assert breakdown(chess.Board(), 5) == [4865609, 82719, 258, 0, 0, 27351, 6, 0, 347]
    kiwipete = [4085603, 757163, 1929, 128013, 15172, 25523, 42, 6, 43]
    assert breakdown(chess.Board(KIWIPETE), 4) == kiwipete
    assert breakdown(chess.Board(PUBLISHED[2][0]), 5) == [
        674624,
        52051,
        1165,
        0,
        0,
        52950,
        1292,
        3,
        0,
    ]


def test_the_breakdown_agrees_with_python_chess():
    castling_checks = [parse_fen("5k2/8/8/8/8/8/8/4K2R w K"), parse_fen("3k4/8/8/8/8/8/8/1RK5 w B")]
    for board in [*castling_checks, *game_positions(8, every=5), *freakish_positions(60)]:
        assert breakdown(board, 1) == kinds_of_move(board.copy(stack=False), 1), board.fen()


def test_keys_and_draws_agree_with_python_chess(engine, probes):
    worker, identities, draws = engine._leader, set(), set()
    for seed in range(60):
        for board in random_game(seed, plies=400):
            before = board.copy(stack=1)
            move = before.pop()
            if board.ply() == 1:
                load_game(worker, before)
            advance_root(worker, encode(before, move))
            pos, fresh = worker.stack[0].pos, position_of(board)
            assert (pos.key, pos.pawn_key) == (fresh.key, fresh.pawn_key), board.fen()
            identities.add((pos.key, board.epd(shredder=True)))
            causes = (
                board.is_repetition(3),
                board.is_fifty_moves(),
                board.is_insufficient_material(),
            )
            if board.halfmove_clock <= 100 and not board.is_stalemate():
                assert bool(probes.is_drawn(worker)) == any(causes), board.fen()
                draws.add(causes)
    assert (
        len({key for key, _ in identities})
        == len({epd for _, epd in identities})
        == len(identities)
    )
    assert all(any(causes[kind] for causes in draws) for kind in range(3))


def test_an_en_passant_square_counts_only_if_the_capture_is_legal():
    def keys(placement):
        return {position_of(chess.Board(f"{placement} w - {x} 0 1")).key for x in ("-", "c6")}

    assert len(keys("8/8/8/KPp4r/8/8/8/4k3")) == 1
    assert len(keys("8/8/8/KPp5/8/8/8/4k3")) == 2


def test_exactly_the_legal_moves_pass_among_all_codes(probes):
    for board in game_positions(8):
        accepted = MoveList()
        probes.accepted_codes(position_of(board), accepted)
        wanted = sorted(encode(board, move) for move in board.legal_moves)
        assert accepted.moves[: accepted.count] == wanted, board.fen()


def recapture_gain(board, square, color):
    """Play the exchange out: each side recaptures with its cheapest piece, unless that loses."""
    attackers = board.attackers(color, square)
    if not attackers:
        return 0
    origin, after = min(attackers, key=board.piece_type_at), board.copy(stack=False)
    after.set_piece_at(square, after.remove_piece_at(origin))
    if board.piece_type_at(origin) == chess.KING and after.attackers(not color, square):
        return 0
    victim = TEXTBOOK_VALUES[board.piece_type_at(square) - 1]
    return max(0, victim - recapture_gain(after, square, not color))


def test_exchange_evaluation_agrees_with_playing_it_out(probes):
    def material(board, color):
        signed = [(x.piece_type, 1 if x.color == color else -1) for x in board.piece_map().values()]
        return sum(sign * TEXTBOOK_VALUES[kind - 1] for kind, sign in signed)

    for board in game_positions(10):
        pos = position_of(board)
        for move in (move for move in board.legal_moves if not board.is_castling(move)):
            after = board.copy(stack=False)
            after.push(move)
            value = material(after, board.turn) - material(board, board.turn)
            value -= recapture_gain(after, move.to_square, after.turn)
            reached = [probes.exchange_reaches(pos, encode(board, move), value + x) for x in (0, 1)]
            assert reached == [1, 0], (board.fen(), move)
