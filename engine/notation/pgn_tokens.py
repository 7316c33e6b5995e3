"""The PGN tokeniser. Every character belongs to a token, so no text is silently ignored."""

import functools
import itertools
import re
from collections.abc import Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError, quoted
from engine.notation.san import DASHES, spelling_of

MAX_GAME_CHARACTERS = 4 << 20
_BATCH_CHARACTERS = MAX_GAME_CHARACTERS

# These are the printed symbols for each NAG, numbered as in the standard and in ChessBase.
_SYMBOLS = {
    1: "!",
    2: "?",
    3: "!! ‼",
    4: "?? ⁇",
    5: "!? ⁉",
    6: "?! ⁈",
    7: "□",
    10: "=",
    13: "∞ ~",
    14: "+= +/= ⩲",
    15: "=+ =/+ ⩱",
    16: "+/- ±",
    17: "-/+ ∓",
    18: "+-",
    19: "-+",
    20: "+--",
    21: "--+",
    22: "⨀ ⊙",
    32: "⟳",
    36: "↑",
    40: "→",
    44: "=/∞ =∞",
    132: "⇆ ⇄",
    138: "⊕",
    140: "∆ Δ",
    142: "⌓",
    146: "N TN",
}
_NAGS = {symbol: nag for nag, symbols in _SYMBOLS.items() for symbol in symbols.split()}
_SIGNS = "!?‼⁇⁉⁈□∞~⩲⩱±∓⨀⊙⟳↑→⇆⇄⊕∆Δ⌓"
_PLAIN_DASHES = str.maketrans(dict.fromkeys(DASHES, "-"))

_DASH = rf"\ ?[-:{DASHES}]\ ?"
_HALF = r"(?:1/2|½|0[.,]5)"
# An arbiter may give one player half a point and the other none.
_UNEVEN = rf"[01]{_DASH}(?:1/2|½|0[.,]5(?!\.))|{_HALF}{_DASH}[01]"
# The pattern for a draw comes first. Otherwise `0.5-0.5` would be read as the result `0.5-0`.
_RESULT = rf"(?:(?:{_HALF}{_DASH}{_HALF}|{_UNEVEN}|1{_DASH}0|0{_DASH}1|1/2|½)(?![\w/]|-[0O])|\*)"
_SIGN = rf"[-+{DASHES}]"
_SPACED_FORFEIT = rf"(?:{_SIGN}\ [-/:{DASHES}]\ {_SIGN}|0\ [-:{DASHES}]\ 0|0:0)(?!\S)"
# Forums and Markdown put these delimiters around a game.
FENCE = r"""(?i:\[/?pgn\b(?!\s*")[^\[\]\n]{0,400}\]|</?pgn>|```(?:pgn|chess|text)?)"""
_NAME = r"[A-Za-z0-9][A-Za-z0-9_+\#=:-]*+"
TAG_START = rf"""\[\s*+{_NAME}\s*+["“”„]"""
# The four alternatives are a standard tag, whose name may be two words, a tag with stray or curly
# quotes, a tag without its closing quote or bracket, and a tag without any quotes.
_TAG = rf"""\[\s*+{_NAME}(?:\ {_NAME})?\s*+"(?:[^"\\]|\\.)*+"\s*+\]
    |{TAG_START}(?:(?!{TAG_START}).){{0,4000}}?["“”]\ *\]
    |{TAG_START}[^\[\]\n]*+\]?
    |\[(?i:Event|Site|Date|Round|White|Black|Result|FEN|SetUp|Variant|ECO)\ [^\[\]\n]*+\]"""
_TOKEN = re.compile(
    rf"""([\s,]*+)(?:
    (?P<result>{_RESULT})
    |(?P<forfeit>{_SPACED_FORFEIT})
    |(?P<number>(?!0000)[0-9]{{1,4}}(?:(?:\ ?[.…])++|(?=\s)(?!\ [-{DASHES}]))|[.…]++)
    |(?P<fence>{FENCE})
    |(?P<tag>{_TAG})
    |(?P<comment>\{{[^{{}}]*+\}}|;.*|(?<![^\n])%.*)
    |(?P<unclosed>\{{)
    |(?P<nag>\$[0-9]{{1,3}}(?![0-9])|[!?]{{1,2}}|=/?∞|[{_SIGNS}]|T?N(?=\ *(?:[({{$]|[0-9]+\.)))
    |(?P<aside>\(?e\.\ ?p\b\.?(?:(?<=\(e\.p\.)\))?[+\#]?|\(ep\)|ep\b|[+\#]{{1,2}}(?=\s))
    |(?P<open>\()
    |(?P<close>\))
    |(?P<word>(?:[a-h][x:]?)?[a-h][18]\ ?=\ ?[A-Z](?!\w)[+\#]?(?=[\s,(){{!?]|$)
        |(?:(?<=[18])\([A-Z]\)|e\.p\.?|[^\s,.…(){{}}\[;$*`<{_SIGNS}])++|\S)
    )""",
    re.VERBOSE,
)
# This matches a whole game in the PGN export format, which nearly all programs write. The game
# becomes a single token, which is split further only if its moves are needed. A second `1.` may
# begin another game, so text with a second `1.` does not match and is scanned token by token.
_PLAIN_GAME = re.compile(
    r"""(?P<tags>(?:\[[A-Za-z0-9]++\ "[^"\\\n]*+"\]\ *+\n)++)
    (?:\s*+\{[^{}]*+\})*+\s*+(?:1\.(?![.…]))?+
    (?:\s*+(?:[a-hKQRBNO][-a-h1-8xO=QRBN]++[+\#]?+(?=[\s(){!?])
        |(?!(?<=\s)1\.[^.])[1-9][0-9]{0,3}\.++
        |\{[^{}]*+\}|\$[0-9]{1,3}(?![0-9])|[!?()]))*+
    \s*+(?:1-0|0-1|1/2-1/2|\*)(?=\ *\n)""",
    re.VERBOSE,
)
_PLAIN_TOKEN = re.compile(r"(\s*+)(\{[^}]*+\}|\[.*\]|\d+\.+|\$\d+|[!?]{1,2}|[()]|[^\s(){!?]+)")
_NEXT_GAME = re.compile(
    rf"\n[ \t]*+(?={TAG_START})|{_RESULT}(?=\s*+{TAG_START}|[ \t]*+\n\s*+1\.)", re.VERBOSE
)
_POSSIBLE_GAME_BOUNDARY = re.compile(r"[\[*]|\s1\.")
_TAG_NAME = re.compile(r"(?m)^\[(\w+)")
_NESTED_END = re.compile(r"[^{}\n]*\}")


class Kind(StrEnum):
    TAG = auto()
    NUMBER = auto()
    MOVE = auto()
    ASIDE = auto()  # This is `e.p.` or a detached check sign. It adds nothing to its move.
    NAG = auto()
    COMMENT = auto()
    UNCLOSED = auto()  # This is a comment that has no closing brace.
    OPEN = auto()
    CLOSE = auto()
    RESULT = auto()
    # This is text such as `+ - -` or `0 : 0`. It is a result only at the end of a game.
    FORFEIT = auto()
    FENCE = auto()  # This is a delimiter around a game, such as `[pgn]` or `[/pgn]`.
    GAME = auto()  # This is a whole game in export format. `plain_tokens` tokenises it.
    WORD = auto()  # This is any other text.


_KINDS = {kind.value: kind for kind in Kind}
_GAME_ENDS = (Kind.GAME, Kind.RESULT)
_KINDS_BY_START = {"[": Kind.TAG, "{": Kind.COMMENT, "(": Kind.OPEN, ")": Kind.CLOSE}
_KINDS_BY_START |= dict.fromkeys("$!?", Kind.NAG) | dict.fromkeys("123456789", Kind.NUMBER)


class Token(NamedTuple):
    kind: Kind
    text: str
    line: int
    lead: str  # This is the whitespace before the token.

    @property
    def starts_line(self) -> bool:
        return "\n" in self.lead

    @property
    def starts_paragraph(self) -> bool:
        return self.lead.count("\n") > 1


class PgnFault(PlumblineError):
    def __init__(self, token: Token, cause: str, names_token: bool = True) -> None:
        super().__init__(f"{quoted(token.text, 40)} {cause}" if names_token else cause)
        self.token = token


def text_of(tokens: list[Token]) -> str:
    return "".join(token.lead + token.text for token in tokens).strip()


def nag_of(symbol: str) -> int | None:
    if symbol.startswith("$") and symbol[1:].isdecimal():
        return int(symbol[1:]) if len(symbol) <= 4 else None
    return _NAGS.get(symbol.translate(_PLAIN_DASHES))


def result_of(text: str) -> str | None:
    """Return a game result in its standard form, or None if the text is not a result."""
    if not re.fullmatch(_RESULT, text := text.strip()):
        return None
    if text == "*":
        return text
    points = [x if x in ("0", "1") else "1/2" for x in re.split(_DASH, text)]
    return f"{points[0]}-{points[-1]}"


def too_long(path: Path, line: int) -> PlumblineError:
    return PlumblineError(f"{path}:{line}: a game is over {MAX_GAME_CHARACTERS} characters")


@functools.lru_cache(maxsize=1 << 14)
def _kind_of_word(word: str) -> Kind:
    if spelling_of(word):
        return Kind.MOVE
    # `_TOKEN` has already matched any `N` that marks a novelty, so a lone `N` here is part of a
    # malformed move.
    return Kind.NAG if word != "N" and nag_of(word) else Kind.WORD


def plain_tokens(text: str, line: int) -> list[Token]:
    """Tokenise the text of a `Kind.GAME` token. `line` is the number of its first line."""
    tokens = []
    for lead, word in _PLAIN_TOKEN.findall(text):
        line += lead.count("\n")
        tokens.append(Token(_KINDS_BY_START.get(word[0]) or _kind_of_word(word), word, line, lead))
        if "\n" in word:
            line += word.count("\n")
    tokens[-1] = tokens[-1]._replace(kind=Kind.RESULT)
    return tokens


def plain_tags(text: str) -> list[str]:
    """Return the tag pairs at the start of the text of a `Kind.GAME` token."""
    return [x.rstrip() for x in itertools.takewhile(lambda x: x[:1] == "[", text.split("\n"))]


class Scanner:
    """Yields the tokens of a text. It holds only a window of the text, and refills it as needed."""

    def __init__(self, lines: Iterator[str], path: Path) -> None:
        self._lines, self._path = lines, path
        self._text, self._at, self._line = "\n", 0, 0
        # This is the index in `_text` at which the last buffered line begins. A token that starts
        # earlier can be matched safely. For a later token, more text must be read first.
        self._sure = 0

    def __iter__(self) -> Iterator[Token]:
        kind = Kind.RESULT  # A game may begin at the start of the text, as it may after a result.
        while True:
            found = _TOKEN.match(self._text, self._at)
            if not found or found.end(1) >= self._sure:
                if len(self._text) - self._at > MAX_GAME_CHARACTERS:
                    raise too_long(self._path, self._line)
                if self._read_more():
                    continue
                if not found:
                    return
            name = found.lastgroup or ""
            lead, text, self._at = found[1], found[name], found.end()
            if "\n" in lead:
                self._line += lead.count("\n")
            if name == "word":
                kind = _kind_of_word(text)
            elif name == "unclosed":
                kind, body = self._irregular_comment()
                text, self._at = text + body, self._at + len(body)
            elif name == "tag" and kind in _GAME_ENDS and (game := self._plain_game(found.end(1))):
                kind, text, self._at = Kind.GAME, game[0], game.end()
            else:
                kind = _KINDS[name]
            yield Token(kind, text, self._line, lead)
            if "\n" in text:
                self._line += text.count("\n")

    def _plain_game(self, start: int) -> re.Match[str] | None:
        """Match a whole game in export format.

        A game with a repeated tag is not matched, because it may really be two games.
        """
        if not (game := _PLAIN_GAME.match(self._text, start, start + MAX_GAME_CHARACTERS)):
            return None
        names = _TAG_NAME.findall(game["tags"].lower())
        return game if len(names) == len(set(names)) else None

    def _read_more(self) -> bool:
        """Add more lines to the buffer `_text`. Return false at the end of the text."""
        batch, size = [], 0
        for line in self._lines:
            batch.append(line)
            if (size := size + len(line) + 1) > _BATCH_CHARACTERS:
                break
        if batch:
            text = "\n".join(batch) + "\n"
            if size > MAX_GAME_CHARACTERS and not _POSSIBLE_GAME_BOUNDARY.search(text):
                # No game can end in this text, so refuse it without tokenising it first.
                raise too_long(self._path, self._line + 1)
            self._text, self._at = self._text[self._at :] + text, 0
        self._sure = len(self._text) - (len(batch[-1]) + 1 if batch else 0)
        return bool(batch)

    def _irregular_comment(self) -> tuple[Kind, str]:
        """Scan a comment that extends past the buffered text, contains a `{`, or is never closed.

        Return its kind, and its text after the opening brace.
        """
        while True:
            end = self._text.find("}", self._at)
            body = self._text[self._at : end if end >= 0 else None]
            next_game = _NEXT_GAME.search(body)
            is_hopeless = next_game and "{" in body or len(body) > MAX_GAME_CHARACTERS
            if end >= 0 or is_hopeless or not self._read_more():
                break
        if end >= 0 and "{" not in body:
            return Kind.COMMENT, body + "}"
        if next_game or end < 0:
            return Kind.UNCLOSED, body[: next_game.end() if next_game else None].rstrip()
        nested = end
        for _ in range(body.count("{")):
            nested = (
                found.end() - 1 if (found := _NESTED_END.match(self._text, nested + 1)) else nested
            )
        if nested > end:
            return Kind.COMMENT, self._text[self._at : nested + 1]
        # The standard allows `{` inside a comment. But if the inner `{` directly follows a move or
        # a result, it is taken to open a new comment, and the current one is reported as unclosed.
        before = body.partition("{")[0]
        words = [x for x in re.split(r"[\s.!?()]+|\$[0-9]+", before) if x and not nag_of(x)]
        if words and (spelling_of(words[-1]) or result_of(before.split()[-1])):
            return Kind.UNCLOSED, before.rstrip()
        return Kind.COMMENT, body + "}"
