"""Say what a good move is for."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import chess

from engine.weights.wdl import phase_of
from plumbline.explain.candidate import Candidate
from plumbline.explain.facts import Fact
from plumbline.explain.facts.declaration import FLEETING
from plumbline.explain.ideas.effects import Effects
from plumbline.explain.ideas.parries import MATE_WEIGHT, REPLY_WEIGHT, Danger
from plumbline.explain.ideas.step import ATTACK, CAPTURE, STRUCTURE, Idea
from plumbline.explain.lines import Play
from plumbline.explain.main_ideas import all_ideas, in_words, main_ideas
from plumbline.explain.material import is_recapture
from plumbline.explain.mates import mating_in
from plumbline.explain.sacrifice import Sacrifice
from plumbline.explain.tactics import Win
from plumbline.explain.words import counted, listed, piece_name, piece_on, spoken

# Below this score the player is losing anyway, so giving up material is not called a sacrifice.
_LOST = -250
_PLIES_SPOKEN = 4
# A sacrifice is explained by the player's largest positional advantages after it. An advantage that
# is new gets this bonus, in centipawns, so that it is more likely to be the one named.
_NEW_FACT = 30
# When two pieces can make the same capture, the explanation says why one is better. It uses an idea
# of the better capture only if the idea has at least this importance (`Idea.weight`).
_LEAST_REASON = 20
# These positional facts are too temporary to be named as the compensation for a sacrifice.
_NO_REWARD = (*FLEETING, "pawn_under_pressure")


class Purpose(NamedTuple):
    """What a move is for.

    `text` completes a sentence whose subject is the move, as in "takes the open c-file". It is
    empty if no purpose is found. `moves` starts with the move, and is long enough to show all that
    `text` says.
    """

    text: str
    moves: tuple[chess.Move, ...] = ()


def purpose_of(
    move: Candidate, other: Candidate | None = None, danger: Danger | None = None
) -> Purpose:
    """Say what a move achieves, and above all what the other move does not.

    `danger` is the line that refutes the other move.
    """
    forcing, is_mate = forcing_purpose(move), (move.line.mate or 0) > 0
    is_distinct = move.win and not (other and other.wins_as_much(move))
    if danger and danger.weight >= MATE_WEIGHT and move.win and not move.win.prize:
        is_distinct = False  # Stopping a mate matters more than a promotion that follows.
    if is_mate or is_distinct or forcing.text and not (move.win or danger):
        return forcing
    if other and move.takes_the_same(other) and move.step.origin != other.step.origin:
        return _choice_of_capture(move, other, all_ideas(move, other, danger))
    ideas = main_ideas(move, other, danger)
    if not ideas or forcing.text and not move.win and ideas[0].weight < REPLY_WEIGHT:
        return forcing
    plies = max(x.plies for x in ideas)
    return Purpose(in_words(move.step, ideas), tuple(move.play.moves[:plies]))


def forcing_purpose(move: Candidate) -> Purpose:
    """Describe the move if it mates, wins material, forces a draw or is a sound sacrifice."""
    if (move.line.mate or 0) > 0:
        return _mating(move)
    if win := move.win:
        return Purpose(_winning(move, win), tuple(win.play.moves[: win.plies]))
    if draw := move.saving_draw:
        return Purpose(f"holds a draw by {draw[0]}", tuple(move.play.moves[: draw[1]]))
    if move.line.score >= _LOST and (sacrifice := move.sacrifice):
        return _sacrificing(move, sacrifice)
    return Purpose("")


def _mating(move: Candidate) -> Purpose:
    mating = mating_in(move.play, move.board.turn, 1)
    if move.line.mate == 1:
        text = "gives checkmate" + " on the back rank" * (mating.kind == "back_rank")
    else:
        given = f"sacrifices {move.sacrifice.given} and " if move.sacrifice else ""
        text = f"{given}mates in {move.line.mate}{mating.how}"
    return Purpose(text, tuple(move.play.moves[: mating.shown]))


def _winning(move: Candidate, win: Win) -> str:
    """Describe a win of material. The first move is the sentence's subject, so it is not named."""
    pattern, wins = win.pattern, f"wins {win.prize}" if win.prize else "promotes a pawn"
    step, point = move.step, move.point(0)
    if pattern.kind == "promotion" and pattern.last == 0 and not step.move.promotion:
        wins = "forces a promotion"
    if pattern.kind == "combination" and point and (pattern.last == 0 or win.is_direct):
        return f"{point}{',' * (' and ' in point)} and {wins}"
    if pattern.last > 0:
        return f"{wins} after {pattern.words(win.play, 1)}{move.last_point(win)}"
    victim, name = step.victim, piece_name(step.before, step.target)
    if win.prize and is_recapture(step.before, step.move):
        return f"takes back the {victim}"
    is_victim = step.before.piece_at(step.target) and win.prize in (f"a {name}", f"the {name}")
    if is_victim and pattern.kind in ("hanging_piece", "attacked_piece"):
        return f"wins the {victim}" + ", which is undefended" * bool(pattern.clause)
    if pattern.kind == "combination" and (sequel := win.play.moves[1 : win.plies]):
        return f"{wins} after {spoken(step.after, sequel[:_PLIES_SPOKEN])}"
    if pattern.kind == "fork":
        return f"{wins} by forking {_pieces_on(step.after, pattern.squares[1:])}"
    if pattern.noun:  # A skewer or a discovered attack has its target as the second square.
        target = piece_on(step.after, pattern.squares[1])
        return f"{wins} with a {pattern.noun}" + f" on the {target}" * ("check" not in pattern.noun)
    if pattern.kind in ("hanging_piece", "attacked_piece"):
        if win.prize.startswith(f"the {name} for "):
            return wins.replace(name, victim, 1)
        return f"takes the {victim} and {wins}"
    clause = re.sub(r"^which (\w+?)e?s ", r"by \1ing ", pattern.clause)
    return wins + f", {clause}" * bool(clause)


def _pieces_on(board: chess.Board, squares: Iterable[chess.Square]) -> str:
    """Return words such as "the king and two rooks", with the most valuable piece first."""
    ranked = sorted(squares, key=lambda x: board.piece_type_at(x) or 0, reverse=True)
    names = Counter(piece_name(board, x) for x in ranked)
    return listed(f"the {x}" if count == 1 else counted(count, x) for x, count in names.items())


def _sacrificing(move: Candidate, sacrifice: Sacrifice) -> Purpose:
    """Describe a sacrifice, naming the player's two largest advantages once it is accepted."""
    words = f"sacrifices {sacrifice.given}"
    if move.line.score == 0 and (draw := move.play.draw()):
        return Purpose(f"{words} to draw by {draw[0]}", tuple(move.play.moves[: draw[1]]))
    if sacrifice.pawns == 1:  # A pawn sacrifice is explained like any other quiet move.
        return Purpose("")
    taken, phase = Play(move.board, sacrifice.taken), phase_of(move.board)
    known = {(x.definition.kind, x.color) for x in move.play.facts(0)}

    def worth(fact: Fact) -> float:
        is_new = (fact.definition.kind, fact.color) not in known
        return move.prices.of(fact, phase) + _NEW_FACT * is_new

    facts = (x for x in taken.facts(len(sacrifice.taken)) if x.favours == move.board.turn)
    lasting = sorted((x for x in facts if x.definition.kind not in _NO_REWARD), key=worth)
    if bought := ", and ".join(x.worded(x.definition.says) for x in lasting[:-3:-1]):
        words += f": after {spoken(taken.boards[1], sacrifice.taken[1:])}, {bought}"
    return Purpose(words, tuple(sacrifice.taken))


def _choice_of_capture(move: Candidate, other: Candidate, ideas: list[Idea]) -> Purpose:
    """Say why a capture is made with this piece rather than the other."""
    step, rival = move.step, other.step
    is_twin = step.piece == rival.piece
    words = f"captures with the {piece_on(step.before, step.origin) if is_twin else step.name}"
    shared = {x.words for x in other.ideas}
    for idea in ideas:
        if idea.words not in shared and idea.weight >= _LEAST_REASON and idea.topic != CAPTURE:
            return Purpose(f"{words}, which {idea.words}", tuple(move.play.moves[: idea.plies]))
    kept = "from being traded" if rival.is_taken else f"on {chess.square_name(rival.origin)}"
    kept = f"the {'other ' * is_twin}{rival.name} {kept}"
    if any(x.topic in (STRUCTURE, ATTACK) for x in Effects(move.prices, rival).conceded()):
        kept = "the pawn structure intact" if rival.piece == chess.PAWN else kept
    return Purpose(f"{words}, which keeps {kept}", (step.move,))
