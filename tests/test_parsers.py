"""Whatever a parser is given, it returns something usable or refuses in one short sentence."""

import contextlib
import gzip
import random
import re
import subprocess
import sys

import chess
import pytest
from chess.polyglot import zobrist_hash
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import PlumblineError
from engine.evaluation.weight_layout import MAX_WEIGHT
from engine.files.skipped import Skipped
from engine.measuring.suite import read_problem
from engine.notation.epd import parse_line
from engine.player.book import Book
from engine.search.parameters import PARAMETERS
from engine.weights import load_weights, material_only
from tests.clients import FIXTURES, PATIENCE, environment
from tests.messy import SAVED_AS, TYPED_AS, damaged, mutated
from tests.positions import KIWIPETE, MATE_IN_ONE
from tuning.data import samples
from tuning.data.sources import Source
from tuning.fit.checkpoint import load_state
from tuning.games.parameter_file import read_parameters
from tuning.games.players import parse_player
from tuning.games.time_control import parse_time_control
from tuning.runs.journal import Journal
from tuning.runs.resuming import Start
from uci.options import find_option
from uci.parsing import PositionReader, parse_go, parse_setoption


@contextlib.contextmanager
def or_a_sentence():
    try:
        yield
    except PlumblineError as error:
        assert re.fullmatch(r".{10,600}", str(error))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(contents):
        path = tmp_path_factory.getbasetemp() / "données d'essai"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save


def fixture(name):
    return (FIXTURES / name).read_bytes()


def test_the_undamaged_inputs_below_are_accepted(saved):
    """Without this, a parser that refused everything would pass."""
    limits = parse_go("wtime 900 winc 20 movestogo 3 searchmoves e2e4 depth 4").limits(
        chess.Board()
    )
    assert (limits.clock, limits.increment, limits.moves_to_go, limits.depth) == (0.9, 0.02, 3, 4)
    board = PositionReader().read(f"fen {KIWIPETE} moves e1g1 h3g2", chess960=False)
    assert (board.king(chess.WHITE), board.piece_at(chess.G2).symbol()) == (chess.G1, "p")
    name, value = parse_setoption("name Move  Overhead value +10")
    assert (find_option(name).name, find_option(name).parse(value)) == ("Move Overhead", 10)
    pace = parse_time_control("40/2:30+1")
    assert (pace.moves, pace.base, pace.increment) == (40, 150, 1)
    problem = read_problem(parse_line(f"{MATE_IN_ONE} bm Ra8#; am Kf1;"))
    assert [x.uci() for x in (*problem.best, *problem.avoid)] == ["a1a8", "e1f1"]
    assert any(load_weights(saved(fixture("weights-1.json"))).column("material", "endgame"))
    assert Journal(saved(fixture("journal-1.jsonl"))).entries
    assert load_state(None, saved(fixture("fit-1.checkpoint")), "", Start.RESUME).best.any()


@given(mutated(["wtime 900 btime -5 winc 1.5 movestogo 3 searchmoves e2e4 depth 4"], "019-. ²ex"))
def test_go(text):
    limits = parse_go(text).limits(board := chess.Board())
    assert all(x is None or x > 0 for x in (limits.depth, limits.nodes, limits.moves_to_go))
    assert limits.increment >= 0 and all(map(board.is_legal, limits.root_moves))


@given(mutated(["startpos moves e2e4 e7e5 g1f3", f"fen {KIWIPETE} moves e1g1 h3g2"], "eg1248q0 /"))
def test_position_reads_the_same_whatever_came_before(text):
    reader = PositionReader()
    reader.read("startpos moves e2e4", chess960=False)
    with or_a_sentence():
        board = reader.read(text, chess960=False)
        replay = board.root()
        for move in text.partition("moves")[2].split():
            replay.push_uci(move)
        assert board.fen() == replay.fen() == PositionReader().read(text, False).fen()


@given(mutated(["name Hash value 64", "name Move  Overhead value +10"], "09-. \t²value"))
def test_setoption(text):
    with or_a_sentence():
        name, value = parse_setoption(text)
        option = find_option(name)
        assert option.low <= option.parse(value) <= option.high


@given(mutated(["8+0.08", "40/2:30+1"], "019/:+.- e"))
def test_time_controls(text):
    with or_a_sentence():
        pace = parse_time_control(text)
        assert pace.base > 0 <= pace.increment and pace.moves != 0


@given(mutated([f'{MATE_IN_ONE} bm Ra8# a1a7; am Kf1; dm 1; c0 "Ra8=10, Kf2=7";'], 'RKa1f8#=;," -'))
def test_suite_lines(text):
    with or_a_sentence():
        problem = read_problem(parse_line(text))
        assert all(map(problem.board.is_legal, [*problem.best, *problem.avoid, *problem.points]))


LABELLED = [f"{KIWIPETE} | -135 | 0.5", f'{KIWIPETE} c9 "1-0";', f"{MATE_IN_ONE} [1.0]"]


@given(text=mutated(LABELLED, '019|[]";,.-/ K'))
def test_tuning_text(saved, text):
    with or_a_sentence():
        records = list(Source(saved(text), skipped := Skipped()))
        assert len(records) == 1 or skipped.count and not records
        for board, score, result in map(samples.unpack, records):
            assert board.board_fen() in text and (score, result) != (samples.UNSCORED, 3)


@pytest.mark.parametrize("form", TYPED_AS)
def test_tuning_text_as_people_save_it(saved, form):
    text = "\n".join(LABELLED) + "\n"
    clean = list(Source(saved(text), Skipped()))
    assert len(clean) == 3 and list(Source(saved(TYPED_AS[form](text)), Skipped())) == clean


@given(contents=damaged(fixture("data-1.data")) | damaged(gzip.compress(fixture("data-1.data"))))
def test_training_data_never_yields_a_game_that_was_not_written(saved, contents):
    written = set(Source(FIXTURES / "data-1.data", Skipped()))
    with or_a_sentence():
        assert set(Source(saved(contents), Skipped())) <= written


@given(text=mutated([fixture("weights-1.json").decode()], '09-.e,[]{}":'))
def test_weights(saved, text):
    with or_a_sentence():
        weights = load_weights(saved(text))
        assert len(weights.buffer) == len(material_only().buffer)
        assert max(map(abs, weights.column("material", "endgame"))) <= 2 * MAX_WEIGHT


@given(text=mutated([fixture("parameters-1.json").decode()], '09-.e,[]{}":'))
def test_parameter_files(saved, text):
    with or_a_sentence():
        settings = [f"{name}={x}" for name, x in read_parameters(saved(text)).items()]
        for name, value in parse_player("self", settings).options.items():
            assert PARAMETERS[name].low <= int(value) <= PARAMETERS[name].high


@pytest.mark.parametrize("form", SAVED_AS)
def test_parameter_files_as_people_save_them(saved, form):
    path = saved(SAVED_AS[form](fixture("parameters-1.json").decode()))
    assert read_parameters(path) == {"futility_margin": 120}


@pytest.mark.parametrize("as_setting", [False, True])
def test_a_slip_in_an_edited_parameter_file_is_named_by_its_line(tmp_path, as_setting):
    path = tmp_path / "edited.json"
    path.write_text('{"format": "plumbline-parameters",\n"version": 1\n"values": {}}')
    player, settings = ("self", [str(path)]) if as_setting else (str(path), [])
    with pytest.raises(PlumblineError, match=r"edited\.json:3: not valid JSON"):
        parse_player(player, settings)


@given(contents=damaged(fixture("journal-1.jsonl")))
def test_a_journal_loses_at_most_its_half_written_line(saved, contents):
    path = saved(contents)
    with or_a_sentence():
        Journal(path)
    assert path.read_bytes().startswith(contents[: contents.rfind(b"\n") + 1])


@given(contents=damaged(fixture("fit-1.checkpoint")))
def test_fit_checkpoints(saved, contents):
    with or_a_sentence():
        assert load_state(None, saved(contents), "", Start.RESUME).best.tolist() == [[1, 2], [3, 4]]


@given(moves=st.lists(st.binary(min_size=8, max_size=8), max_size=3), cut=st.sampled_from([0, 3]))
def test_books(tmp_path_factory, moves, cut):
    key = zobrist_hash(board := chess.Board(KIWIPETE)).to_bytes(8)
    # A new file each time: Windows will not overwrite one that is still mapped.
    path = tmp_path_factory.mktemp("book") / "book.bin"
    path.write_bytes(b"".join(key + move for move in moves)[cut:])
    with or_a_sentence():
        move = Book(path).choose(board, (), random.Random(1))
        assert move is None or board.is_legal(move)


CAPPED_RUN = """
import resource, sys
from pathlib import Path
from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.notation.epd import perft_counts, read_records
from engine.notation.pgn import read_games
from engine.weights import load_weights
from tuning.data.sources import Source
from tuning.games.parameter_file import read_parameters

resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
path = Path(sys.argv[2])
try:
    eval(sys.argv[1])
except PlumblineError as error:
    print(error)
"""
ENDLESS_LINE, ENDLESS_LINES = b"8" * 1000, b"Nf3 Nf6 Ng1 Ng8 " * 60 + b"\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize(
    ("reading", "filling", "limit"),
    [
        ("list(read_records(path, perft_counts, Skipped()))", ENDLESS_LINE, "1048576"),
        ("list(Source(path, Skipped()))", ENDLESS_LINE, "1048576"),
        ("list(read_games(path, Skipped()))", ENDLESS_LINES, "4194304"),
        ("load_weights(path)", ENDLESS_LINES, "67108864"),
        ("read_parameters(path)", ENDLESS_LINES, "16777216"),
    ],
    ids=["epd", "tuning", "pgn", "weights", "parameters"],
)
def test_four_gigabytes_are_refused_under_a_cap_on_memory_and_time(saved, reading, filling, limit):
    path = saved(gzip.compress(b"1. e4 e5 ") + gzip.compress(filling * 4300) * 1000)
    done = subprocess.run(
        [sys.executable, "-P", "-c", CAPPED_RUN, reading, path],
        env=environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.stderr == "" and f"{limit} characters" in done.stdout
