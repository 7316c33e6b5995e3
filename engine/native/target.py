"""The machine that code is compiled for."""

import os
from typing import NamedTuple

import llvmlite.binding as llvm

# Where a checked build leaves the name of a function that indexed out of bounds.
OVERRUN_SYMBOL = "plumbline.overrun"


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    checked: bool

    @classmethod
    def from_environment(cls) -> "Target":
        """This host, unless `PLUMBLINE_CPU` names a lesser CPU in LLVM's terms (`x86-64`)."""
        checked = os.environ.get("PLUMBLINE_CHECKED") == "1"
        if cpu := os.environ.get("PLUMBLINE_CPU"):
            return cls(llvm.get_process_triple(), cpu, "", checked)
        try:
            features = llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot list them on every platform; the name implies them.
            features = ""
        return cls(llvm.get_process_triple(), llvm.get_host_cpu_name(), features, checked)

    @property
    def has_fast_gather(self) -> bool:
        """AMD's processors before Zen 3 have the instructions, but take hundreds of cycles."""
        is_slow = self.cpu in ("bdver4", "znver1", "znver2")
        return "+bmi2" in self.features.split(",") and not is_slow

    def machine(self) -> llvm.TargetMachine:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        # LLVM's loader handles only ELF objects on Windows.
        triple = self.triple + "-elf" if os.name == "nt" else self.triple
        # Position-independent code calls and finds tables by short relative addresses.
        relative = self.triple.startswith("x86_64") and os.name != "nt"
        return llvm.Target.from_triple(triple).create_target_machine(
            cpu=self.cpu,
            features=self.features,
            opt=3,
            reloc="pic" if relative else "default",
            codemodel="small" if relative else "jitdefault",
            jit=True,
        )
