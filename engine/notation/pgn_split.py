"""Splitting a PGN file into passages: its games, and any prose between them."""

import collections
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import chess.pgn

from engine.notation.pgn_tokens import (
    MAX_GAME_CHARACTERS,
    Kind,
    Scanner,
    Token,
    plain_tags,
    plain_tokens,
    text_of,
    too_long,
)

_TAG = re.compile(r"""\[\s*([^\s"“”„]+)\s*["“”„']?(.*?)["“”']?\s*\]?\s*""", re.DOTALL)
_USUAL_TAGS = (*chess.pgn.TAG_ROSTER, "FEN", "SetUp", "Variant", "Termination")
_TAG_NAMES = {name.lower(): name for name in _USUAL_TAGS}
# These tags occur only once in a game, so a second one begins a new game. Some programs repeat
# other tags.
_ONCE_A_GAME = ("Event", "White", "Black")
_MOVE_OR_NUMBER = (Kind.MOVE, Kind.NUMBER)
_ANNOTATIONS = (Kind.COMMENT, Kind.NAG, Kind.OPEN)
_WITHIN_A_GAME = (*_MOVE_OR_NUMBER, Kind.COMMENT, Kind.NAG)
_LOOKAHEAD = 8
# Tournament software writes these results for a forfeited game. Some of them, such as `+/-`, are
# also evaluation symbols (NAGs), so `is_forfeit` checks the context.
_FORFEIT = re.compile(r"[-+][-/:]?[-+]|[01]F-[01]F|0:0")


class Passage(NamedTuple):
    """A game, or the text between two games. It can be pickled, and parsed in another process."""

    text: str
    line: int
    is_game: bool
    # These are the tokens of `text`. For a game in PGN's export format this is None, and `tokens`
    # computes them on demand.
    scanned: list[Token] | None = None

    @classmethod
    def of(cls, tokens: list[Token], is_game: bool) -> "Passage":
        return cls(text_of(tokens), tokens[0].line, is_game, tokens)

    @property
    def tokens(self) -> list[Token]:
        return self.scanned or plain_tokens(self.text, self.line)

    @property
    def tags(self) -> dict[str, str]:
        """The tags as they are written, found without reading the moves."""
        if self.scanned is None:
            return dict(map(_name_and_value, plain_tags(self.text)))
        return dict(tag_of(token) for token in self.scanned if token.kind is Kind.TAG)

    def holds_moves(self) -> bool:
        return _holds_run(self.tokens, Kind.NUMBER, Kind.MOVE, Kind.MOVE)


def tag_of(token: Token) -> tuple[str, str]:
    return _name_and_value(token.text)


@functools.lru_cache(maxsize=256)
def _name_and_value(text: str) -> tuple[str, str]:
    name, _, rest = text[1:].partition(' "')
    name = name.replace(" ", "")  # People write `[White Elo "1800"]` for `WhiteElo`.
    value = rest[:-2]
    if not (name.isalnum() and rest.endswith('"]')):
        found = _TAG.fullmatch(re.sub(r"\s+", " ", text))
        name, value = found.groups() if found else ("Tag", text)
    if "\\" in value or "\n" in value:
        value = re.sub(r'\\(["\\])', r"\1", value.replace("\n", " "))
    return _TAG_NAMES.get(name.lower(), name), value.strip()


def _holds_run(tokens: list[Token], *kinds: Kind) -> bool:
    found = [token.kind for token in tokens if token.kind not in (Kind.COMMENT, Kind.NAG)]
    return any(tuple(found[at : at + len(kinds)]) == kinds for at in range(len(found)))


def passages(lines: Iterator[str], path: Path) -> Iterator[Passage]:
    """Split the text lazily into games and the prose between them. No moves are parsed."""
    splitter, tokens, ahead = _Splitter(), iter(Scanner(lines, path)), collections.deque[Token]()
    while token := ahead.popleft() if ahead else next(tokens, None):
        if splitter.continues_game(token):
            splitter.append(token)
        elif token.kind is Kind.GAME:
            yield from splitter.cut(len(splitter.tokens))
            yield Passage(token.text, token.line, True)
        else:
            ahead.extend(itertools.islice(tokens, _LOOKAHEAD - len(ahead)))
            yield from splitter.ended_by(token, ahead)
            is_forfeit = splitter.is_forfeit(token, ahead)
            splitter.add(token._replace(kind=Kind.RESULT) if is_forfeit else token)
        if splitter.size > MAX_GAME_CHARACTERS:
            raise too_long(path, splitter.tokens[0].line)
    yield from splitter.cut(len(splitter.tokens))


class _Splitter:
    """Collects the tokens of the current passage (a game, or prose), and decides where it ends."""

    def __init__(self) -> None:
        self._begin([])

    def _begin(self, tokens: list[Token], is_game: bool = False) -> None:
        self.tokens: list[Token] = []
        self._tags: dict[str, int] = {}  # This maps each tag's name to its index in `tokens`.
        self._tagged_result = ""
        self._is_game, self._has_moves, self._has_result = is_game, False, False
        self.size = self._depth = 0
        for token in tokens:
            self.add(token)

    def continues_game(self, token: Token) -> bool:
        """Return whether this token is an ordinary part of a game whose moves have begun.

        Most tokens are, and they need none of the checks for the end of a game.
        """
        return (
            self._has_moves
            and not self._has_result
            and token.kind in _WITHIN_A_GAME
            and token.text not in ("1.", self._tagged_result)
        )

    def add(self, token: Token) -> None:
        """Append a token, and update what is known about the current game or prose."""
        kind = token.kind
        if kind is Kind.TAG:
            name, value = tag_of(token)
            self._tags.setdefault(name, len(self.tokens))
            if name == "Result":
                self._tagged_result = value.replace(" ", "")
        elif self._is_game:
            if kind is Kind.MOVE:
                # A game without moves may be followed by prose. A word in that prose may look like
                # a move, so a move that follows an ordinary word does not count.
                self._has_moves |= not self.tokens or self.tokens[-1].kind is not Kind.WORD
            elif kind is Kind.RESULT:
                self._has_result = self._depth == 0
            elif kind is Kind.OPEN:
                self._depth += 1
            elif kind is Kind.CLOSE:
                self._depth = max(self._depth - 1, 0)
            elif kind is Kind.UNCLOSED:
                self._depth = 0
        self.append(token)

    def append(self, token: Token) -> None:
        self.tokens.append(token)
        self.size += len(token.lead) + len(token.text)

    def is_forfeit(self, token: Token, ahead: Iterable[Token]) -> bool:
        """Return whether a token is the result of a forfeited game.

        After a move, `+/-` is an evaluation and `0-0` is castling, unless the Result tag has the
        same text.
        """
        text = token.text.replace(" ", "")
        if text != self._tagged_result and (
            self._has_moves or not self._tags or not _FORFEIT.fullmatch(text)
        ):
            return False
        if self.tokens and self.tokens[-1].kind is Kind.NUMBER and token.kind is Kind.MOVE:
            return False
        following = next((x.kind for x in ahead if x.kind not in _ANNOTATIONS), None)
        is_last = following not in (*_MOVE_OR_NUMBER, Kind.RESULT)
        return is_last and not (self._depth or self._has_result)

    def ended_by(self, token: Token, ahead: Iterable[Token]) -> list[Passage]:
        """Return any game or prose that ends before `token`. `ahead` holds the next tokens."""
        end = len(self.tokens)
        if token.kind is Kind.FENCE:
            return self.cut(end) if self._is_game else []
        if token.kind is Kind.TAG:
            if not self._is_game or self._has_moves or self._has_result:
                return self.cut(end, is_game=True)
            start = self._start_of_next_tags(token)
            return [] if start is None else self.cut(start, is_game=True)
        if self._has_result:
            if token.kind is Kind.COMMENT and not token.starts_line:
                return []
            return self.cut(end, is_game=_begins_moves(token, ahead))
        if self._is_game:
            return (
                self.cut(end, is_game=True) if token.text == "1." and self._restarts(token) else []
            )
        if _begins_moves(token, ahead):
            start = end
            while start and self.tokens[start - 1].text.startswith("{"):
                start -= 1
            is_first = start == 0 or self.tokens[start - 1].kind is Kind.FENCE
            if is_first or [*self.tokens[start : start + 1], token][0].starts_line:
                return self.cut(start, is_game=True)
        return []

    def _restarts(self, token: Token) -> bool:
        """Return whether a `1.` begins a new game, as in a book with one opening on each line."""
        is_outside = self._depth == 0 or self.tokens[-1].kind is Kind.RESULT
        return token.starts_line and self._has_moves and is_outside and "FEN" not in self._tags

    def _start_of_next_tags(self, token: Token) -> int | None:
        """If this tag belongs to another game, return the index at which that game's tags begin.

        A blank line alone does not end a game, because some programs put blank lines between tags.
        """
        name, end = tag_of(token)[0], len(self.tokens)
        if name not in self._tags and name != "Event":
            return None
        places = sorted(self._tags.values())
        gaps = [at for at in places[1:] if self.tokens[at].starts_paragraph]
        gaps += [end] * token.starts_paragraph
        if len(gaps) >= max(len(places) - 1, 2):
            gaps = []  # Nearly every tag follows a blank line, so these do not separate games.
        if name not in self._tags:
            return end if end in gaps and len(places) > 1 else None
        first = self._tags[name]
        if gaps and gaps[-1] > first and name in _USUAL_TAGS:
            return gaps[-1]
        if name in _ONCE_A_GAME or first == places[0]:
            return event if (event := self._tags.get("Event", 0)) > first else end
        return None

    def cut(self, at: int, is_game: bool = False) -> list[Passage]:
        """End the current passage before the token at index `at`.

        Return the earlier tokens as a game, as prose, or as a game followed by prose. The remaining
        tokens begin the next passage, and `is_game` says whether that passage is a game.
        """
        tokens = self.tokens[:at]
        prose = 0 if not self._is_game else at if self._has_result else _start_of_prose(tokens)
        self._begin(self.tokens[at:], is_game)
        parts = (tokens[:prose], True), (tokens[prose:], False)
        return [Passage.of(part, is_a_game) for part, is_a_game in parts if part]


def _begins_moves(token: Token, ahead: Iterable[Token]) -> bool:
    """Return whether the moves of a game without tags seem to begin at this token."""
    if token.kind not in _MOVE_OR_NUMBER:
        return False
    if not (following := next((x for x in ahead if x.kind not in _ANNOTATIONS), None)):
        return False
    if token.kind is Kind.MOVE and following.kind is Kind.RESULT:
        return True
    is_counted = token.kind is Kind.NUMBER and not token.text.isdecimal()
    if is_counted and following.kind is Kind.WORD:  # The word may be a mistyped move.
        return re.search("[a-h][1-8]", following.text) is not None
    return following.kind is Kind.MOVE and (
        token.kind is Kind.MOVE or is_counted or token.text == "1"
    )


def _start_of_prose(tokens: list[Token]) -> int:
    """Return the index at which prose begins after a game that has no result.

    Prose begins at the first paragraph that starts with an ordinary word and comes after the last
    numbered move.
    """
    start = len(tokens)
    for at in range(len(tokens) - 1, 0, -1):
        token = tokens[at]
        if token.kind is Kind.TAG or (tokens[at - 1].kind, token.kind) == (Kind.NUMBER, Kind.MOVE):
            break
        if token.kind is Kind.WORD and token.starts_paragraph and not re.search(r"\d", token.text):
            start = at
    return start
