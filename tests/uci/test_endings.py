import random

import pytest

from tests.clients import best, field, remarks
from tests.tablebases import write_constant_table


def test_the_syzygy_options_reach_the_search(client, tmp_path):
    def outcome():
        lines = client.go("fen 8/8/8/4k3/8/8/1n6/KR6 w", "depth 6")
        return field(lines, "score", 2) == "cp 19999", field(lines, "tbhits") != "0"

    write_constant_table(tmp_path, "KRvK", 1, random.Random(1))
    assert client.set("SyzygyPath", tmp_path) == [] and outcome() == (False, True)
    client.set("Syzygy50MoveRule", "false")
    assert outcome() == (True, True)
    for name, value, usual in (
        ("SyzygyProbeDepth", 99, 1),
        ("SyzygyProbeLimit", 2, 7),
        ("SyzygyPath", "<empty>", tmp_path),
    ):
        client.set(name, value)
        assert outcome() == (False, False)
        client.set(name, usual)
        assert outcome() == (True, True)


@pytest.mark.parametrize("limit", ["depth 8", "mate 2"])
def test_a_lost_side_takes_the_queen_instead_of_being_mated(client, public_data, limit):
    client.set("SyzygyPath", public_data / "syzygy")
    lines = client.go("fen 6k1/7Q/5K2/8/8/8/P7/8 b", limit)
    assert best(lines) == "g8h7" and field(lines, "score", 2) == "cp -20000"


def test_go_mate_says_when_there_is_none(client):
    lines = client.go("startpos", "mate 2")
    assert "no mate in 2" in remarks(lines) and best(lines) != "(none)"


def test_setting_the_same_folder_again_finds_added_tables_and_otherwise_keeps_the_hash(
    client, tmp_path
):
    def search():
        assert client.set("SyzygyPath", tmp_path) == []
        lines = client.go("fen 8/8/8/4k3/8/8/1n6/KR6 w", "depth 6")
        return field(lines, "tbhits") != "0", field(lines, "nodes")

    write_constant_table(tmp_path, "KQvK", 1, random.Random(1))
    (had_hits, first_nodes), (_, second_nodes) = search(), search()
    assert not had_hits and first_nodes != second_nodes
    write_constant_table(tmp_path, "KRvK", 1, random.Random(1))
    assert search()[0]
