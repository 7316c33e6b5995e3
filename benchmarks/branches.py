"""Count which way the engine's branches go in play, and save that as the compiler's profile.

    python -m benchmarks.branches

Run it after changing a condition or a loop in compiled code. It takes about a minute.
LLVM may warn that it cannot vectorise a loop. That applies only to the instrumented build.
"""

import ctypes
import json

from llvmlite import ir

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.files import replace_file
from engine.measuring.bench import POSITIONS
from engine.native import loader
from engine.native.backend.branches import Branch
from engine.native.backend.linking import build_object
from engine.native.backend.unsigned import I64
from engine.native.build import build_of
from engine.native.program import SOURCE_ROOT
from engine.native.target import Target
from engine.notation.fen import parse_fen
from engine.program import PROGRAM
from engine.weights import load_weights

NODES, PLIES = 40_000, 6
# The two weights of a branch add up to about this. An outcome that occurred at all gets at least 1.
WHOLE = 1000


class BranchCounter:
    """Adds code that counts both outcomes of each branch.

    That code writes to arrays that this object owns, so the object must stay alive while it runs.
    """

    def __init__(self) -> None:
        self.counts: dict[str, dict[str, ctypes.Array[ctypes.c_int64]]] = {}

    def __call__(self, symbol: str, branches: list[Branch]) -> None:
        builder, counts = ir.IRBuilder(), self.counts.setdefault(symbol, {})
        for name, (*_, instruction) in branches:
            first = ctypes.addressof(counts.setdefault(name, (ctypes.c_int64 * 2)()))
            builder.position_before(instruction)
            address = builder.select(instruction.operands[0], I64(first), I64(first + 8))
            count = builder.inttoptr(address, I64.as_pointer())
            builder.store(builder.add(builder.load(count), I64(1)), count)

    def as_json(self) -> str:
        """Return the profile, with a line for each kernel in which a branch was reached."""
        lines = [
            f'"{symbol}": {json.dumps({name: shares_of(*x) for name, x in branches.items()})}'
            for symbol, branches in sorted(self.counts.items())
            if any(map(any, branches.values()))
        ]
        return "{\n" + ",\n".join(lines) + "\n}\n"


def shares_of(*counts: int) -> list[int]:
    return [-(-WHOLE * count // max(sum(counts), 1)) for count in counts]


def play() -> None:
    """Play a few moves from each of the bench's positions."""
    engine = EngineCore(load_weights())
    for fen in POSITIONS:
        board = parse_fen(fen)
        while len(board.move_stack) < PLIES and not board.is_game_over():
            board.push(engine.search(board, Limits(nodes=NODES)).best.moves[0])


def main() -> None:
    usual_build, counter, target = build_of(PROGRAM), BranchCounter(), Target.from_environment()
    code = build_object(PROGRAM.exports(), target, lambda _: None, counter)
    # Wait for the normal build, or it could be loaded later and replace the instrumented build.
    usual_build.wait()
    loader.load(code, PROGRAM.exports(), target)
    play()
    replace_file(SOURCE_ROOT / PROGRAM.profile, counter.as_json().encode())


if __name__ == "__main__":
    main()
