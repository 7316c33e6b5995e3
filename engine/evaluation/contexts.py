"""Contexts: numbers that are read from the position and multiply the weights of every feature.

They generalise tapered evaluation, whose two contexts are the middlegame and endgame shares. A
context is measured from one side's point of view, and `WHOLE` stands for 1.0. All but the first two
are near zero in a typical position, so the middlegame and endgame weights give a feature's typical
value.

Each stage of the game, such as a rook ending, has its own selection of contexts and its own
weights. A position is in exactly one stage, so more stages cost memory but no time.
"""

from typing import NamedTuple

from engine.native import Array, UInt8, table

WHOLE = 96
# A yes-or-no context, such as having the move, is this much higher when it is true.
YES = WHOLE // 2
# A feature's weights form a SIMD vector with this many lanes (elements), one for each context.
LANES = 32
# The last lane holds no context. It is used to detect overflow, as `weight_layout` explains.
GUARD_LANE = LANES - 1
# The piece-pair terms have a table cell for any two pieces on any two squares. To save memory, each
# of these cells has weights only for the first `PAIR_LANES` contexts declared below. All game
# stages use those contexts, and share the same piece-pair weights.
PAIR_LANES = 8

# These are the game stages, with the endings last. A light ending has no rook or queen, a rook
# ending has only rooks, and a heavy ending has a queen, or rooks with minor pieces.
STAGES = ("early", "middle", "heavy_ending", "light_ending", "rook_ending")
EARLY, MIDDLE, HEAVY, LIGHT, ROOKS = range(STAGE_COUNT := len(STAGES))


class Context(NamedTuple):
    name: str
    meaning: str
    stages: tuple[int, ...]


CONTEXTS: list[Context] = []


def _context(name: str, meaning: str, *stages: int) -> int:
    """Declare a context (a multiplier of the weights), and return its index in `CONTEXTS`.

    The context is used in the given game stages, or in all of them if none is given.
    """
    CONTEXTS.append(Context(name, meaning, stages or tuple(range(STAGE_COUNT))))
    return len(CONTEXTS) - 1


MIDDLEGAME = _context("middlegame", "the share of the pieces that are on the board")
ENDGAME = _context("endgame", "the share of the pieces that are gone")
TO_MOVE = _context("to_move", "having the move")
MATERIAL_LEAD = _context("material_lead", "being ahead in material")
OWN_KING_FILE = _context("own_king_file", "a king that is away from the centre files")
PAWNS = _context("pawns", "many pawns on the board")
LATE_MIDDLEGAME = _context("late_middlegame", "about half of the pieces gone")
ENEMY_QUEEN = _context("enemy_queen", "facing a queen")

OWN_KNIGHTS = _context("own_knights", "having knights", LIGHT)
ENEMY_KNIGHTS = _context("enemy_knights", "facing knights", MIDDLE, LIGHT)
OWN_BISHOPS = _context("own_bishops", "having bishops", MIDDLE)
ENEMY_BISHOPS = _context("enemy_bishops", "facing bishops", MIDDLE)
OWN_ROOKS = _context("own_rooks", "having rooks", MIDDLE)
BISHOPS = _context("bishops", "bishops on the board", EARLY)
MINORS = _context("minors", "knights and bishops on the board", HEAVY)
OPPOSITE_BISHOPS = _context("opposite_bishops", "opposite-coloured bishops", HEAVY, LIGHT)
DRAWISH = _context("drawish", "material that is hard to win with", HEAVY)

PAWN_LEAD = _context("pawn_lead", "having more pawns", EARLY, MIDDLE, HEAVY, ROOKS)
KNIGHT_LEAD = _context("knight_lead", "having more knights", EARLY, HEAVY)
BISHOP_LEAD = _context("bishop_lead", "having more bishops", HEAVY)
ROOK_LEAD = _context("rook_lead", "having more rooks", EARLY)
PIECE_LEAD = _context("piece_lead", "having more pieces, not counting pawns", EARLY, MIDDLE, HEAVY)
POINT_LEAD = _context("point_lead", "being ahead in material, not counting pawns", MIDDLE, LIGHT)
ONLY_PIECES = _context("only_pieces", "having pieces when the enemy has only pawns", LIGHT)
LARGE_LEAD = _context("large_lead", "being far ahead in material", HEAVY, LIGHT)
LEAD_WITH_PAWNS = _context(
    "lead_with_pawns", "being ahead with many pawns left", HEAVY, LIGHT, ROOKS
)
LOPSIDED = _context("lopsided", "either side being ahead in material")
LEVEL = _context("level", "level material", MIDDLE, ROOKS)
IMBALANCE = _context(
    "imbalance", "either side being ahead, not counting pawns", EARLY, LIGHT, ROOKS
)

ATTACK = _context("attack", "pressure on the enemy king", EARLY, MIDDLE, HEAVY, ROOKS)
DEFENCE = _context("defence", "pressure on one's own king", EARLY, MIDDLE, HEAVY, ROOKS)
OWN_SHIELD = _context("own_shield", "pawns next to one's own king")
ENEMY_SHIELD = _context("enemy_shield", "pawns next to the enemy king", EARLY, ROOKS)
OWN_KING_RANK = _context("own_king_rank", "a king that has left the back rank")
ENEMY_KING_RANK = _context("enemy_king_rank", "an enemy king that has left the back rank")
ENEMY_KING_FILE = _context("enemy_king_file", "an enemy king that is away from the centre files")
OPPOSITE_WINGS = _context("opposite_wings", "kings on opposite wings")
KINGS_APART = _context("kings_apart", "kings far from each other", HEAVY, ROOKS)

CLOSED = _context("closed", "pawns that block each other", EARLY, MIDDLE)
TENSION = _context("tension", "pawns that can capture each other", EARLY)
SPACE = _context("space", "more space behind one's pawns")
BOTH_WINGS = _context("both_wings", "pawns on both wings", HEAVY, LIGHT, ROOKS)
ADVANCED_PAWNS = _context("advanced_pawns", "more pawns in the enemy half", LIGHT, ROOKS)

OWN_PASSER = _context("own_passer", "a passed pawn far advanced")
ENEMY_PASSER = _context("enemy_passer", "an enemy passed pawn far advanced")
PASSER_LEAD = _context("passer_lead", "having more passed pawns", LIGHT, ROOKS)
OWN_FREE_PASSER = _context("own_free_passer", "a passed pawn that is free to advance", LIGHT, ROOKS)
ENEMY_FREE_PASSER = _context("enemy_free_passer", "an enemy passed pawn free to advance", LIGHT)
ENEMY_RUNNER = _context(
    "enemy_runner", "an enemy passed pawn that the king cannot catch", LIGHT, ROOKS
)

CONTROL = _context("control", "attacking more squares", EARLY, MIDDLE)
THREATS = _context("threats", "threatening to win a piece", EARLY)
CHECKS = _context("checks", "having more safe checks", MIDDLE)
UPPER_HAND = _context("upper_hand", "leading in material, squares and attack", MIDDLE, HEAVY, ROOKS)
INITIATIVE = _context("initiative", "the side to move having the upper hand", EARLY)

# `IN_STAGE[stage]` lists the contexts (multipliers of the weights) that one game stage uses. A
# context's index in that list is also its lane (element) in the stage's SIMD vectors of weights.
IN_STAGE = [[x for x in CONTEXTS if stage in x.stages] for stage in range(STAGE_COUNT)]
assert all(len(x) <= GUARD_LANE and x[:PAIR_LANES] == CONTEXTS[:PAIR_LANES] for x in IN_STAGE)


def lane_of(stage: int, context: int) -> int:
    """Return the context's SIMD lane in this game stage, or `GUARD_LANE` if it is unused."""
    wanted = CONTEXTS[context]
    return IN_STAGE[stage].index(wanted) if stage in wanted.stages else GUARD_LANE


LANE_OF: Array[Array[UInt8]] = table(UInt8, (STAGE_COUNT, len(CONTEXTS)), lane_of)
