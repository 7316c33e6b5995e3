"""The one kind of failure that is shown to users."""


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
