"""The processors that code is compiled for, and the choice of one for this machine.

Processors are grouped into a few levels by their instruction sets, so that a wheel can hold a build
for each level. A compile on the user's machine also targets one of these levels, so it produces the
same code as the wheel has.
"""

import functools
import os
import sys
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from engine.errors import PlumblineError

# When code with bounds checks finds a bad index, it stores the function's name in this variable.
OVERRUN_SYMBOL = "plumbline.overrun"

# This is the architecture that the running Python was built for. Under emulation it differs from
# the architecture of the hardware.
_ARCHITECTURE = llvm.get_process_triple().partition("-")[0].replace("arm64", "aarch64")
SYSTEM = f"{sys.platform}-{_ARCHITECTURE}"
IS_X86 = _ARCHITECTURE == "x86_64"
# AMD's processors before Zen 3 have PEXT and PDEP, but take hundreds of cycles to run them. So
# these processors get a build that does not use those instructions.
_SLOW_AT_PEXT = ("bdver4", "znver1", "znver2")


class Target(NamedTuple):
    """A processor to compile for. `cpu` and `features` use LLVM's names."""

    name: str
    cpu: str
    features: tuple[str, ...] = ()  # The code needs these extensions of the base instruction set.
    has_fast_gather: bool = False  # If true, the code uses PEXT and PDEP.
    checked: bool = False  # If true, the code checks array indices.

    @staticmethod
    def from_environment() -> "Target":
        """Return the target that `PLUMBLINE_CPU` names, or else the best for this processor."""
        name = os.environ.get("PLUMBLINE_CPU")
        target = _named(name) if name else _best_level()
        return target._replace(checked=os.environ.get("PLUMBLINE_CHECKED") == "1")

    def has(self, feature: str) -> bool:
        return feature in self.features

    @property
    def has_wide_vectors(self) -> bool:
        return self.has("avx512vpopcntdq")

    def machine(self) -> Any:
        """Return LLVM's `TargetMachine` for this target."""
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        # Ask for the ELF object format on Windows too, because LLVM's loader needs it there.
        triple = llvm.get_process_triple() + ("-elf" if sys.platform == "win32" else "")
        # Position-independent code reaches functions and tables by short relative addresses.
        return llvm.Target.from_triple(triple).create_target_machine(
            cpu=self.cpu,
            features=",".join(x if x.startswith("-") else "+" + x for x in self.features),
            opt=3,
            reloc="pic" if IS_X86 else "default",
            codemodel="small" if IS_X86 else "jitdefault",
            jit=True,
        )


_V2 = ("cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3")
_V3 = (*_V2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")
_V4 = (*_V3, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
# Intel's AVX-512 processors before Ice Lake lack these features, so they get the code for `bmi2`.
# That suits them, because they lower their clock speed when they run AVX-512 code.
_ICE_LAKE = (*_V4, "avx512bitalg", "avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512vpopcntdq")
_X86_LEVELS = (
    Target("portable", "x86-64"),
    Target("popcnt", "x86-64-v2", _V2),
    Target("avx2", "x86-64-v3", _V3),
    Target("bmi2", "x86-64-v3", _V3, has_fast_gather=True),
    Target("avx512", "x86-64-v4", (*_ICE_LAKE, "gfni"), has_fast_gather=True),
)
_ONLY_LEVEL = Target("portable", "apple-m1" if SYSTEM == "darwin-aarch64" else "generic")
LEVELS = _X86_LEVELS if IS_X86 else (_ONLY_LEVEL,)  # The oldest instruction set comes first.
# These are LLVM's names for a processor without any extension.
_BASELINES = tuple(Target(x, x) for x in ("generic", "x86-64") if IS_X86 or x == "generic")


@functools.cache
def host_features() -> dict[str, bool]:
    """Map each x86 feature that LLVM knows to whether this processor and system support it."""
    return dict(llvm.get_host_cpu_features()) if IS_X86 else {}


def can_run(level: Target) -> bool:
    return all(host_features().get(feature) for feature in level.features)


def _best_level() -> Target:
    is_slow = llvm.get_host_cpu_name() in _SLOW_AT_PEXT
    return [x for x in LEVELS if can_run(x) and not (x.has_fast_gather and is_slow)][-1]


def _named(name: str) -> Target:
    """Return the target for a name from `LEVELS`, for `native`, or for a baseline processor."""
    if name == "native":
        # A virtual machine may lack features that its processor's name implies, so every missing
        # feature is turned off by name.
        features = tuple(x if has else "-" + x for x, has in sorted(host_features().items()))
        return Target(name, llvm.get_host_cpu_name(), features, _best_level().has_fast_gather)
    targets = {x.name: x for x in (*LEVELS, *_BASELINES)}
    if name not in targets:
        raise PlumblineError(f"PLUMBLINE_CPU must be one of {', '.join(targets)} or native")
    if not can_run(targets[name]):
        raise PlumblineError(f"PLUMBLINE_CPU is {name}, which this processor cannot run")
    return targets[name]
