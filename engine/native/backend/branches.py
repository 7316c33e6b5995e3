"""Profile-guided optimisation (PGO): tells LLVM which way each branch usually goes.

LLVM then lays out the usual path without jumps, and keeps its values in registers. A profile
changes only the speed of the code. `benchmarks/branches.py` records one.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from llvmlite import ir

from engine.native.backend.branch_names import branch_names
from engine.native.kernels import Kernel

# `profile[symbol][name]` holds two weights for the named branch of a compiled function: how often
# the branch's test is true, and how often it is false.
Profile = Mapping[str, Mapping[str, list[int]]]


class Branch(NamedTuple):
    name: str
    # A `for` loop has two LLVM branch instructions that test the same condition. Any other Python
    # branch has one.
    instructions: list[ir.ConditionalBranch]


def apply_profile(profile: Profile, symbol: str, branches: list[Branch]) -> None:
    """Give LLVM the weights of each branch that the profile has seen."""
    for branch in branches:
        if any(weights := profile.get(symbol, {}).get(branch.name, [])):
            for instruction in branch.instructions:
                instruction.set_weights(weights)


def stale_kernels(profile: Profile, kernels: Iterable[Kernel]) -> list[str]:
    """Return the functions in the profile that no longer exist, or whose branches have changed."""
    names = {kernel.symbol: set(branch_names(kernel)) for kernel in kernels}
    return [symbol for symbol, branches in profile.items() if names.get(symbol) != set(branches)]
