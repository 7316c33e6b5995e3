"""Count which way the engine's branches go in play, and save that as the compiler's profile.

    python benchmarks/branches.py

Run it after changing the search or the evaluation. It takes about a minute.
"""

import ctypes
import json

from llvmlite import ir

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.files import replace_file
from engine.measuring.bench import POSITIONS
from engine.native import loader
from engine.native.backend.branches import branches_of
from engine.native.backend.linking import build_object
from engine.native.backend.unsigned import I64
from engine.native.build import build_of
from engine.native.program import SOURCE_ROOT
from engine.native.target import Target
from engine.notation.fen import parse_fen
from engine.program import PROGRAM
from engine.weights import load_weights

NODES, PLIES = 40_000, 6
# A branch's two shares add up to about this. Any way that was ever taken has at least 1.
WHOLE = 1000


class BranchCounter:
    """Adds code that counts both ways of each branch. It must outlive that code."""

    def __init__(self) -> None:
        self.counts: dict[str, list[ctypes.Array[ctypes.c_int64]]] = {}

    def __call__(self, symbol: str, function: ir.Function) -> None:
        builder, self.counts[symbol] = ir.IRBuilder(), []
        for branch in branches_of(function):
            self.counts[symbol].append(ways := (ctypes.c_int64 * 2)())
            first = ctypes.addressof(ways)
            builder.position_before(branch)
            address = builder.select(branch.operands[0], I64(first), I64(first + 8))
            count = builder.inttoptr(address, I64.as_pointer())
            builder.store(builder.add(builder.load(count), I64(1)), count)

    def as_json(self) -> str:
        """A line for each kernel that met a branch."""
        lines = [
            f'"{symbol}": {json.dumps([shares_of(*ways) for ways in branches])}'
            for symbol, branches in sorted(self.counts.items())
            if any(map(any, branches))
        ]
        return "{\n" + ",\n".join(lines).replace(", ", ",") + "\n}\n"


def shares_of(*counts: int) -> list[int]:
    return [-(-WHOLE * count // max(sum(counts), 1)) for count in counts]


def play() -> None:
    engine = EngineCore(load_weights())
    for fen in POSITIONS:
        board = parse_fen(fen)
        while len(board.move_stack) < PLIES and not board.is_game_over():
            board.push(engine.search(board, Limits(nodes=NODES)).best.moves[0])


def main() -> None:
    usual_build, counter, target = build_of(PROGRAM), BranchCounter(), Target.from_environment()
    code = build_object(PROGRAM.exports(), target, lambda _: None, counter)
    usual_build.wait()  # Or it would be loaded over this one.
    loader.load(code, PROGRAM.exports(), target)
    play()
    replace_file(SOURCE_ROOT / PROGRAM.profile, counter.as_json().encode())


if __name__ == "__main__":
    main()
