import ast
import re

import pytest

from tests.clients import ROOT
from uci.options import OPTIONS

MAY_IMPORT = {
    "engine": set(),
    "uci": {"engine"},
    "tuning": {"engine"},
    "cli": {"engine", "uci", "tuning"},
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way_and_numba_stays_in_its_folder(package):
    for path in (ROOT / package).rglob("*.py"):
        imported = set(imports_of(path))
        assert imported & MAY_IMPORT.keys() <= MAY_IMPORT[package] | {package}, path
        assert "numba" not in imported or path.parent == ROOT / "engine/native/backend", path
        assert "llvmlite" not in imported or ROOT / "engine/native" in path.parents, path


def test_the_options_page_matches_the_code():
    def row(option):
        default = {"button": "", "string": "empty"}.get(option.kind, str(option.default).lower())
        return (
            option.name,
            default,
            f"{option.low} to {option.high}" if option.kind == "spin" else "",
        )

    page = (ROOT / "docs" / "options.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `([^`]+)` \|([^|]*)\|([^|]*)\|[^|]+\|$", page)
    assert [(name, default.strip(), span.strip()) for name, default, span in rows] == list(
        map(row, OPTIONS)
    )
