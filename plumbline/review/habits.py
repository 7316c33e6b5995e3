"""Categories of errors ("habits") for the report on a player, with advice for each category."""

from typing import NamedTuple

from plumbline.review.clocks import MovePace
from plumbline.review.findings import Played
from plumbline.review.stages import ENDGAME


class HabitKind(NamedTuple):
    kind: str
    label: str
    advice: str
    causes: dict[str, str]  # This maps each cause in the category to its label.


LOOSE_MATERIAL = HabitKind(
    "loose_material",
    "leaving material to be taken",
    "Before you let go of a move, look at every capture that your opponent has in reply.",
    {
        "hanging_piece": "pieces left undefended",
        "attacked_piece": "pieces lost to a simple capture",
        "hanging_pawn": "pawns dropped",
    },
)
TACTICS_ALLOWED = HabitKind(
    "tactics_allowed",
    "overlooking your opponent's tactics",
    "Ask which checks, captures and threats your move allows, above all against loose pieces "
    "and pieces that stand on one line.",
    {
        "fork": "forks allowed",
        "pin": "pins allowed",
        "skewer": "skewers allowed",
        "discovered_attack": "discovered attacks allowed",
        "trapped_piece": "pieces trapped",
        "removed_defender": "defenders removed",
        "overloaded_defender": "defenders overloaded",
        "combination": "longer combinations allowed",
    },
)
CHANCES_MISSED = HabitKind(
    "chances_missed",
    "missing your own chances",
    "After each of your opponent's moves, ask what it left unguarded, and try your checks and "
    "captures before a quiet move.",
    {
        "missed_hanging_piece": "free pieces not taken",
        "missed_attacked_piece": "winning captures not made",
        "missed_hanging_pawn": "free pawns not taken",
        "missed_fork": "forks not played",
        "missed_pin": "pins not used",
        "missed_skewer": "skewers not played",
        "missed_discovered_attack": "discovered attacks not played",
        "missed_trapped_piece": "chances to trap a piece not taken",
        "missed_removed_defender": "chances to remove a defender not taken",
        "missed_overloaded_defender": "overloaded defenders not exploited",
        "missed_combination": "longer combinations not played",
        "missed_promotion": "chances to promote not taken",
        "missed_back_rank": "weak back ranks not exploited",
        "missed_mate": "forced mates not played",
        "missed_mate_threat": "chances to win material by threatening mate not taken",
        "missed_attack": "attacks on the king not pressed",
        "repetition": "draws allowed or missed",
    },
)
KING_SAFETY = HabitKind(
    "exposed_king",
    "neglecting your king's safety",
    "Castle early, keep the pawns in front of your king, and count its attackers and defenders "
    "before you play elsewhere.",
    {
        "mate": "mates allowed",
        "back_rank": "a weak back rank",
        "mate_threat": "material lost to a threat of mate",
        "king_safety": "the king left open to attack",
    },
)
PIECE_PLAY = HabitKind(
    "piece_play",
    "misplacing your pieces",
    "Develop every piece to a square where it cannot be chased away, look for small threats on "
    "both sides, and ask who gains from each trade.",
    {
        "development": "slow development",
        "piece_activity": "passive or badly placed pieces",
        "trade": "poor trades",
        "pressure": "small threats and gains of time overlooked",
    },
)
PAWN_PLAY = HabitKind(
    "pawn_play",
    "mishandling pawns",
    "Look for the pawn breaks of both sides, and ask what a pawn move gives up for good.",
    {
        "pawn_structure": "pawn breaks and weaknesses misjudged",
        "space": "the centre or space given up",
        "passed_pawns": "passed pawns misjudged",
        "promotion": "promotions allowed",
        "gambit": "unsound gambits",
    },
)
ENDGAME_PLAY = HabitKind(
    "endgame_play",
    "misplaying endgames",
    "Bring your king to the centre, keep your rook active, and count the moves in every pawn race.",
    {
        "ending": "known endings misplayed",
        "king_activity": "a misplaced king",
        "stalemate": "stalemates allowed",
    },
)
CLOCK = HabitKind(
    "clock",
    "misusing the clock",
    "Spend your time where there are captures and threats, and save it on routine moves.",
    {MovePace.TIME_TROUBLE: "time trouble", MovePace.FAST: "moving too fast"},
)
# This advice replaces `CLOCK.advice` if the player has only one of the two clock problems.
CLOCK_ADVICE = {
    MovePace.TIME_TROUBLE: "Play routine moves faster, so that you have time for the hard ones.",
    MovePace.FAST: "You had time on the clock, so stop and check each move before you play it.",
}
_BY_CAUSE = {
    cause: habit
    for habit in (
        LOOSE_MATERIAL,
        TACTICS_ALLOWED,
        CHANCES_MISSED,
        KING_SAFETY,
        PIECE_PLAY,
        PAWN_PLAY,
        ENDGAME_PLAY,
        CLOCK,
    )
    for cause in habit.causes
}


def habit_of(error: Played) -> HabitKind:
    """Return the category of an error.

    An error with no listed cause counts as pawn play or piece play, depending on what was moved.
    """
    habit = _BY_CAUSE.get(error.cause, PAWN_PLAY if error.is_pawn_move else PIECE_PLAY)
    # The endgame advice says to bring the king to the centre. That is wrong with queens on the
    # board, so such a position does not count as an ending here.
    is_ending = error.phase == ENDGAME and not error.has_queens
    return ENDGAME_PLAY if is_ending and habit in (PIECE_PLAY, PAWN_PLAY) else habit


def label_of(cause: str) -> str:
    return _BY_CAUSE[cause].causes[cause] if cause in _BY_CAUSE else "other weak moves"
