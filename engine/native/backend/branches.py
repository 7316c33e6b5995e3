"""Profile-guided optimisation (PGO): telling LLVM which way each branch usually goes.

It then keeps the usual path in one piece, and that path's values in registers. A profile changes
only the speed of the code, so one that is out of date does no other harm.
"""

from collections.abc import Mapping

from llvmlite import ir

# By a kernel's symbol, for each of its branches in turn: the shares of its two ways.
Profile = Mapping[str, list[list[int]]]


def branches_of(function: ir.Function) -> list[ir.ConditionalBranch]:
    return [x.terminator for x in function.blocks if isinstance(x.terminator, ir.ConditionalBranch)]


def apply_profile(profile: Profile, symbol: str, function: ir.Function) -> None:
    """A kernel that has gained or lost a branch since the profile was taken goes without."""
    branches, shares = branches_of(function), profile.get(symbol, [])
    if len(branches) == len(shares):
        for branch, ways in zip(branches, shares, strict=True):
            if any(ways):
                branch.set_weights(ways)
