"""Files as people save them, and as accidents leave them."""

import gzip

from hypothesis import strategies as st

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "closing nuls": lambda text: text.replace("\n", "\0\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}
TYPED_AS = SAVED_AS | {
    "title": lambda text: ("My positions, 2 of 3\n# a comment\n" + text).encode(),
    "indented": lambda text: text.replace("\n", " \n\t").encode(),
}


@st.composite
def mutated(draw, samples, alphabet):
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(text)))
        text = (
            text[:start]
            + draw(st.text(alphabet, max_size=2))
            + text[start + draw(st.integers(0, 2)) :]
        )
    return text


@st.composite
def damaged(draw, contents):
    """Bytes with a stretch overwritten, cut out or cut off."""
    start = draw(st.integers(0, len(contents)))
    end = draw(st.sampled_from([start, start + 1, start + 16, len(contents)]))
    return contents[:start] + draw(st.binary(max_size=3)) + contents[end:]
