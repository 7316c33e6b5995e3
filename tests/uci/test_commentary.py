"""The option `Explain`, and `explain` at the prompt."""

import io
import queue
import threading

import chess
import pytest

from engine.driver.limits import Control
from engine.driver.report import Report, Variation
from engine.weights import load_weights
from plumbline.narrator import narrate
from tests.clients import PATIENCE, best, plumbline, remarks
from tests.positions import MATE_IN_ONE
from uci import commentary
from uci.channel import Channel

OUTPOST = "r2q1rk1/pp2bppp/3p4/3Np3/4P3/8/PPP2PPP/R2Q1RK1 w - - 0 14"
SCHOLAR = "startpos moves e2e4 e7e5 d1h5 b8c6 f1c4"


def test_analysis_gives_the_threat_after_the_first_info_line(client):
    lines = client.ask(f"position {SCHOLAR}\ngo infinite", "info string")
    assert lines[0].startswith("info depth 1 ") and "Qxf7#" in lines[-1]
    client.ask("stop", "bestmove")
    assert client.ask("isready", "readyok") == ["readyok"]


def test_analysis_that_ends_by_itself_is_still_explained(client):
    assert "mates in 1" in client.ask(f"position fen {MATE_IN_ONE}\ngo infinite", "info string")[-1]


@pytest.mark.parametrize(("explain", "analyse"), [("analysis", "false"), ("never", "true")])
def test_a_game_is_silent_and_so_is_never(client, explain, analyse):
    client.ask("explain\nisready", "readyok")  # The narrator is now quick enough to be heard.
    client.set("Explain", explain)
    client.set("UCI_AnalyseMode", analyse)
    assert remarks(client.go(SCHOLAR, "movetime 800")) == ""


def test_always_explains_the_move_that_is_played_however_short_the_search(client):
    client.set("Explain", "ALWAYS")
    lines = client.go("startpos moves e2e4 d7d6 a2a3 c8g4", "depth 2")
    assert best(lines) == "d1g4" and "Qxg4" in remarks(lines)


def test_a_recapture_out_of_check_is_told_once():
    board = chess.Board("3r2r1/2pk1p2/3bb2Q/8/8/P1BP4/1PP2PPP/R3R1K1 b")
    board.push_san("Rxg2+")
    line = Variation([board.parse_san("Kxg2")], 1500, 12)
    assert " ".join(narrate(load_weights(), board, line, True)).count("takes back") == 1


def test_a_move_that_is_not_the_best_does_not_colour_the_position():
    board = chess.Board("6k1/5ppp/8/8/8/8/r4PPP/1R4K1 w")
    blunder = Variation([chess.Move.from_uci("g1h1")], 0, 1)
    assert "White mates in 1" in " ".join(narrate(load_weights(), board, blunder, False))


def test_a_blunder_is_not_given_a_purpose():
    board = chess.Board("4k3/8/8/8/8/8/8/rR2K1N1 w")
    blunder = Variation([chess.Move.from_uci("g1f3")], 0, 1)
    assert not any(x.startswith("Nf3") for x in narrate(load_weights(), board, blunder, False))


def test_the_prompt_says_the_sentences_of_the_command():
    said = plumbline(typed=f"position fen {OUTPOST}\nexplain\nquit\n").stdout.splitlines()
    table = " ".join(plumbline("explain", OUTPOST).stdout.split())
    reasons = [line.removesuffix(").").rpartition(" (") for line in said if line.endswith(").")]
    assert any("outpost" in text for text, _, _ in reasons)
    assert all(f"{text} {number}" in table for text, _, number in reasons)


class Followed:
    """A commentary whose narrator names the move, and answers only when the test lets it."""

    def __init__(self):
        self.asked, self.may_answer, self.sink = queue.Queue(), threading.Semaphore(0), io.BytesIO()
        channel = Channel(io.BytesIO(), self.sink)
        self.commentary = commentary.Commentary(channel, Control(), self.narrate, 0.001)
        self.thread = threading.Thread(target=self.commentary.run, daemon=True)
        self.thread.start()

    def narrate(self, line):
        self.asked.put(line)
        self.may_answer.acquire()
        return [line.moves[0].uci()]

    def hear(self, move):
        self.commentary.hear(report := Report([Variation([chess.Move.from_uci(move)], 0)]))
        return report

    def end(self):
        self.commentary.close()
        self.may_answer.release()
        self.thread.join(PATIENCE)
        return self.sink.getvalue().decode().replace("info string", "").split()


def test_a_new_best_move_is_explained_and_an_outdated_or_late_answer_is_dropped(monkeypatch):
    monkeypatch.setattr(commentary, "_PAUSE_SECONDS", 0)
    search = Followed()
    search.hear("a2a3")
    search.asked.get(timeout=PATIENCE)
    for move in ("e2e4", "d2d4"):
        report = search.hear(move)
        search.may_answer.release(2 if move == "e2e4" else 1)
        search.commentary.finish(report, PATIENCE)
        search.asked.get(timeout=PATIENCE)
    search.hear("h2h4")
    search.asked.get(timeout=PATIENCE)
    assert search.end() == ["e2e4", "d2d4"]


@pytest.mark.parametrize("limits", ["movetime 0", "wtime 0 btime 0"])
def test_always_does_not_hold_back_a_move_that_has_no_time(client, limits):
    client.set("Explain", "always")
    assert remarks(client.go("startpos", limits)) == ""


def test_always_gives_the_verdict_of_the_search_that_chose_the_move(client):
    position = "fen 1k1r4/pp1b1R2/3q2pp/4p3/2B5/4Q3/PPP2B2/2K5 b - - 0 1"
    client.set("Explain", "always")
    in_game = remarks(client.go(position, "depth 24"))
    client.set("UCI_AnalyseMode", "true")
    assert "Black mates in 3" in in_game
    assert in_game == remarks(client.go(position, "depth 24"))


@pytest.mark.parametrize("limit", ["wtime", "movetime"])
def test_always_copes_with_the_largest_time(client, limit):
    client.set("Explain", "always")
    assert best(client.go(f"fen {MATE_IN_ONE}", f"{limit} {2**63 - 1} depth 3")) != "(none)"


def test_the_final_move_is_explained_without_waiting_for_the_poll(monkeypatch):
    monkeypatch.setattr(commentary, "_POLL_SECONDS", 10 * PATIENCE)
    search = Followed()
    search.may_answer.release()
    search.commentary.finish(Report([Variation([chess.Move.from_uci("e2e4")], 0)]), PATIENCE)
    assert search.end() == ["e2e4"]
