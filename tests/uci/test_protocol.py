import os
import random
import subprocess

import chess
import chess.engine
import pytest

from engine.files import MAX_LINE_LENGTH
from engine.player.outcome import ending_of
from engine.search.parameters import PARAMETERS
from tests.clients import (
    COMMAND,
    FIXTURES,
    PATIENCE,
    Client,
    best,
    environment,
    field,
    plumbline,
    remarks,
)
from tests.positions import KIWIPETE, MATE_IN_ONE
from uci.parsing import MAX_GAME_PLIES

FIRST_MOVES = {move.uci() for move in chess.Board().legal_moves}


@pytest.mark.parametrize("chess960", [False, True])
def test_a_whole_game_with_pondering_through_python_chess(chess960):
    board = chess.Board.from_chess960_pos(77) if chess960 else chess.Board()
    with chess.engine.SimpleEngine.popen_uci(COMMAND, env=environment(), timeout=60) as engine:
        engine.configure({"Threads": 2, "UCI_ShowWDL": True, "Move Overhead": 0})
        limit = chess.engine.Limit(white_clock=0.1, black_clock=0.1)
        while not ending_of(board):
            played = engine.play(board, limit, ponder=board.ply() < 20, info=chess.engine.INFO_ALL)
            assert (
                played.info["pv"][0] == played.move and played.info["wdl"].relative.total() == 1000
            )
            board.push(played.move)


def test_loose_spelling_is_understood(client):
    client.send(
        "xboard\n\nregister later\nstop\nponderhit\nsetoption name UCI_Opponent value Zoë".encode(
            "latin-1"
        )
    )
    client.ask("hello isready", "readyok")
    assert client.set("move   OVERHEAD", 20) == client.set("WeightsFile", "<empty>") == []
    lines = client.ask("\ufeff position\tstartpos  moves E2E4\r\ngo\tdepth 3\r", "bestmove")
    assert best(lines)[1] in "78" and field(lines, "depth") == "3"


@pytest.mark.parametrize(
    "limits",
    [
        "wtime -40 btime 9000",
        "wtime 0 btime 0",
        "movetime 0",
        "btime 5",
        "nodes 0",
        "depth",
        "depth x",
    ],
)
def test_any_limits_get_a_scored_legal_move(client, limits):
    lines = client.go("startpos", limits)
    assert best(lines) in FIRST_MOVES and field(lines, "score")


def test_each_go_gets_one_answer_in_order_however_fast_they_come(client):
    client.send(
        "position startpos\ngo infinite\nstop\nposition startpos moves e2e4\ngo ponder\nstop\n" * 40
    )
    assert [best(client.until("bestmove")) in FIRST_MOVES for _ in range(80)] == [True, False] * 40
    assert client.ask("isready", "readyok") == ["readyok"]


@pytest.mark.parametrize(
    ("go", "end"), [("infinite", "stop"), ("ponder wtime 900 btime 900", "ponderhit")]
)
def test_endless_searches_wait_even_after_a_mate_and_answer_isready(client, go, end):
    lines = client.ask(f"position fen {MATE_IN_ONE}\ngo {go}", "info depth 120")
    lines += client.ask("isready", "readyok")
    assert not any(line.startswith("bestmove") for line in lines)
    assert best(client.ask(end, "bestmove")) == "a1a8"


def test_options_sent_during_a_search_apply_after_it(client):
    client.ask("go infinite", "info depth 2")
    lines = client.ask("setoption name MultiPV value 3\nstop", "bestmove")
    assert field(lines, "multipv") == "1"
    lines = client.go("startpos", "depth 5")
    assert [field([line], "multipv") for line in lines[-4:-1]] == ["1", "2", "3"]


def test_a_long_search_reports_its_current_move(client):
    client.send(f"position fen {KIWIPETE}\ngo infinite")
    while " currmove " not in (line := client.until("info")[-1]):
        pass
    assert chess.Move.from_uci(field([line], "currmove")) in chess.Board(KIWIPETE).legal_moves


def test_searchmoves_mate_and_finished_games(client):
    assert best(client.go("startpos", "searchmoves a2a3 e2e5 h2h4 depth 4")) in ("a2a3", "h2h4")
    assert best(client.go("startpos", "depth 2 searchmoves 0000")) in FIRST_MOVES
    assert field(client.go("fen kbK5/pp6/1P6/8/8/8/8/R7 w", "mate 2"), "score", 2) == "mate 2"
    for fen, score in (("R5k1/5ppp/8/8/8/8/8/4K3 b", "mate 0"), ("7k/5Q2/6K1/8/8/8/8/8 b", "cp 0")):
        lines = client.go(f"fen {fen}", "depth 5")
        assert (best(lines), field(lines, "score", 2)) == ("(none)", score)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("fen rubbish", "bad FEN"),
        ("startpos moves e2e4 e2e4", "illegal move 'e2e4'"),
        ("startpos moves e2e4 f7f5 d1h5 0000", "in check"),
        ("", "needs the form"),
        ("startpos moves " + "g1f3 g8f6 f3g1 f6g8 " * (MAX_GAME_PLIES // 4 + 1), "limit"),
        ("startpos " + " " * MAX_LINE_LENGTH + "x", "limit"),
    ],
    ids=range(6),
)
def test_a_refused_position_is_never_searched(client, position, cause):
    client.go("startpos moves e2e4", "depth 1")
    lines = client.go(position, "depth 3")
    assert cause in remarks(lines) and best(lines) == "(none)"
    assert "Fen: rnbqkbnr/pppppppp/8/8/4P3" in "".join(
        client.ask("position startpos moves e2e4\nd", "Checkers")
    )


def test_an_endless_search_of_a_refused_position_waits_to_be_stopped(client):
    for go, end in (("infinite", "stop"), ("ponder wtime 900", "ponderhit")):
        lines = client.ask(f"position fen rubbish\ngo {go}", "info string there is no position")
        lines += client.ask("isready", "readyok")
        assert not any(line.startswith("bestmove") for line in lines)
        assert best(client.ask(end, "bestmove")) == "(none)"


def test_a_pass_in_the_move_list_shows_the_threat(client):
    lines = client.go("startpos moves e2e4 e7e5 f1c4 0000 d1h5 0000", "depth 4")
    assert (best(lines), field(lines, "score", 2), remarks(lines)) == ("h5f7", "mate 1", "")


def test_searchmoves_says_what_it_cannot_use(client):
    for moves in ("e2e5 0000", ""):
        assert "no legal move" in remarks(client.go("startpos", f"depth 2 searchmoves {moves}"))
    assert "ignores 'e2e5'" in remarks(client.go("startpos", "depth 2 searchmoves a2a3 e2e5"))
    assert not remarks(client.go("startpos", "depth 2 searchmoves a2a3"))


@pytest.mark.parametrize(("go", "ends_input"), [("depth 99", 1), ("perft 12", 1), ("depth 99", 0)])
def test_the_engine_ends_when_its_client_has_gone(go, ends_input):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(COMMAND, env=environment(), bufsize=0, **pipes) as engine:
        try:
            engine.stdin.write(f"isready\ngo {go}\n".encode())
            engine.stdout.readline()
            engine.stdout.close()
            if ends_input:
                engine.stdin.close()
            assert engine.wait(PATIENCE) == 0
        finally:
            engine.kill()


def test_castling_is_written_as_the_option_says(client):
    def castles():
        lines = client.ask("position fen 4k3/8/8/8/8/8/8/4K2R w K\ngo perft 1", "Nodes searched")
        return {"e1g1: 1", "e1h1: 1"} & set(lines)

    assert castles() == {"e1g1: 1"}
    client.set("UCI_Chess960", "true")
    assert castles() == {"e1h1: 1"}


def test_new_game_and_clear_hash_make_a_search_repeatable(client):
    def nodes(preparation):
        client.send(preparation)
        return field(client.go(f"fen {KIWIPETE}", "depth 9"), "nodes")

    first = nodes("")
    assert nodes("setoption name Hash value 16") != first
    assert nodes("ucinewgame") == nodes("setoption name Clear Hash") == first


def test_refused_options_keep_their_old_values(client, tmp_path):
    before = client.ask("eval\nisready", "readyok")
    assert "Hash stays 16" in remarks(client.set("Hash", 1 << 20))
    assert "from 1 to" in remarks(client.set("Hash", "lots"))
    assert "no option" in remarks(client.set("Nonesuch", 1))
    for name in ("WeightsFile", "BookFile", "SyzygyPath", "Debug Log File"):
        assert "no such" in remarks(client.set(name, tmp_path / "no such" / "file"))
    assert client.ask("eval\nisready", "readyok") == before
    assert best(client.go("startpos", "depth 3")) in FIRST_MOVES


def test_weights_and_parameters_are_set_at_run_time(client):
    client.set("WeightsFile", FIXTURES / "weights-1.json")
    closing = client.ask("eval\nisready", "readyok")[-3:-1]
    assert closing == ["Final evaluation +0.12 (white side)", ""]
    client.set("quiescence", "false")
    assert best(client.go("fen 4k3/8/4p3/3p4/8/8/8/3QK3 w", "depth 1")) == "d1d5"
    with Client("--dev") as developer:
        extra = set(developer.ask("uci", "uciok")) - set(client.ask("uci", "uciok"))
    assert {line.split()[2] for line in extra if line.startswith("option")} == set(PARAMETERS)
    assert {f"info string {name}: {x.meaning}" for name, x in PARAMETERS.items()} <= extra


def test_help_names_the_other_commands(client):
    said = "\n".join(client.ask("help\nisready", "readyok"))
    assert all(x in said for x in ("go movetime", "plumbline play", "plumbline --help"))
    assert plumbline("help", "perft").stdout.startswith("Usage: plumbline perft")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_person_at_a_terminal_is_greeted_and_a_pipe_is_not():
    keyboard, terminal = os.openpty()
    with open(keyboard, "r+b", buffering=0) as screen, open(terminal, "r+b", buffering=0) as tty:
        screen.write(b"quit\n")
        subprocess.run(COMMAND, stdin=tty, stdout=tty, env=environment(), timeout=PATIENCE)
        _, *greeting = (screen.readline() for _ in range(3))  # The first is the echo.
    assert b"waiting" in greeting[0] and b"plumbline play" in greeting[1]
    assert plumbline(typed="quit\n").stdout == ""


def test_the_log_has_both_directions_and_debug_explains_the_time(client, tmp_path):
    client.set("Debug Log File", tmp_path / "my log.txt")
    client.send("debug on")
    assert "hard" in remarks(lines := client.go("startpos", "wtime 100"))
    client.ask("isready", "readyok")
    assert {">> go wtime 100", f"<< {lines[-1]}"} <= set(
        (tmp_path / "my log.txt").read_text().splitlines()
    )


def test_the_end_of_input_finishes_perft_and_ends_analysis(client):
    client.process.stdin.write(b"go perft 4\ngo infinite")
    client.process.stdin.close()
    assert client.until("Nodes searched")[-1] == "Nodes searched: 197281"
    assert best(client.until("bestmove")) in FIRST_MOVES and client.process.wait() == 0


def test_the_end_of_input_ends_a_ponder_search_that_has_no_limit(client):
    client.process.stdin.write(b"go ponder\nponderhit\n")
    client.process.stdin.close()
    assert best(client.until("bestmove")) in FIRST_MOVES and client.process.wait() == 0


def test_perft_can_be_stopped(client):
    assert "stopped" in client.ask("go perft 12\nstop", "info string")[-1]


WORDS = [
    *"position startpos fen moves go setoption name value ucinewgame d eval debug ponderhit".split(),
    *"wtime btime winc movestogo movetime depth nodes mate searchmoves ponder infinite".split(),
    *"MultiPV Contempt UCI_Chess960 Swindle UCI_LimitStrength UCI_Opponent BookFile SyzygyPath".split(),
    *"e2e4 e7e5 e1g1 a7a8q 0000 w b KQkq - e3 0 1 -1 3 true 1e9 ² \0 \ud800".split(),
    *("9" * 5000, KIWIPETE, MATE_IN_ONE.split()[0], "position fen", "setoption name", "go depth"),
]


def test_no_line_upsets_the_engine(client):
    rng = random.Random(1)
    for _ in range(1500):
        line = " ".join(rng.choices(WORDS, k=rng.randint(1, 7)))
        client.send(line.encode(errors="surrogatepass") + b"\nstop\ngo nodes 200\nstop")
        lines = client.ask("isready", "readyok")
        assert lines[-2].startswith("bestmove") and "Error" not in remarks(lines), line
    assert best(client.go("startpos", "depth 2")) in FIRST_MOVES


def test_quit_waits_for_perft_but_stops_a_search():
    said = plumbline(typed="go infinite\ngo perft 7\nquit\n").stdout
    assert "bestmove" in said and "Nodes searched: 3195901860" in said


def test_a_node_limit_is_used_up_by_any_number_of_threads(client):
    client.set("Threads", 8)
    assert field(client.go("startpos", "nodes 40003"), "nodes") == "40003"
