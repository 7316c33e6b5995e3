"""What an x86-64 processor can do, asked of the processor itself.

The system's own list may be wrong: under an emulator, `/proc/cpuinfo` describes the host.
"""

import ctypes
import functools
import sys
from collections.abc import Callable

from engine.native.executable import make_executable, writable_pages

_EAX, _EBX, _ECX = range(3)
_Registers = ctypes.c_uint32 * 4

# Runs `cpuid` on the four registers in the array that its argument points to.
_CPUID = bytes.fromhex(
    ("4989c8" if sys.platform == "win32" else "4989f8")  # mov r8, rcx (Windows) or rdi
    + "53 418b00 418b4808"  # push rbx; mov eax, [r8]; mov ecx, [r8 + 8]
    + "0fa2"  # cpuid
    + "418900 41895804 41894808 4189500c"  # store eax, ebx, ecx and edx at r8
    + "5b c3"  # pop rbx; ret
)
# Returns the set of registers that the operating system saves when it switches threads.
_XGETBV = bytes.fromhex("31c9 0f01d0 c3")  # xor ecx, ecx; xgetbv; ret
_SAVES_AVX, _SAVES_AVX512 = 0x06, 0xE6

# By cpuid's leaf and register, the bit of each feature, under LLVM's name for it.
_FEATURE_BITS = {
    (1, _ECX): {
        "sse3": 0, "ssse3": 9, "fma": 12, "cx16": 13, "sse4.1": 19, "sse4.2": 20, "movbe": 22,
        "popcnt": 23, "xsave": 27, "avx": 28, "f16c": 29,
    },
    (7, _EBX): {
        "bmi": 3, "avx2": 5, "bmi2": 8, "avx512f": 16, "avx512dq": 17, "avx512cd": 28,
        "avx512bw": 30, "avx512vl": 31,
    },
    (7, _ECX): {
        "avx512vbmi": 1, "avx512vbmi2": 6, "gfni": 8, "avx512vnni": 11, "avx512bitalg": 12,
        "avx512vpopcntdq": 14,
    },
    (0x80000001, _ECX): {"sahf": 0, "lzcnt": 5},
}  # fmt: skip
_AMD_VENDORS = (b"Auth", b"Hygo")  # the start of "AuthenticAMD" and "HygonGenuine"
_ZEN_3_FAMILY = 0x19


@functools.cache
def _function(code: bytes) -> Callable[..., int]:
    ctypes.memmove(address := writable_pages(len(code)), code, len(code))
    make_executable(address, len(code))
    return ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_void_p)(address)


def _leaf(number: int) -> list[int]:
    """Zeros if the processor has no such leaf. The first of each range gives its last."""
    first = number & 0x80000000
    if number != first and number > _leaf(first)[_EAX]:
        return [0] * 4
    _function(_CPUID)(registers := _Registers(number))
    return list(registers)


def usable_features() -> set[str]:
    """Those that the processor has, and whose registers the operating system looks after."""
    features = set()
    for (leaf, register), bits in _FEATURE_BITS.items():
        word = _leaf(leaf)[register]
        features |= {name for name, bit in bits.items() if word >> bit & 1}
    saved = _function(_XGETBV)(None) if "xsave" in features else 0
    for prefix, needed in ("avx", _SAVES_AVX), ("avx512", _SAVES_AVX512):
        if saved & needed != needed:
            features = {name for name in features if not name.startswith(prefix)}
    return features


def has_slow_pext() -> bool:
    """AMD's processors before Zen 3 have `pext` and `pdep`, but take hundreds of cycles."""
    vendor, signature = _leaf(0)[_EBX].to_bytes(4, "little"), _leaf(1)[_EAX]
    family = (signature >> 8 & 0xF) + (signature >> 20 & 0xFF)
    return vendor in _AMD_VENDORS and family < _ZEN_3_FAMILY
