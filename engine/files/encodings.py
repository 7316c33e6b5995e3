"""Detecting the encoding of a text file, with at most one call to chardet."""

import codecs
import re
from typing import NamedTuple

# Windows-1252 covers Latin-1, which the PGN standard prescribes.
WESTERN = "cp1252"
SAMPLE_BYTES = 4 << 20
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_CODE_PAGES = (
    *(f"cp{number}" for number in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 850, 866)),
    *("iso8859-2", "iso8859-5", "koi8-r", "mac-roman", "gb18030", "big5", "cp932", "cp949"),
)
# This matches the UTF-8 bytes of accented letters, Cyrillic letters and curly quotes.
_UTF_8_CHARACTER = re.compile(rb"[\xc3-\xc5\xd0\xd1][\x80-\xbf]|\xe2\x80")
# chardet names a Central European code page for Western text about Hungarian players. The text is
# still taken as Western if at most this share of its non-ASCII bytes are other letters there.
_MOST_DIFFERING = 0.02


class EncodingGuess(NamedTuple):
    name: str
    is_sure: bool


def guess_encoding(sample: bytes) -> EncodingGuess:
    """Guess the encoding from a file's first bytes, which may end in the middle of a character.

    A few names are too little text for chardet to be sure. Its verdict is then accepted only if it
    agrees with Windows-1252.
    """
    is_wide = 4 * sample.count(0) > len(sample) or sample.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not is_wide and _is_utf_8(sample):
        return EncodingGuess("utf-8", True)
    import chardet  # Most files are UTF-8, and need not wait for this import.

    text = sample if is_wide else _non_ascii_lines(sample)
    candidates = _WIDE if is_wide else _CODE_PAGES
    verdict = chardet.detect(
        text, compat_names=False, include_encodings=candidates, no_match_encoding=None
    )
    if not (name := verdict["encoding"]):
        return EncodingGuess("", False)
    is_sure = verdict["confidence"] >= chardet.MINIMUM_THRESHOLD
    if name == WESTERN or not is_sure and _agrees_with_western(text, name):
        return EncodingGuess(WESTERN, not _UTF_8_CHARACTER.search(text))
    return EncodingGuess(name, is_sure)


def _non_ascii_lines(sample: bytes) -> bytes:
    """Leave out the ASCII lines, which would outweigh the few words that tell code pages apart."""
    return b"\n".join(line.strip(b"\0\x1a") for line in sample.splitlines() if not line.isascii())


def _agrees_with_western(text: bytes, encoding: str) -> bool:
    """Test whether Windows-1252 gives nearly all the non-ASCII letters that `encoding` gives."""
    high = bytes(byte for byte in text if byte > 127)
    pairs = zip(high.decode(encoding, "replace"), high.decode(WESTERN, "replace"), strict=False)
    differing = sum(own.isalpha() and own != western for own, western in pairs)
    return differing <= _MOST_DIFFERING * len(high)


def _is_utf_8(sample: bytes) -> bool:
    """Return whether the sample is valid UTF-8.

    An incomplete last character is allowed only if the file may continue after the sample.
    """
    try:
        codecs.utf_8_decode(sample, "strict", len(sample) < SAMPLE_BYTES)
    except UnicodeDecodeError:
        return False
    return True


def decode(data: bytes) -> str:
    """Decode one line from a UCI client as UTF-8, or as Windows-1252 if that fails.

    The encoding must be guessed, because UCI gives a client no way to declare it.
    """
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(WESTERN, "replace")
