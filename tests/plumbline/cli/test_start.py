"""What keeps the start short. Its time is measured by benchmarks/speed.py."""

import subprocess
import sys

import chess

from engine.native.target import IS_X86_ELF
from tests.clients import PATIENCE, environment

TABLES = """
import chess
for kind in "DIAG", "FILE", "RANK":
    masks, tables = getattr(chess, f"BB_{kind}_MASKS"), getattr(chess, f"BB_{kind}_ATTACKS")
    for mask, table in zip(masks, tables):
        print(mask, [table[x] for x in chess.SquareSet(mask).carry_rippler()])
print(chess.BB_RAYS, sorted(vars(chess)))
"""
QUICKLY = "from plumbline.cli.quick_chess import import_chess_quickly\nimport_chess_quickly()\n"


def output_of(*arguments, given=""):
    command = [sys.executable, "-P", *arguments]
    done = subprocess.run(
        command, input=given, capture_output=True, text=True, env=environment(), timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_the_quick_import_leaves_python_chess_as_it_would_be_but_fills_its_tables_late():
    assert output_of("-c", QUICKLY + TABLES) == output_of("-c", TABLES)
    filled = output_of("-c", QUICKLY + "import chess; print(len(chess.BB_DIAG_ATTACKS[27]))")
    assert int(filled) == 1 < len(chess.BB_DIAG_ATTACKS[27])


def test_a_game_imports_nothing_that_it_does_not_need(engine):
    arguments = "-X", "importtime", "-m", "plumbline.cli.main"
    said = output_of(*arguments, given="uci\nisready\ngo wtime 200 btime 200\n")
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    unwanted = {"numba", "numpy", "typer", "rich", "logging", "tuning", "chess.syzygy", "chess.pgn"}
    unwanted |= {"plumbline.explain", "engine.features", "json", *["llvmlite"] * IS_X86_ELF}
    assert "bestmove" in said and "uci.loop" in imported and not imported & unwanted
