"""`plumbline perft`, and its search for the fault in another move generator."""

import contextlib
import re
import sys

import chess
import pytest

from engine.errors import PlumblineError
from engine.measuring.perft_positions import perft_positions
from plumbline.cli.perft import perft
from tests import faulty_generator
from tests.clients import faulty_engine, plumbline
from tests.positions import KIWIPETE
from uci.client.divide import move_counts
from uci.client.perft import Counts, fen_of, open_generator
from uci.client.process import split_command

EN_PASSANT = "4k3/8/8/8/3p4/8/4P3/4K3 w - -"
RULE_OF_FAULT = {
    "no-kingside": "kingside castling",
    "no-queenside": "queenside castling",
    "no-black-queenside": "queenside castling",
    "fears-b1": "queenside castling",
    "castles-out": "castling out of check",
    "castles-through": "castling through check",
    "castles-into": "castling into check",
    "castles-past-b1": "castling past a piece",
    "king-takes-rook": "castling notation",
    "no-en-passant": "en passant",
    "no-en-passant-in-check": "en passant out of check",
    "no-pinned-en-passant": "en passant by a pinned pawn",
    "en-passant-on-rank": "en passant that exposes the king",
    "en-passant-wraps": "en passant",
    "no-bishop-promotion": "underpromotion",
    "no-capturing-promotion": "promotion",
    "ignores-pins": "pin",
    "freezes-pins": "pin",
    "retreats-along-check": "king into check",
    "pawns-jump": "double pawn push",
    "short-list": "long move lists",
    "twice": "duplicate moves",
    "960-king-must-move": "kingside castling in Chess960",
    "captured-rook-keeps-right": "castling rights",
    "king-keeps-rights": "castling rights",
    "en-passant-leaves-pawn": "making en passant",
    "always-queens": "making a promotion",
}


def generator(fault, protocol="uci"):
    return f'"{sys.executable}" -P "{faulty_generator.__file__}" {fault} {protocol}'


class InProcess:
    """The faulty generator, without the cost of starting it."""

    reads_moves = True

    def __init__(self, fault, lists_moves):
        self.name, self.lists_moves, self.plays_chess960 = fault, lists_moves, "960" in fault

    def count(self, board, depth):
        moves, fen = " ".join(map(str, board.move_stack)), fen_of(board.root())
        counts = faulty_generator.divide(self.name, fen, moves, depth, board.chess960)
        return Counts(counts, sum(count for _, count in counts))

    def close(self):
        pass


@pytest.fixture
def findings(monkeypatch, capsys):
    """What `perft --against` prints of a fault, as each line's first value by its heading."""

    def run(fault, lists_moves=True):
        monkeypatch.setattr(
            "plumbline.cli.perft.open_generator", lambda *_: InProcess(fault, lists_moves)
        )
        with pytest.raises(PlumblineError, match="moves differ"):
            perft(against=fault)
        return dict(reversed(re.findall("(?m)^([^:\n]+): (.*)", capsys.readouterr().out)))

    return run


def test_the_built_in_positions_are_legal_and_come_in_both_colours():
    boards = perft_positions(chess960=True)
    for board, mirrored in zip(boards[::2], boards[1::2], strict=True):
        replay = board.root()
        assert replay.is_valid() and mirrored.epd() == board.mirror().epd()
        for move in board.move_stack:
            replay.push_uci(move.uci())
    assert not any(board.chess960 for board in perft_positions(chess960=False))


@pytest.mark.parametrize("fault", RULE_OF_FAULT)
def test_each_planted_fault_is_found_and_its_rule_named(findings, fault):
    said = findings(fault)
    assert said["Rule"].partition(":")[0] == RULE_OF_FAULT[fault]
    is_in_making = fault not in faulty_generator.GENERATING
    assert ("Made wrongly" in said) == is_in_making
    if not is_in_making:
        fen = said.get("With fewer pieces", said["FEN"])
        board = chess.Board(fen, chess960="960" in fault)
        listed = [move for move, _ in faulty_generator.divide(fault, fen, "", 1, board.chess960)]
        assert sorted(listed) != sorted(map(str, board.legal_moves))


@pytest.mark.parametrize("fault", ["no-queenside", "castles-through", "en-passant-on-rank"])
def test_totals_alone_lead_to_the_rule(findings, fault):
    assert findings(fault, lists_moves=False)["Possible rule"].startswith(RULE_OF_FAULT[fault])


@pytest.mark.parametrize(
    ("fault", "protocol", "position", "line"),
    [
        ("no-queenside", "uci", [], "Rule: queenside castling"),
        ("ignores-double-check", "uci", [3, "4r2k/8/8/8/8/3n4/8/3QK3 w"], "Rule: double check"),
        ("no-en-passant", "total", [2, EN_PASSANT], "It counts 6 moves, not these 7"),
        ("no-en-passant", "script", [2, EN_PASSANT], "Missing: d4e3"),
    ],
)
def test_a_fault_is_found_over_each_protocol_even_past_a_crash(fault, protocol, position, line):
    done = plumbline("perft", *position, "--against", generator(fault, protocol), succeeds=False)
    assert f"\n{line}" in done.stdout


@pytest.mark.parametrize("fault", ["unmake-loses-rights", "unmake-spoils-the-root"])
def test_a_fault_in_unmaking_is_told_from_one_in_generating(fault):
    with pytest.raises(PlumblineError, match="suspect unmaking"):
        perft(3, "r3k2r/8/8/8/8/8/8/R3K2R w KQkq", against=generator(fault))


def test_a_sound_engine_passes_with_chess960_if_it_offers_that(monkeypatch, capsys):
    monkeypatch.setattr("uci.client.perft_check._SLOW_ROUND_SECONDS", 0)
    perft(against=generator("sound-960"))
    assert re.match(r"The counts agree in \d+ .*\nChess960 was tested", capsys.readouterr().out)


def test_a_program_that_is_neither_engine_nor_script_is_reported():
    with pytest.raises(PlumblineError, match=r"As an engine, .* the script gave no total"):
        open_generator([sys.executable, "-Sc", "pass"], 60)


def test_perft_speaks_perftree():
    lines = plumbline(
        "perft", 2, "4k3/P7/8/8/8/8/8/4K3 w - - 0 1", "a7a8N e8e7"
    ).stdout.splitlines()
    board, wanted = chess.Board("N7/4k3/8/8/8/8/8/4K3 w - - 0 1"), {}
    for move in list(board.legal_moves):
        board.push(move)
        wanted[move.uci()] = board.legal_moves.count()
        board.pop()
    assert sorted(lines[:-2]) == sorted(f"{move} {count}" for move, count in wanted.items())
    assert lines[-2:] == ["", str(sum(wanted.values()))]


def test_a_perft_suite_fails_on_a_wrong_count(tmp_path):
    (suite := tmp_path / "suite.epd").write_text(f"{KIWIPETE} ;D1 48 ;D2 2040\n")
    assert "1 of 1" in plumbline("perft", 1, "--suite", suite).stdout
    assert "2039, not 2040" in plumbline("perft", "--suite", suite, succeeds=False).stdout


def test_a_script_that_is_right_agrees(capsys):
    perft(2, KIWIPETE, ["e1g1"], against=generator("none", "script"))
    assert capsys.readouterr().out == "The counts agree at depth 2.\n"


@pytest.mark.parametrize(
    ("fault", "timeout", "word"), [("hang", 0.5, "hung"), ("crash", 60, "crashed (3)")]
)
def test_against_reports_a_hang_or_a_crash(fault, timeout, word):
    done = plumbline(
        "perft", 2, "--against", faulty_engine(fault), "--timeout", timeout, succeeds=False
    )
    assert word in done.stderr


def test_a_suite_is_run_on_their_engine_down_to_the_first_fault(tmp_path):
    (suite := tmp_path / "suite.epd").write_text(f"{KIWIPETE} ;D1 49\n{EN_PASSANT} ;D1 6 ;D2 38\n")
    against = ["--suite", suite, "--against", generator("no-en-passant")]
    said = plumbline("perft", *against, succeeds=False).stdout.splitlines()
    assert "suspect the file" in said[1] and said[2].startswith("line 2: depth 2 gives 37")
    assert said[-1] == "Missing: d4e3"


def test_a_crash_in_a_suite_is_traced_to_its_rule(tmp_path):
    (suite := tmp_path / "suite.epd").write_text("4r2k/8/8/8/8/3n4/8/3QK3 w - - ;D3 1\n")
    against = ["--suite", suite, "--against", generator("ignores-double-check")]
    assert "Rule: double check" in plumbline("perft", *against, succeeds=False).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"depth": 2, "against": ""}, "command is empty"),
        ({"depth": 0, "against": "engine"}, "depth must be"),
        ({"depth": 40, "against": "engine"}, "depth must be"),
        ({"fen": KIWIPETE, "suite": "suite.epd"}, "takes no FEN"),
    ],
)
def test_a_request_that_would_test_something_else_is_refused(arguments, cause):
    with pytest.raises(PlumblineError, match=cause):
        perft(**arguments)


def test_stats_has_a_row_for_each_depth():
    rows = [x.split() for x in plumbline("perft", 2, KIWIPETE, "--stats").stdout.splitlines()]
    assert rows[1:] == ["1 48 8 0 2 0 0 0 0 0".split(), "2 2039 351 1 91 0 3 0 0 0".split()]


# It knows one perft command, and prints what its two arguments make of each move and the total.
DIALECT = """
import sys
command, each, end, greets = sys.argv[1:]
for line in sys.stdin:
    if line.startswith(command):
        depth = int(line.split()[-1])
        for move in [f"{file}2{file}{rank}" for file in "abcdefgh" for rank in "34"] + "b1a3 b1c3 g1f3 g1h3".split():
            print(each.format(move=move, count=20 ** (depth - 1)))
        print(end.format(total=20**depth, depth=depth, less=depth - 1, part=20 ** (depth - 1)))
    elif greets and line.strip() in ("uci", "isready"):
        print("id name Mock 400\\nuciok" if line.strip() == "uci" else "readyok")
    sys.stdout.flush()
"""


@pytest.mark.parametrize(
    ("command", "each", "end", "greets"),
    [
        ("go perft", "{move}: {count}", "\nNodes searched: {total}\n", ""),
        ("go perft", "info string {move} {count}", "info depth {depth} nodes {total} time 3", "y"),
        ("perft", "", "{total}", "y"),
        ("perft", "", "perft({depth}) = {total:>9,} in 0.{depth} s\n12345", "y"),
        ("perft", "", "depth {less} nodes {part}\ndepth {depth} nodes {total}", "y"),
        ("divide", "1. {move} - {count}", "", "y"),
        (
            "go perft",
            "   move: {move}   nodes: {count}",
            "Depth: {depth}\nNodes: {total}\nTime: 0",
            "y",
        ),
        ("perft", "move 20 : {move} : {count}", "Test Complete : {total} nodes visited", "y"),
        ("perft", "{move} (Nf3) depth 1 nodes {count} in 0.20 s", "nodes {total}", "y"),
    ],
)
def test_a_perft_dialect_is_learnt_from_one_answer(monkeypatch, command, each, end, greets):
    monkeypatch.setattr("uci.client.perft._TRIAL_SECONDS", 0.05)
    monkeypatch.setattr("uci.client.perft._BRIEF_SECONDS", 0.05)
    program = [sys.executable, "-Sc", DIALECT, command, each, end, greets]
    with contextlib.closing(open_generator(program, 60)) as other:
        counts = [other.count(chess.Board(), depth) for depth in (4, 1, 3)]
    assert [x.total for x in counts] == [160_000, 20, 8000]
    assert len(counts[0].moves) == (20 if each else 0)


def test_moves_are_read_in_any_coordinate_notation_but_not_from_a_fen():
    lines = ["E2-E4 = 1,200, Ng1xf3: 7", "a7a8=Q -> 3", "8/b2b4/8/8/8/8/8/k1K5 w - - 0 1", "e2e4"]
    assert move_counts(lines) == [("e2e4", 1200), ("g1f3", 7), ("a7a8q", 3)]


@pytest.mark.parametrize("protocol", ["uci", "total", "script"])
def test_a_program_that_ignores_the_position_is_not_blamed_for_a_rule(capsys, protocol):
    with pytest.raises(PlumblineError, match="ignores the position"):
        perft(against=generator("ignores-position", protocol))
    assert not capsys.readouterr().out


def test_a_program_that_ignores_moves_is_sent_fens(capsys):
    perft(2, KIWIPETE, ["e1g1"], against=generator("ignores-moves"))
    said = capsys.readouterr()
    assert "agree" in said.out and "ignores the moves" in said.err


def test_an_engine_with_no_perft_is_not_called_hung(monkeypatch):
    monkeypatch.setattr("uci.client.perft._TRIAL_SECONDS", 0.05)
    with pytest.raises(PlumblineError, match="has no perft"):
        open_generator(split_command(faulty_engine("no-perft")), 60)
