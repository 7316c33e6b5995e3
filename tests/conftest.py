import os
from pathlib import Path

import pytest
from hypothesis import settings

from engine.core import EngineCore
from engine.native.build import build_of
from engine.program import PROGRAM
from tests.clients import Client

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compiled():
    build_of(PROGRAM).wait()


@pytest.fixture
def engine():
    return EngineCore(hash_megabytes=2)


@pytest.fixture
def client():
    with Client() as client:
        client.ask("isready", "readyok")
        yield client


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("PLUMBLINE_TEST_DATA")):
        pytest.skip("PLUMBLINE_TEST_DATA is not set")
    return Path(folder)
