"""The build hook that compiles the engine into a wheel, so that an installed engine is ready."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHIPPED_FOLDER = "engine/native/builds"


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # Its source will change, so it compiles into the cache.
            return
        self.app.display_info("Compiling the engine, which takes about a minute.")
        self._builds = tempfile.TemporaryDirectory()
        # A process of its own keeps numba, and packages with common names, out of the installer.
        path = os.pathsep.join(filter(None, [self.root, os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-B", "-P", "-m", "plumbline.bundle.prebuild", self._builds.name]
        subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, check=True)
        build_data["force_include"][self._builds.name] = SHIPPED_FOLDER
        # The machine code needs no particular Python, but does need this kind of system.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"], build_data["pure_python"] = f"py3-none-{platform}", False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self._builds.cleanup()
