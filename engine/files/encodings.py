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
# Only a few words distinguish one code page from another, and the ASCII moves and tags would
# outweigh them. So chardet gets only the non-ASCII characters, with a little text around each.
_NEARBY = rb"[^\0]{0,12}"
_NON_ASCII_TEXT = re.compile(rb"(?:%b[\x80-\xff])++%b" % (_NEARBY, _NEARBY))
_MOST_JUDGED_LINES, _MOST_JUDGED_BYTES = 2000, 50_000
_CONTROL_BYTE = re.compile(rb"[\x01-\x08]")  # Text has almost none, and binary data has many.
# This matches the UTF-8 bytes of accented letters, Cyrillic letters and curly quotes.
_UTF_8_CHARACTER = re.compile(rb"[\xc3-\xc5\xd0\xd1][\x80-\xbf]|\xe2\x80")
# If the only non-ASCII text is a few names, every code page gets a low score. Windows-1252 is
# therefore preferred if it scores at least this fraction of the best score.
_WESTERN_SHARE = 0.5
# The `_OTHER_LATIN` code pages use the same bytes as Windows-1252 for different letters, so wrongly
# decoded text would look plausible. If one of them scores best, Windows-1252 is preferred only if
# the two decoded texts differ in at most the fraction `_MOST_DIFFERING` of the non-ASCII bytes.
_OTHER_LATIN, _MOST_DIFFERING = ("cp1250", "iso8859-2", "cp1254"), 0.02


class EncodingGuess(NamedTuple):
    name: str
    is_sure: bool


def guess_encoding(sample: bytes) -> EncodingGuess:
    """Guess the encoding from a file's first bytes, which may end in the middle of a character."""
    is_wide = 4 * sample.count(0) > len(sample) or sample.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not is_wide and _is_utf_8(sample):
        return EncodingGuess("utf-8", True)
    if not is_wide and 100 * len(_CONTROL_BYTE.findall(sample)) > len(sample):
        return EncodingGuess("", False)
    import chardet  # Most files are UTF-8, and need not wait for this import.

    text = sample if is_wide else _non_ascii_text(sample)
    results = chardet.detect_all(
        text,
        ignore_threshold=True,
        compat_names=False,
        include_encodings=_WIDE if is_wide else _CODE_PAGES,
        no_match_encoding=None,
    )
    scores = {x["encoding"]: x["confidence"] for x in results if x["encoding"]}
    if not scores:
        return EncodingGuess("", False)
    best = max(scores, key=scores.__getitem__)
    western = text.decode(WESTERN, "replace")
    as_western = [x for name, x in scores.items() if text.decode(name, "replace") == western]
    has_rival = best in _OTHER_LATIN and _differing_share(text, best) > _MOST_DIFFERING
    if max(as_western, default=-1) >= _WESTERN_SHARE * scores[best] and not has_rival:
        return EncodingGuess(WESTERN, not _UTF_8_CHARACTER.search(text))
    return EncodingGuess(best, scores[best] >= chardet.MINIMUM_THRESHOLD)


def _differing_share(text: bytes, code_page: str) -> float:
    """Measure how differently `code_page` and Windows-1252 decode the text.

    Return the fraction of non-ASCII bytes that are a letter in `code_page`, and a different
    character in Windows-1252.
    """
    high = bytes(byte for byte in text if byte > 127)
    readings = zip(high.decode(code_page, "replace"), high.decode(WESTERN, "replace"), strict=True)
    return sum(own.isalpha() and own != western for own, western in readings) / max(len(high), 1)


def _is_utf_8(sample: bytes) -> bool:
    """Return whether the sample is valid UTF-8.

    An incomplete last character is allowed only if the file may continue after the sample.
    """
    try:
        codecs.utf_8_decode(sample, "strict", len(sample) < SAMPLE_BYTES)
    except UnicodeDecodeError:
        return False
    return True


def _non_ascii_text(sample: bytes) -> bytes:
    lines = [x for x in sample.splitlines() if not x.isascii()][:_MOST_JUDGED_LINES]
    parts = dict.fromkeys(part for line in lines for part in _NON_ASCII_TEXT.findall(line))
    return b"\n".join(parts)[:_MOST_JUDGED_BYTES]


def decode(data: bytes) -> str:
    """Decode one line from a UCI client as UTF-8, or as Windows-1252 if that fails.

    The encoding must be guessed, because UCI gives a client no way to declare it.
    """
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(WESTERN, "replace")
