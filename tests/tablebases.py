"""Made-up Syzygy files: sound in form, with values that are random or all alike.

Reading them needs every step that real ones do, for any material up to seven pieces. They stay
small because their signposts lead to the same few blocks again and again.
"""

import itertools
import struct
from collections import Counter

import chess
import chess.syzygy

CODES_BY_LENGTH = {3: 2, 5: 12, 8: 64, 11: 256}  # Any bits at all decode.
BLOCK_BITS = 6
# A symbol with a code stands for at least 128 values, so a block has more than this.
BLOCK_VALUES = 5800
WDL_MAGIC, DTZ_MAGIC = b"\x71\xe8\x23\x5d", b"\xd7\x66\x0c\xa5"


def _reader(path):
    """python-chess's, with the header read. Its version 2 puts a `_` before the name."""
    kind = "Wdl" if path.suffix == ".rtbw" else "Dtz"
    reader = getattr(chess.syzygy, f"{kind}Table", None) or getattr(chess.syzygy, f"_{kind}Table")
    getattr(table := reader(str(path)), f"init_table_{kind.lower()}")()
    return table


def write_random_table(folder, name, rng):
    path, numbering = folder / f"{name}.rtbw", _numbering(name, rng)
    path.write_bytes(_assembled(numbering, [_constant(0)] * 8))
    with _reader(path) as table:
        sizes = [size for size in table.tb_size[:: 1 + table.symmetric] if size]
    path.write_bytes(_assembled(numbering, [_random_stream(size, rng) for size in sizes]))
    return path


def write_random_dtz(folder, name, rng, flags):
    """`flags` are those of each part: the side stored, the units, and the kind of value maps."""
    path, numbering = folder / f"{name}.rtbz", DTZ_MAGIC + _numbering(name, rng)[4:]
    path.write_bytes(_assembled(numbering, [_constant(0)] * 4))
    with _reader(path) as table:
        sizes = [size for size in table.tb_size if size]
    form, most = ("<6H", 500) if flags & 16 else ("6B", 256)
    maps = [struct.pack(form, 5, *rng.sample(range(most), 5)) for _ in range(4 * len(sizes))]
    streams = [_random_stream(size, rng, flags) for size in sizes]
    path.write_bytes(_assembled(numbering, streams, b"".join(maps) if flags & 2 else b""))
    return path


def write_exact_tables(folder, name, wdl_by_side, dtz):
    """For three unlike pieces, from arrays of the stored values by their squares, in order."""
    white, black = name.split("v")
    codes = [
        chess.PIECE_SYMBOLS.index(x.lower()) + 8 * (n >= len(white))
        for n, x in enumerate(white + black)
    ]
    numbering = bytes([0x31, 0, *(17 * code for code in codes), 0])
    (path := folder / f"{name}.rtbw").write_bytes(
        _assembled(WDL_MAGIC + numbering, [_constant(0)] * 2)
    )
    with _reader(path) as table:
        triangle = (0, 1, 2, 3, 9, 10, 11, 18, 19, 27)  # Reflections bring any square here.
        placements = {
            table.encode_piece(table.norm[0], list(squares), table.factor[0]): squares
            for squares in itertools.product(triangle, range(64), range(64))
            if len(set(squares)) == 3
        }
    in_order = tuple(zip(*(placements[index] for index in range(len(placements))), strict=True))
    *wdl_streams, dtz_stream = (_plain_stream(x[in_order].tolist()) for x in (*wdl_by_side, dtz))
    path.write_bytes(_assembled(WDL_MAGIC + numbering, wdl_streams))
    path.with_suffix(".rtbz").write_bytes(_assembled(DTZ_MAGIC + numbering, [dtz_stream]))


def _plain_stream(values):
    """Every value is its own code of one byte, and every block has a signpost."""
    size, count = 1 << BLOCK_BITS, -(-len(values) >> BLOCK_BITS)
    header = struct.pack("<4BI2B2H", 0, BLOCK_BITS, BLOCK_BITS, 0, count, 8, 8, 0, 256)
    symbols = b"".join((value | 0xFFF << 12).to_bytes(3, "little") for value in range(256))
    signposts = b"".join(struct.pack("<IH", block, size // 2) for block in range(count))
    lengths = struct.pack("<H", size - 1) * count
    return header + symbols, signposts, lengths, bytes(values).ljust(size * count, b"\0")


def write_constant_table(folder, name, wdl, rng):
    """The side named first has the result `wdl`, whoever is to move."""
    streams = [_constant(wdl), _constant(-wdl)] * (4 if "P" in name else 1)
    (folder / f"{name}.rtbw").write_bytes(_assembled(_numbering(name, rng), streams))


def _numbering(name, rng):
    white, black = name.split("v")
    codes = Counter(
        chess.PIECE_SYMBOLS.index(letter.lower()) + color
        for side, color in ((white, 0), (black, 8))
        for letter in side
    )
    pawns = sorted((code for code in codes if code & 7 == chess.PAWN), key=codes.get)
    header = WDL_MAGIC + bytes([(white != black) | 2 * bool(pawns) | codes.total() << 4])
    for _ in range(4 if pawns else 1):
        sides = _piece_order(codes, pawns, rng), _piece_order(codes, pawns, rng)
        header += bytes(low | high << 4 for low, high in zip(*sides, strict=True))
    return header + bytes(len(header) % 2)


def _piece_order(codes, pawns, rng):
    """The places of the leading digits in the index, and then the pieces."""
    others = rng.sample([code for code in codes if code not in pawns], len(codes) - len(pawns))
    leaders = pawns or [code for code in others if codes[code] == 1][:3]
    others = [code for code in others if code not in leaders]
    leading_digits = max(len(pawns), 1)
    places = rng.sample(range(leading_digits + len(others)), leading_digits)
    return places + [code for code in leaders + others for _ in range(codes[code])]


def _constant(wdl):
    return bytes([0x80, wdl + 2]), b"", b"", b""


def _symbols(rng):
    """Those with codes come first. Each is a pair from the level below, down to five values."""
    counts = [sum(CODES_BY_LENGTH.values()), *[20] * 6, 5]
    pairs, below = [], 0
    for level, count in enumerate(counts[:-1]):
        below += count
        choices = range(below, below + counts[level + 1])
        pairs += [(rng.choice(choices), rng.choice(choices)) for _ in range(count)]
    pairs += [(value, 0xFFF) for value in range(5)]
    packed = b"".join((left | right << 12).to_bytes(3, "little") for left, right in pairs)
    return struct.pack("<H", len(pairs)) + packed + bytes(len(pairs) % 2)


def _random_stream(size, rng, flags=0):
    signpost_bits = max(size.bit_length() - 13, 14)
    reach = (1 << signpost_bits) // BLOCK_VALUES + 2
    block_count, lengths = 2 * reach + 20, range(min(CODES_BY_LENGTH), max(CODES_BY_LENGTH) + 1)
    header = struct.pack(
        "<4BI2B", flags, BLOCK_BITS, signpost_bits, 0, block_count, lengths[-1], lengths[0]
    )
    for length in lengths:
        header += struct.pack("<H", sum(n for x, n in CODES_BY_LENGTH.items() if x > length))
    signposts = b"".join(
        struct.pack("<IH", reach + rng.randrange(20), rng.randrange(BLOCK_VALUES // 2))
        for _ in range(-(-size >> signpost_bits))
    )
    values = [rng.randrange(BLOCK_VALUES // 2, BLOCK_VALUES) for _ in range(block_count)]
    blocks = rng.randbytes(block_count << BLOCK_BITS)
    return header + _symbols(rng), signposts, struct.pack(f"<{block_count}H", *values), blocks


def _assembled(numbering, streams, value_maps=b""):
    headers, signposts, lengths, blocks = map(b"".join, zip(*streams, strict=True))
    start = numbering + headers + value_maps + signposts + lengths
    return start + bytes(-len(start) % 64) + blocks + bytes(16)
