"""The processors that code is compiled for, and which of them this one is.

Processors are grouped in a few levels, so that a wheel can hold a build for each. A build that is
made on the spot is for the same level, and so is the same code.
"""

import functools
import os
import sys
from typing import Any, NamedTuple

from engine.errors import PlumblineError
from engine.native import cpuid

# Where a checked build leaves the name of a function that indexed out of bounds.
OVERRUN_SYMBOL = "plumbline.overrun"


def _architecture() -> str:
    """That of this Python, which may be running under emulation."""
    if sys.platform == "win32":
        return "x86_64" if "(AMD64)" in sys.version else "other"
    return os.uname().machine.replace("amd64", "x86_64")


SYSTEM = f"{sys.platform}-{_architecture()}"
IS_X86 = SYSTEM.endswith("x86_64")
# On these systems a build is one that `engine.native.elf` loads. Others need LLVM for that.
IS_X86_ELF = IS_X86 and sys.platform != "darwin"


class Target(NamedTuple):
    name: str
    cpu: str  # by LLVM's name
    features: tuple[str, ...] = ()  # likewise; all that it needs, beyond the plainest processor's
    has_fast_gather: bool = False  # whether to use `pext` and `pdep`
    checked: bool = False

    @staticmethod
    def from_environment() -> "Target":
        """The highest level that runs here, unless `PLUMBLINE_CPU` names another target."""
        name = os.environ.get("PLUMBLINE_CPU")
        target = _named(name) if name else _fitting_levels()[-1]
        return target._replace(checked=os.environ.get("PLUMBLINE_CHECKED") == "1")

    def has(self, feature: str) -> bool:
        return feature in self.features

    def machine(self) -> Any:
        """LLVM's description of it."""
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        # Both loaders read only ELF objects on Windows.
        triple = llvm.get_process_triple() + ("-elf" if sys.platform == "win32" else "")
        # Position-independent code calls and finds tables by short relative addresses.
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
# Intel's processors before Ice Lake lack these, and lower their clock to run AVX-512 at all.
_ICE_LAKE = (*_V4, "avx512bitalg", "avx512vbmi", "avx512vbmi2", "avx512vnni", "avx512vpopcntdq")
_X86_LEVELS = (
    Target("portable", "x86-64"),
    Target("popcnt", "x86-64-v2", _V2),
    Target("avx2", "x86-64-v3", _V3),
    Target("bmi2", "x86-64-v3", _V3, has_fast_gather=True),
    Target("avx512", "x86-64-v4", (*_ICE_LAKE, "gfni"), has_fast_gather=True),
)
_ONLY_LEVEL = Target("portable", "apple-m1" if SYSTEM == "darwin-arm64" else "generic")
LEVELS = _X86_LEVELS if IS_X86 else (_ONLY_LEVEL,)  # from the lowest


@functools.cache
def _fitting_levels() -> list[Target]:
    if not IS_X86:
        return list(LEVELS)
    features, is_slow = cpuid.usable_features(), cpuid.has_slow_pext()
    return [
        level
        for level in LEVELS
        if features.issuperset(level.features) and not (level.has_fast_gather and is_slow)
    ]


def _named(name: str) -> Target:
    """A level; `native`, for this very processor; or else a processor by LLVM's name."""
    if name == "native":
        import llvmlite.binding as llvm

        # A virtual machine may lack what the processor's name implies, so that is ruled out too.
        host = llvm.get_host_cpu_features() if IS_X86 else {}
        features = tuple(x if host[x] else "-" + x for x in sorted(host))
        return Target(
            name, llvm.get_host_cpu_name(), features, _fitting_levels()[-1].has_fast_gather
        )
    level = next((level for level in LEVELS if level.name == name), None)
    if level and level.features and not cpuid.usable_features().issuperset(level.features):
        raise PlumblineError(f"PLUMBLINE_CPU is {name}, which this processor cannot run")
    return level or Target(name, name)
