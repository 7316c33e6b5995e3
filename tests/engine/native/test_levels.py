"""The builds that a wheel holds, and the choice between them."""

import shutil
import subprocess
import sys

import pytest

from engine.errors import PlumblineError
from engine.native import target
from engine.native.target import IS_X86, LEVELS, Target
from tests.clients import PATIENCE, environment

only_x86 = pytest.mark.skipif(not IS_X86, reason="other architectures have one level")

BUILD = """
import sys, pathlib
from engine.native.compiler import compile_levels
from engine.native.target import LEVELS
from tests.engine.native.instructions import PROGRAM
compile_levels(PROGRAM, LEVELS, pathlib.Path(sys.argv[1]))
"""
RUN = """
import sys, pathlib
from engine.native import build
from engine.native.target import Target
from tests.engine.native.instructions import *
build.SHIPPED_FOLDER = pathlib.Path(sys.argv[1])
compiled = build.build_of(PROGRAM).is_compiling()
build.build_of(PROGRAM).wait()
assert run_popcount(0xF0F, 0) == 8 and run_highest_bit(5, 0) == 2 and 7.38 < root_of_exp(4) < 7.39
assert not can_gather() or run_gather_bits(0b1010, 0b1100) == 0b10
print(Target.from_environment().name, bool(can_gather()), compiled)
"""


def python(code, *arguments, under=(), **changes):
    command = [*under, sys.executable, "-P", "-c", code, *map(str, arguments)]
    env = environment(**{"PLUMBLINE_CPU": "", "PLUMBLINE_CHECKED": "", **changes})
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    python(BUILD, folder := tmp_path_factory.mktemp("shipped"))
    return folder


@pytest.mark.parametrize("level", LEVELS, ids=lambda level: level.name)
def test_each_level_runs_as_shipped_and_leaves_the_cache_alone(shipped, tmp_path, level):
    if not target.can_run(level):
        pytest.skip("this processor cannot run it")
    said = python(RUN, shipped, PLUMBLINE_CPU=level.name, PLUMBLINE_CACHE=tmp_path)
    assert said == f"{level.name} {level.has_fast_gather} False" and not any(tmp_path.iterdir())


def test_a_damaged_build_in_the_package_is_compiled_again(shipped, tmp_path):
    for path in shipped.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes()[:-1] + b"?")
    assert python(RUN, tmp_path, PLUMBLINE_CACHE=tmp_path / "cache").endswith(" True")


@only_x86
@pytest.mark.parametrize(
    ("processor", "level"),
    [("qemu64", "portable"), ("SandyBridge", "popcnt"), ("EPYC", "avx2"), ("Haswell", "bmi2")],
)
def test_an_older_processor_gets_a_build_that_it_can_run(shipped, processor, level):
    if not (qemu := shutil.which("qemu-x86_64-static") or shutil.which("qemu-x86_64")):
        pytest.skip("QEMU is not installed")
    said = python(RUN, shipped, under=(qemu, "-cpu", processor))
    assert said == f"{level} {level == 'bmi2'} False"


@only_x86
def test_a_level_is_not_chosen_without_every_one_of_its_features(monkeypatch):
    monkeypatch.delenv("PLUMBLINE_CPU", raising=False)
    for missing in LEVELS[-1].features:
        features = {name: name != missing for name in LEVELS[-1].features}
        monkeypatch.setattr(target, "host_features", features.copy)
        assert not Target.from_environment().has(missing)


def test_a_mistyped_processor_is_refused_with_the_valid_names(monkeypatch):
    monkeypatch.setenv("PLUMBLINE_CPU", "bmi")
    with pytest.raises(PlumblineError, match="must be one of portable"):
        Target.from_environment()
