"""What a move is for, and why it is better or worse than another."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import chess

from engine.driver.report import Variation
from engine.weights.wdl import phase_of
from plumbline.explain import REST, Statement
from plumbline.explain.causes import Cause, ErrorCase
from plumbline.explain.facts import Fact
from plumbline.explain.facts.declaration import MATERIAL, THREATS
from plumbline.explain.lines import Play, reply_in
from plumbline.explain.material import after, is_recapture, move_gain
from plumbline.explain.mates import mating_in
from plumbline.explain.prices import Prices
from plumbline.explain.purposes import FLEETING, ROUTINE, Effect, Effects, beyond
from plumbline.explain.sacrifice import Sacrifice, sacrifice_in
from plumbline.explain.settling import is_borne_out
from plumbline.explain.tactics import Win, win_in
from plumbline.explain.threats import Threat
from plumbline.explain.words import listed, piece_on, score_as_json, spoken

_ABOUT_EQUAL = 15
# Material that is given up counts as a sacrifice if the score falls by less than this for each
# pawn.
_COMPENSATED = 45
_LEAST_CHANGE, _MOST_CHANGES, _LEAST_PLAN = 5, 6, 15
# What a threat to win a pawn is taken to be worth beside the facts, whether made or met.
_THREAT_MADE, _THREAT_MET = 12, 25
# A second purpose is said if it is worth this share of the first.
_SECOND_PURPOSE = 0.4
# In choosing what a sacrifice buys, a fact that is new counts as worth this much more.
_NEW_FACT = 30
_NO_REWARD = (*FLEETING, "pawn_islands", "pawn_under_pressure")

FindThreat = Callable[[chess.Board, Variation], Threat | None]


class Difference(NamedTuple):
    text: str
    first: int  # centipawns for White after each move
    second: int


class MoveComparison(NamedTuple):
    board: chess.Board
    lines: tuple[Variation, Variation]
    sentence: str
    changes: list[Difference]  # empty if mate or material leaves nothing else worth saying
    settled: tuple[list[chess.Move], list[chess.Move]]  # the moves after which those hold

    def as_json(self) -> dict[str, Any]:
        moves = [
            {
                "move": line.moves[0].uci(),
                "san": self.board.san(line.moves[0]),
                **score_as_json(line, self.board.turn),
                "pv": [move.uci() for move in line.moves],
            }
            for line in self.lines
        ]
        changes = [change._asdict() for change in self.changes]
        return {"fen": self.board.fen(), "text": self.sentence, "moves": moves, "changes": changes}


class Candidate:
    """A move with its line, and what can be said for it."""

    def __init__(
        self,
        prices: Prices,
        find_threat: FindThreat,
        board: chess.Board,
        line: Variation,
        static: int,
    ) -> None:
        """`static` is the static score of `board`, for the side to move."""
        self._prices, self._find_threat = prices, find_threat
        self.board, self.line, self.play = board, line, Play(board, line.moves)
        self.move, self.name = line.moves[0], spoken(board, line.moves[:1])
        self.sacrifice, win = sacrifice_in(board, line), win_in(self.play, board.turn)
        self.win = win if win and is_borne_out(win, line.score - static) else None

    @property
    def settled(self) -> list[chess.Move]:
        """The move, with any exchange that follows from it."""
        return self.sacrifice.taken if self.sacrifice else self.play.moves[: self.play.settles(1)]

    def purpose(self, other: "Candidate | None" = None) -> str:
        """What it achieves that the other does not. It follows the move as its subject."""
        # Two recaptures win the same piece, and that is not what sets them apart.
        is_shared = other and self.win and other.win and self.win.prize == other.win.prize
        return (
            self._quiet(other)
            if is_shared and not self.line.mate
            else self.forcing() or self._quiet(other)
        )

    def forcing(self) -> str:
        """A mate, a sacrifice or a win of material."""
        mate, color = self.line.mate or 0, self.board.turn
        if mate > 0:
            how = mating_in(self.play, color, 0).how * (mate > 1)
            given = f"sacrifices {self.sacrifice.given} and " if self.sacrifice else ""
            return f"{given}mates in {mate}{how}"
        if self.win:
            return self._winning(self.win)
        return self._sacrificing(self.sacrifice) if self.sacrifice else ""

    def _winning(self, win: Win) -> str:
        """The move is the subject, and is not named again."""
        pattern, wins = win.pattern, f"wins {win.prize}" if win.prize else "promotes a pawn"
        if pattern.last > 0:
            return f"{wins} after {pattern.words(self.play, 1)}"
        if win.prize and is_recapture(self.board, self.move):
            return f"takes back the {piece_on(self.board, self.move.to_square)}"
        clause = re.sub(r"^which (\w+?)e?s ", r"by \1ing ", pattern.clause)
        return wins + f" with a {pattern.noun}" * bool(pattern.noun) + f", {clause}" * bool(clause)

    def _sacrificing(self, sacrifice: Sacrifice) -> str:
        """What it buys is what then speaks most for its side, and above all what is new."""
        words = f"sacrifices {sacrifice.given}"
        if self.line.score == 0 and (draw := self.play.draw()):
            return f"{words} to draw by {draw[0]}"
        taken, phase = Play(self.board, sacrifice.taken), phase_of(self.board)
        known = {(x.definition.kind, x.color) for x in taken.facts(0)}

        def worth(fact: Fact) -> float:
            is_new = (fact.definition.kind, fact.color) not in known
            return self._prices.of(fact, phase) + _NEW_FACT * is_new

        facts = [x for x in taken.facts(len(sacrifice.taken)) if x.favours == self.board.turn]
        lasting = sorted(
            (x for x in facts if x.definition.kind not in _NO_REWARD), key=worth, reverse=True
        )
        bought = ", and ".join(x.worded(x.definition.says) for x in lasting[:2])
        moves = spoken(taken.boards[1], sacrifice.taken[1:])
        return f"{words}: after {moves}, {bought}" if bought else words

    def _quiet(self, other: "Candidate | None") -> str:
        found = beyond(self.effects(), other.effects() if other else [])
        if self.board.is_check():  # The move is forced, and a small gain is beside the point.
            return next((x.words for x in found if x.cp >= _THREAT_MET), "")
        if not found:
            return self._plan()
        themes = {x.theme: x for x in reversed(found) if x.cp >= _SECOND_PURPOSE * found[0].cp}
        said = sorted(themes.values(), key=lambda x: -x.cp)[:2]
        # A threat's words may end in a clause of their own, so they come last.
        words = listed(x.words for x in sorted(said, key=lambda x: x.kind == "threat"))
        return re.sub(r"( after the exchange on ..)(?=.*\1)", "", words)

    def _plan(self) -> str:
        """With nothing to show at once, what its side's next move achieves."""
        play = self.play
        if not play.moves[2:] or any(map(play.takes, (1, 2, 3))):
            return ""
        for effect in Effects(self._prices, play, 2).achieved():
            if effect.kind == "castling":
                return effect.words.replace("castles", "prepares to castle")
            if effect.cp >= _LEAST_PLAN and effect.kind not in ROUTINE:
                then = spoken(play.boards[2], play.moves[2:3])
                return f"is to be followed by {then}, which {effect.words}"
        return ""

    def effects(self) -> list[Effect]:
        found = [*Effects(self._prices, self.play).achieved(), *self._threats()]
        return sorted(found, key=lambda x: -x.cp)

    def _threats(self) -> Iterator[Effect]:
        board = self.play.boards[1]
        if self.play.exchange_ends(0) > 1:
            return
        if made := self._find_threat(board, reply_in(self.line)):
            words = made.told
            if made.move.from_square == self.move.to_square and self._is_plain_attack(made):
                words = f"attacks the {piece_on(board, made.move.to_square)}"
            yield Effect(words, _THREAT_MADE * made.pawns, "threat", THREATS, made.squares, 1)
        if (met := self._find_threat(self.board, self.line)) and self._meets(met):
            what = (
                "mate" if met.is_mate else spoken(after(self.board, chess.Move.null()), [met.move])
            )
            yield Effect(
                f"meets the threat of {what}", _THREAT_MET * met.pawns, "defence", THREATS, (), 0
            )

    def _is_plain_attack(self, threat: Threat) -> bool:
        is_direct = self.play.boards[1].piece_at(threat.move.to_square) and not threat.offers
        return bool(is_direct) and len(threat.squares) == 2 and not threat.is_mate

    def _meets(self, threat: Threat) -> bool:
        """It does not merely put the threat off with a check, or ignore it for one of its own."""
        board = self.play.boards[1]
        if board.is_check() or (self.line.mate or 0) < 0 or win_in(self.play, board.turn):
            return False
        return not board.is_legal(threat.move) or move_gain(board, threat.move) <= 0


def sentence_for(prices: Prices, first: Candidate, second: Candidate) -> tuple[str, bool]:
    """The sentence, and whether mate or material decides between the moves."""
    better, worse = sorted((first, second), key=lambda x: -x.line.score)
    error = ErrorCase(better.board, worse.move, better.line, reply_in(worse.line))
    if worse.sacrifice and error.drop < _COMPENSATED * worse.sacrifice.pawns:
        margin = "is about as good" if error.drop <= _ABOUT_EQUAL else "scores better all the same"
        return f"{worse.name} {worse.purpose()}; {better.name} {margin}.", False
    if better.sacrifice:
        return f"{better.name} {better.purpose()}.", bool(better.line.mate)
    if error.drop <= _ABOUT_EQUAL and not better.line.mate:
        purposes = [(x, x.purpose(y)) for x, y in ((first, second), (second, first))]
        told = "; ".join(f"{x.name} {words}" for x, words in purposes if words)
        return f"{first.name} and {second.name} are about as good{': ' * bool(told)}{told}.", False
    cause = error.tactical()
    if cause and not cause.kind.startswith("missed_"):
        return f"{worse.name} {cause.text}.", True
    if cause or (better.line.mate or 0) > 0:
        words = better.forcing()
        return (
            f"{better.name} {words}." if words or not cause else f"{worse.name} {cause.text}.",
            True,
        )
    return _positional(better, worse, error.positional(prices)), False


def _positional(better: Candidate, worse: Candidate, cause: Cause) -> str:
    purpose, fault = better.purpose(worse), f"{worse.name} {cause.text}"
    # What the worse move misses is only the better one's purpose over again.
    is_telling = cause.kind != "position" and (cause.text == cause.unspoilt or not purpose)
    reasons = [f"it {purpose}"] * bool(purpose) + [fault] * is_telling
    if not reasons:
        return f"{better.name} is better, though no single fact accounts for the difference."
    return f"{better.name} is better: {', whereas '.join(reasons)}."


def changes_between(first: list[Statement], second: list[Statement]) -> list[Difference]:
    """The reasons that hold after only one of the moves. The others differ by little but noise."""
    changes = [Difference(x.text, x.cp, 0) for x in _unmatched(first, second)]
    changes += [Difference(x.text, 0, x.cp) for x in _unmatched(second, first)]
    return sorted(changes, key=lambda x: -abs(x.first - x.second))[:_MOST_CHANGES]


def _unmatched(reasons: list[Statement], others: list[Statement]) -> Iterator[Statement]:
    """A rook on the same file, though on another square, is the same reason."""
    texts, own_texts = ({x.text for x in both} for both in (others, reasons))
    spare = Counter(
        (x.kind, x.cp > 0) for x in others if x.text not in own_texts and x.theme != MATERIAL
    )
    for reason in (x for x in reasons if x.text not in texts):
        spare[key := (reason.kind, reason.cp > 0)] -= 1
        if (
            spare[key] < 0
            and reason.kind not in (REST, *FLEETING)
            and abs(reason.cp) >= _LEAST_CHANGE
        ):
            yield reason
