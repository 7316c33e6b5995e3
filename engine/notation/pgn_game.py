"""Building a python-chess game from PGN tokens.

No token is ignored. One that cannot be understood is kept as a comment or reported as an error.
"""

import re
from typing import Any, NamedTuple

import chess
import chess.pgn

from engine.notation import san
from engine.notation.pgn_split import Passage
from engine.notation.pgn_tags import declare_english, declared_alphabet, set_up
from engine.notation.pgn_tokens import Kind, PgnFault, Token, nag_of, result_of, text_of

MAX_NESTING = 100
# python-chess 1 keeps one comment on a move, and python-chess 2 keeps a list.
_HAS_COMMENT_LISTS = hasattr(chess.pgn.Game(), "comments")
_NESTING = {Kind.OPEN: 1, Kind.CLOSE: -1}
_CENTRE = ("d4", "e4", "d5", "e5")


class IllegalMove(PgnFault):
    pass


class ParsedGame(NamedTuple):
    game: chess.pgn.Game
    end: chess.Board  # This is the final position, with the main line on its move stack.
    # Each error describes a part that could not be read, and was kept as a comment instead.
    flaws: list[PgnFault]


def comments_of(node: Any) -> list[str]:
    return list(node.comments) if _HAS_COMMENT_LISTS else [node.comment]


def set_comments(node: Any, comments: list[str]) -> None:
    kept = [comment for comment in comments if comment]
    if _HAS_COMMENT_LISTS:
        node.comments = kept
    else:
        node.comment = " ".join(kept)


def parse_game(passage: Passage, pieces: san.Alphabet | None = None) -> ParsedGame:
    """Parse a game, or raise `PgnFault`.

    If `pieces` is not given and the piece letters are not English, every language that has those
    letters is tried. All languages in which the game is legal must agree on its moves.
    """
    everything = passage.tokens
    tags: list[Token] = []
    tokens: list[Token] = []
    for token in everything:
        (tags if token.kind is Kind.TAG else tokens).append(token)
    words = _main_line(tokens)
    spellings = [x for word in words if (x := san.spelling_of(word.text))]
    readings, faults = [], []
    for alphabet in san.alphabets_for(spellings, declared_alphabet(tags) or pieces):
        try:
            readings.append(_Builder(tags, tokens, alphabet).build())
        except PgnFault as fault:
            faults.append(fault)
    if not readings:
        raise max(faults, key=lambda fault: [x is fault.token for x in everything].index(True))
    for other in readings[1:]:
        for word, one, two in zip(
            words, readings[0].end.move_stack, other.end.move_stack, strict=False
        ):
            if one != two:
                raise PgnFault(
                    word, "means different moves in two languages; name one with --pieces"
                )
    return min(readings, key=lambda reading: len(reading.flaws))


def _main_line(tokens: list[Token]) -> list[Token]:
    words, depth = [], 0
    for token in tokens:
        if token.kind is Kind.MOVE and depth == 0:
            words.append(token)
        elif token.kind in _NESTING:
            depth += _NESTING[token.kind]
    return words


def _as_comment(text: str) -> str:
    return text.replace("{", "(").replace("}", ")").strip()


def _comment_in(token: Token) -> str:
    text = token.text
    return _as_comment(text[1:-1] if text[0] == "{" else text[1:])


def _add_comment(node: Any, comment: str) -> None:
    if comment and _HAS_COMMENT_LISTS:
        node.comments.append(comment)
    elif comment:
        node.comment = f"{node.comment} {comment}".lstrip()


def _is_blacks_number(token: Token) -> bool:
    return token.text.count(".") >= 3 or "…" in token.text


class _Numbering:
    """Checks move numbers.

    One wrong number is accepted as a typing error. Two in a row mean that moves are missing.
    """

    def __init__(self, offset: int | None) -> None:
        # This is the move number in the text minus the board's move number. A game from a FEN may
        # begin at any number, so its offset is `None` until the first number is read.
        self.offset = offset
        self.mismatch: PgnFault | None = None

    def check(self, token: Token, board: chess.Board) -> None:
        if not (digits := token.text.rstrip(". …")):
            return
        if self.offset is None:
            self.offset = int(digits) - board.fullmove_number
        if int(digits) == (due := board.fullmove_number + self.offset):
            self.mismatch = None
        elif self.mismatch:
            raise self.mismatch
        else:
            side = chess.COLOR_NAMES[board.turn].capitalize()
            self.mismatch = PgnFault(token, f"comes where {side}'s move {due} is due")


class _Builder:
    def __init__(self, tags: list[Token], tokens: list[Token], alphabet: san.Alphabet) -> None:
        self._game, self._board = set_up(tags)
        self._tokens, self._alphabet, self._at = tokens, alphabet, 0
        self._has_tags, self._is_english = bool(tags), alphabet == san.ENGLISH
        self._flaws: list[PgnFault] = []

    def build(self) -> ParsedGame:
        numbering = _Numbering(None if "FEN" in self._game.headers else 0)
        self._line(self._game, self._board, numbering, 0)
        if numbering.mismatch and not self._has_tags:
            # Without tags, even one wrong move number is an error. The text may be only the second
            # half of a game, which was split in two by a result in the middle of its moves.
            raise numbering.mismatch
        if self._alphabet.letters != san.ENGLISH.letters:
            declare_english(self._game)
        return ParsedGame(self._game, self._board, self._flaws)

    def _line(
        self, start: chess.pgn.GameNode, board: chess.Board, numbering: _Numbering, depth: int
    ) -> bool:
        """Read the main line or a variation, starting at the node `start`.

        Return whether it had at least one move and ended with a closing parenthesis.
        """
        node, early_comments, early_nags = start, list[str](), set[int]()
        while self._at < len(self._tokens):
            token = self._tokens[self._at]
            kind, self._at = token.kind, self._at + 1
            if kind is Kind.MOVE:
                try:
                    node = self._play(node, board, token, numbering)
                except IllegalMove as fault:
                    if depth or node is start or not self._is_noise_at_the_end():
                        raise
                    self._keep_rest(node, fault)
                if early_comments or early_nags:
                    _annotate_variation_start(node, early_comments, early_nags)
                    early_comments, early_nags = [], set()
            elif kind is Kind.COMMENT:
                if depth and node is start:
                    early_comments.append(_comment_in(token))
                else:
                    _add_comment(node, _comment_in(token))
            elif kind is Kind.NUMBER:
                if node is start and board.turn == chess.WHITE and _is_blacks_number(token):
                    raise PgnFault(token, "numbers a move of Black's, but White is to move")
                numbering.check(token, board)
            elif kind is Kind.NAG:
                (early_nags if node is start else node.nags).add(nag_of(token.text) or 0)
            elif kind is Kind.OPEN:
                self._variation(node, board, numbering, depth + 1, node is not start)
            elif kind is Kind.CLOSE and depth:
                return node is not start
            elif kind is Kind.RESULT and depth:
                if node is not start:
                    _add_comment(node, token.text)
            elif kind is Kind.RESULT:
                self._read_result(token)
            elif kind is Kind.UNCLOSED and not depth:
                self._flaws.append(PgnFault(token, "opens a comment that is never closed"))
                _add_comment(node, _as_comment(text_of(self._tokens[self._at - 1 :])[1:]))
                self._at = len(self._tokens)
            elif kind is not Kind.ASIDE:
                raise PgnFault(token, _COMPLAINTS[kind])
        return False

    def _is_noise_at_the_end(self) -> bool:
        """Return whether all later moves take a king to the centre.

        Players signal the result to an electronic board by placing the kings in the centre, and the
        board records that as moves, which may be illegal. Such a game is still accepted.
        """
        later = (san.spelling_of(x.text) for x in _main_line(self._tokens[self._at :]))
        return all(
            x and self._alphabet.english(x.piece) == "K" and x.body[-2:] in _CENTRE for x in later
        )

    def _keep_rest(self, node: chess.pgn.GameNode, fault: PgnFault) -> None:
        """Keep the rest of the moves as a comment, starting with the illegal move just read."""
        first = self._at - 1 - (self._tokens[self._at - 2].kind is Kind.NUMBER)
        results = (at for at, x in enumerate(self._tokens) if x.kind is Kind.RESULT and at > first)
        self._at = max(results, default=len(self._tokens))
        self._flaws.append(fault)
        _add_comment(node, _as_comment(text_of(self._tokens[first : self._at])))

    def _play(
        self, node: chess.pgn.GameNode, board: chess.Board, token: Token, numbering: _Numbering
    ) -> chess.pgn.ChildNode:
        route = san.route_of(token.text) if self._is_english else None
        if route and (move := san.obvious_move(board, route)) is not None:
            board.push(move)
            return chess.pgn.ChildNode(node, move)
        spelling = san.spelling_of(token.text)
        assert spelling
        try:
            move = san.move_spelt(board, spelling, self._alphabet)
        except ValueError as error:
            kind = IllegalMove if isinstance(error, san.Illegal) else PgnFault
            raise numbering.mismatch or kind(token, str(error)) from None
        board.push(move)
        nags = _nags_of_signs(token, spelling.signs, board) if spelling.signs else ()
        return node.add_variation(move, nags=nags)

    def _variation(
        self,
        node: chess.pgn.GameNode,
        board: chess.Board,
        numbering: _Numbering,
        depth: int,
        follows_a_move: bool,
    ) -> None:
        """Read a variation. If it cannot be played, keep its text as a comment."""
        first, flaws, parent = self._at - 1, len(self._flaws), node.parent
        opening, siblings = self._tokens[first], len(parent.variations) if parent else 0
        try:
            if not follows_a_move or parent is None:
                raise PgnFault(opening, "follows no move")
            if depth > MAX_NESTING:
                raise PgnFault(opening, f"is over {MAX_NESTING} deep")
            move = board.pop()
            before = board.copy(stack=False)
            board.push(move)
            if not self._line(parent, before, _Numbering(numbering.offset), depth):
                is_closed = self._tokens[self._at - 1].kind is Kind.CLOSE
                raise PgnFault(opening, "holds no move" if is_closed else "is never closed")
        except PgnFault as fault:
            if parent:
                del parent.variations[siblings:]
            self._at = self._end_of_parenthesis(first)
            self._flaws[flaws:] = [
                PgnFault(fault.token, f"in a variation, {fault}", names_token=False)
            ]
            _add_comment(node, _as_comment(text_of(self._tokens[first : self._at])))

    def _end_of_parenthesis(self, first: int) -> int:
        depth = 0
        for at in range(first, len(self._tokens)):
            kind = self._tokens[at].kind
            if not (depth := depth + (kind is Kind.OPEN) - (kind is Kind.CLOSE)):
                return at + 1
        return len(self._tokens) - (self._tokens[-1].kind is Kind.RESULT)

    def _read_result(self, token: Token) -> None:
        result, tagged = result_of(token.text) or token.text, self._game.headers["Result"]
        if tagged in ("*", "?", ""):
            self._game.headers["Result"] = result
        elif result not in ("*", tagged) and result_of(tagged) and result_of(result):
            raise PgnFault(token, f"contradicts the Result tag, {tagged}")


_COMPLAINTS = {
    Kind.WORD: "is not a move",
    Kind.FORFEIT: "is not a move, or the result that the Result tag gives",
    Kind.CLOSE: "closes no variation",
    Kind.UNCLOSED: "opens a comment that is never closed",
}


def _annotate_variation_start(node: Any, comments: list[str], nags: set[int]) -> None:
    """Attach the comments and NAGs that stood before the first move of a variation."""
    node.nags.update(nags)
    if _HAS_COMMENT_LISTS:
        node.starting_comments = comments
    else:
        node.starting_comment = " ".join(comments)


def _nags_of_signs(token: Token, signs: str, board: chess.Board) -> tuple[int, ...]:
    """Return the NAG for the symbols that follow a move, or an empty tuple if there is none.

    In `Qh5+=`, the plus is read as a check sign if the move gives check. Otherwise it is part of
    the evaluation symbol `+=`.
    """
    after_check = re.sub(r"^(\+\+|[+#])", "", signs)
    for symbol in (after_check, signs[1:], signs) if board.is_check() else (signs, after_check):
        if not symbol:
            return ()
        if nag := nag_of(symbol):
            return (nag,)
    raise PgnFault(token, "ends in unknown symbols")
