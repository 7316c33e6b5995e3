import pickle

import chess
import pytest

from engine.core import EngineCore
from engine.weights import SHIPPED_WEIGHTS, load_weights, material_only, save_weights, unpacked


@pytest.fixture(scope="module")
def shipped():
    return load_weights(SHIPPED_WEIGHTS)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUMBLINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(unpacked, "SHIPPED_FOLDER", tmp_path / "nothing shipped")
    return tmp_path / "cache"


def is_mapped(weights):
    return isinstance(weights.buffer, memoryview)


def test_the_copy_is_the_same_set_in_every_way(cache, shipped):
    assert not is_mapped(load_weights()) and is_mapped(copy := load_weights())
    assert copy == shipped != material_only() and copy.origin == shipped.origin
    assert pickle.loads(pickle.dumps(copy)) == shipped
    board = chess.Board("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w")
    assert EngineCore(copy, 1).evaluate(board) == EngineCore(shipped, 1).evaluate(board)


def test_a_damaged_copy_is_made_again(cache, shipped):
    load_weights()
    (path,) = cache.iterdir()
    good = path.read_bytes()
    for damaged in (b"", good[:5000], good[:-9999] + bytes([good[-9999] ^ 1]) + good[-9998:]):
        path.unlink()
        path.write_bytes(damaged)
        assert load_weights() == shipped and path.read_bytes() == good


def test_no_cache_is_needed(cache, shipped):
    cache.touch()
    assert load_weights() == shipped


def test_the_copy_of_other_weights_or_other_source_is_not_used(cache, tmp_path, monkeypatch):
    load_weights()
    save_weights(material_only(), other := tmp_path / "other.weights")
    assert unpacked.mapped_copy(other, load_weights) == material_only()
    monkeypatch.setattr(unpacked, "digest_at_start", lambda program: "edited")
    assert not is_mapped(load_weights())
