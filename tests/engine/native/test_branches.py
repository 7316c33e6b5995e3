import functools
import json
import re

from engine.native import inline
from engine.native.backend.branches import apply_profile
from engine.native.backend.linking import reachable
from engine.native.backend.lowering import lower
from engine.native.program import SOURCE_ROOT, Program
from engine.program import PROGRAM


@inline
def size(number: int) -> int:
    if number < 0:
        return -number
    return number


def weights_given(shares):
    text = next(lower(size, functools.partial(apply_profile, {size.symbol: shares})))
    return re.findall(r'"branch_weights", i32 (\d+), i32 (\d+)', text)


def test_a_profile_reaches_llvm_only_if_it_fits_the_kernel():
    assert ("7", "993") in weights_given([[7, 993]])
    assert ("7", "993") not in weights_given([[7, 993], [0, 0]])


def test_a_new_profile_is_a_new_build(tmp_path):
    program, digests = Program("a.b", (), str(tmp_path / "branches.json")), set()
    for text in ("{}", '{"a": []}'):
        (tmp_path / "branches.json").write_text(text)
        digests.add(program.source_digest())
    assert len(digests) == 2


def test_the_shipped_profile_names_only_kernels_that_exist():
    """If this fails, run benchmarks/branches.py."""
    profile = json.loads((SOURCE_ROOT / PROGRAM.profile).read_bytes())
    symbols = {kernel.symbol for kernel in reachable(PROGRAM.exports())[0]}
    assert "engine.search.recursion.search" in profile
    assert profile.keys() <= symbols
