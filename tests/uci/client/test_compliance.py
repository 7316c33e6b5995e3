import chess
import pytest

from uci.client.compliance import ILLEGAL_PV, MALFORMED_INFO, info_faults

LINES = {
    "info depth 3 seldepth 5 multipv 1 score cp -7 wdl 1 998 1 nodes 9 pv e2e4 e7e5 g1f3": None,
    "info depth 3 score mate -2 upperbound movesleft 40 pv e2e4 c7c5 time 4": None,
    "info depth 3 pv e2e4 e7e5 ebf 1.5": None,
    "info depth 1 currmove e2e4 currmovenumber 1": None,
    "info string depth x pv a1a1": None,
    "info depth 0 score cp 0 pv": None,
    "information that is no info line": None,
    "info depth 2 pv e2e4 e7e5 e4e5": ILLEGAL_PV,
    "info depth 2 pv e2e4 e2e4": ILLEGAL_PV,
    "info depth 2 pv e2e4 0000": ILLEGAL_PV,
    "info depth 2 pv Nf3": ILLEGAL_PV,
    "info depth 2 score 17": MALFORMED_INFO,
    "info depth 2 score cp 0.17": MALFORMED_INFO,
    "info depth 2 nps inf": MALFORMED_INFO,
    "info depth nodes 5": MALFORMED_INFO,
    "info time -3": MALFORMED_INFO,
    "info thinking hard": MALFORMED_INFO,
}


@pytest.mark.parametrize("order", [1, -1])
def test_each_line_is_judged_by_itself(order):
    lines = list(LINES)[::order]
    assert list(info_faults(chess.Board(), lines)) == [(LINES[x], x) for x in lines if LINES[x]]
