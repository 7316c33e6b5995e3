import functools
import importlib.util
import json
import re

from engine.native.backend.branches import apply_profile, stale_kernels
from engine.native.backend.linking import reachable
from engine.native.backend.lowering import lower
from engine.native.program import SOURCE_ROOT, Program
from engine.program import PROGRAM

SOURCE = """
from engine.native import inline

@inline
def steps(number: int, other: int) -> int:
    count = 0
    while number > 1 and not other:
        number, count = number - 1, count + max(count, 2 if other else 3)
    for index in range(count):
        if number > 1:
            count += index
    return count
"""
PROFILE = {
    "kernels.steps": {
        "number > 1": [1, 11],
        "other": [2, 12],
        "other #2": [3, 13],
        "range(count)": [4, 14],
        "number > 1 #2": [5, 15],
    }
}


def kernel_from(path, source):
    path.write_text(source)
    spec = importlib.util.spec_from_file_location("kernels", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.steps


def test_every_branch_of_a_profile_reaches_llvm_on_this_version_of_python(tmp_path):
    kernel = kernel_from(tmp_path / "kernels.py", SOURCE)
    text = next(lower(kernel, functools.partial(apply_profile, PROFILE)))
    given = re.findall(r'"branch_weights", i32 (\d+), i32 (\d+)', text)
    assert {(str(n), str(10 + n)) for n in range(1, 6)} <= set(given)


def test_a_changed_condition_makes_a_profile_stale_but_comments_and_layout_do_not(tmp_path):
    reworded = SOURCE.replace("    count = 0", '    "Count."\n    # A comment.\n    count = 0')
    reworded = reworded.replace("if number > 1:", "if (\n  number  # Why.\n  > 1):")
    assert stale_kernels(PROFILE, [kernel_from(tmp_path / "a.py", reworded)]) == []
    changed = kernel_from(tmp_path / "b.py", SOURCE.replace("if number > 1", "if number < 1"))
    assert stale_kernels(PROFILE, [changed]) == stale_kernels(PROFILE, []) == ["kernels.steps"]


def test_a_new_profile_is_a_new_build(tmp_path):
    program, digests = Program("a.b", (), str(tmp_path / "branches.json")), set()
    for text in ("{}", '{"a": []}'):
        (tmp_path / "branches.json").write_text(text)
        digests.add(program.source_digest())
    assert len(digests) == 2


def test_the_shipped_profile_is_up_to_date():
    profile = json.loads((SOURCE_ROOT / PROGRAM.profile).read_bytes())
    assert "engine.search.recursion.search" in profile
    stale = stale_kernels(profile, reachable(PROGRAM.exports())[0])
    assert stale == [], "run `python -m benchmarks.branches`"
