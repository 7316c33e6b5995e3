import ctypes
import math
import random

import pytest

from engine.native import Int8, UInt64, primitives, table
from engine.native.build import build_of
from tests.engine.native import instructions
from tests.engine.native.instructions import Lanes


@pytest.fixture(scope="module", autouse=True)
def built():
    build_of(instructions.PROGRAM).wait()


def word_pairs():
    rng = random.Random(1)
    words = [1, 1 << 63, (1 << 64) - 1, 64, *(rng.getrandbits(64) >> x for x in range(0, 56, 2))]
    return [(a, b) for a in words for b in words]


@pytest.mark.parametrize(
    "name", "popcount lowest_bit highest_bit set_bits rotate_left multiply_high".split()
)
def test_a_word_primitive_computes_what_its_python_body_does(name):
    kernel = getattr(instructions, f"run_{name}")
    assert [kernel(*x) for x in word_pairs()] == [kernel.function(*x) for x in word_pairs()]


@pytest.mark.parametrize("name", ["gather_bits", "scatter_bits"])
def test_gathering_and_scattering(name):
    if not instructions.can_gather():
        pytest.skip("this processor's build does not use them")
    kernel, body = getattr(instructions, f"run_{name}"), getattr(primitives, name)
    assert [kernel(*x) for x in word_pairs()] == [body(*x) for x in word_pairs()]


@pytest.mark.parametrize(
    "name", "gap_below add_lanes add_saturating dot_lanes bits_at list_bits clear".split()
)
def test_a_vector_primitive_computes_what_its_python_body_does(name):
    if name == "list_bits" and not instructions.can_compress():
        pytest.skip("this processor's build does not use it")
    kernel, rng = getattr(instructions, f"run_{name}"), random.Random(2)
    for number in range(-8, 9):
        start, other = (rng.randbytes(ctypes.sizeof(Lanes)) for _ in range(2))
        one, two, other = map(Lanes.from_buffer_copy, (start, start, other))
        assert kernel(one, other, number) == kernel.function(two, other, number)
        assert bytes(one) == bytes(two)


def test_real_numbers():
    for x in (-20.0, 0.0, 0.3, 7.5):
        assert instructions.root_of_exp(x) == pytest.approx(math.exp(x / 2))


@pytest.mark.parametrize(
    ("element", "fits", "spills"), [(Int8, -128, 128), (UInt64, 1 << 63, 1 << 64)]
)
def test_a_table_refuses_an_entry_that_its_type_cannot_hold(element, fits, spills):
    assert table(element, (2,), lambda _: fits).contents()
    with pytest.raises(OverflowError):
        table(element, (2,), lambda _: spills).contents()
