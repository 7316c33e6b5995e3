import pytest

from engine.native.build import build_of
from tests.probes import program as probe_module


@pytest.fixture(scope="session")
def probes():
    build_of(probe_module.PROGRAM).wait()
    return probe_module
