"""The one kind of failure that is shown to users, and how their own text is shown to them."""

_SPELT_OUT = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}


class PlumblineError(Exception):
    """A failure whose message is one sentence naming the cause, fit to print as it is."""


def describe(error: BaseException) -> str:
    """Any exception as one line."""
    text = " ".join(str(error).split())
    return text if isinstance(error, PlumblineError) else f"{type(error).__name__}: {text}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "..."


def quoted(text: str, most: int = 80) -> str:
    """A user's text, cut to a length that suits a message."""
    return repr(shortened(text, most))


def printable(text: str) -> str:
    """With each control character spelt out as `\\x1b` is, so that no terminal obeys it."""
    return text if text.isprintable() else text.translate(_SPELT_OUT)
