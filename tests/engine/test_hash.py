import ctypes
import weakref

import chess
import pytest

from engine import core
from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.native.allocation import MEGABYTE, allocate, clear_in_parallel
from engine.native.pool import Pool


@pytest.fixture
def memory(monkeypatch):
    """A machine with `room` megabytes for the blocks that are allocated from now on."""

    class Memory:
        room, used = 100, 0

        def allocate(self, kind):
            if self.used + (size := ctypes.sizeof(kind) // MEGABYTE) > self.room:
                raise PlumblineError("no memory")
            self.used += size
            weakref.finalize(block := allocate(kind), self.free, size)
            return block

        def free(self, size):
            self.used -= size

    monkeypatch.setattr(core, "allocate", (machine := Memory()).allocate)
    return machine


def plays(engine):
    return engine.search(chess.Board(), Limits(depth=5)).move in chess.Board().legal_moves


def test_the_old_table_makes_room_for_the_new(engine, memory):
    for megabytes in (60, 70, 3):
        engine.set_hash(megabytes)
        assert plays(engine) and memory.used == megabytes


@pytest.mark.parametrize(("room", "left"), [(100, 60), (60, 60), (20, 0)])
def test_the_engine_plays_on_when_the_memory_cannot_be_had(engine, memory, room, left):
    engine.set_hash(60)
    memory.room = room
    with pytest.raises(PlumblineError):
        engine.set_hash(200)
    assert plays(engine) and memory.used == left


@pytest.mark.parametrize(("threads", "size"), [(1, 33 << 20), (3, (50 << 20) + 32), (9, 33 << 20)])
def test_threads_clear_the_whole_table_and_nothing_else(threads, size):
    around = bytearray(b"\1" * (size + 2))
    (pool := Pool()).resize(threads)
    clear_in_parallel((ctypes.c_char * size).from_buffer(around, 1), pool)
    assert around == b"\1" + bytes(size) + b"\1"
