"""Declares every evaluation term: its name in the weights file, its meaning and its table's shape.

Squares are seen from the side that owns the feature, and mirrored so that its king is on files e to
h. Stored weights refer to terms by name, so a released name and shape must not change.
"""

import math

from engine.evaluation import axes
from engine.evaluation.axes import PIECE_NAMES, Axis, either_way, up_to, words
from engine.evaluation.declaration import PAIR_TERMS, TERMS, Family, Term, slot_count

_material = Family("Material")
MATERIAL = _material.table("material", "a piece on the board", axes.NON_KING)
PIECE_WITH_PAWNS = _material.table(
    "piece_with_pawns", "a piece, by the number of own pawns", axes.NON_PAWN_PIECE, axes.PAWNS
)
BISHOP_PAIR = _material.table("bishop_pair", "two bishops", up_to(16, "{} pawns on the board"))
PAWN_COUNTS = _material.table("pawn_counts", "the number of pawns", axes.PAWNS, axes.ENEMY_PAWNS)
IMBALANCE = _material.table(
    "imbalance",
    "the difference in each type of piece",
    either_way(2, "knights"),
    either_way(2, "bishops"),
    either_way(2, "rooks"),
    either_way(1, "queens"),
)
PAWN_LEAD = _material.table(
    "pawn_lead",
    "extra pawns, by the pieces left",
    words(*(axes.names_in(PIECE_NAMES[1:5], bits) or "no pieces" for bits in range(16))),
    up_to(3, "{} ahead"),
)
TEMPO = _material.single("tempo", "having the move")

_placement = Family("Placement")
PIECE_SQUARE = _placement.table("piece_square", "a piece on a square", axes.PIECE, axes.SQUARE)
OPPOSITE_WINGS = _placement.table(
    "opposite_wings",
    "a piece on a square when the kings are on opposite wings",
    axes.PIECE,
    axes.SQUARE,
)
NEAR_OWN_KING = _placement.table(
    "near_own_king", "offset from its own king", axes.NON_KING, axes.OFFSET
)
NEAR_ENEMY_KING = _placement.table(
    "near_enemy_king", "offset from the enemy king", axes.PIECE, axes.OFFSET
)
OWN_PAWNS_AROUND = _placement.table(
    "own_pawns_around", "own pawns next to it", axes.PIECE, axes.PATTERN
)
ENEMY_PAWNS_AROUND = _placement.table(
    "enemy_pawns_around", "enemy pawns next to it", axes.PIECE, axes.PATTERN
)

_activity = Family("Piece activity")
MOBILITY = _activity.table(
    "mobility",
    "reachable squares that no enemy pawn attacks",
    axes.NON_PAWN_PIECE,
    up_to(27, "{} squares"),
)
FORWARD_MOBILITY = _activity.table(
    "forward_mobility",
    "mobility in the enemy half",
    axes.NON_PAWN_PIECE,
    up_to(15, "{} squares"),
)
SAFE_MOBILITY = _activity.table(
    "safe_mobility",
    "moves to squares that no less valuable piece attacks",
    axes.NON_PAWN_PIECE,
    axes.SQUARE,
    up_to(7, "level {}"),
)
FILE_AND_HOLE = _activity.table(
    "file_and_hole",
    "open files and outposts",
    axes.NON_PAWN_PIECE,
    words("no own pawn ahead", "own pawn ahead"),
    words("no enemy pawn ahead", "enemy pawn ahead"),
    words("a pawn can chase it", "no pawn can chase it", "outpost held by a pawn"),
)
REACHES_OUTPOST = _activity.single("reaches_outpost", "a knight can move to an outpost")
BISHOP_PAWNS = _activity.table(
    "bishop_pawns", "own pawns on the bishop's colour", axes.PAWNS, up_to(3, "{} blocked")
)
BISHOP_TARGETS = _activity.table(
    "bishop_targets", "enemy pawns on the bishop's colour", axes.ENEMY_PAWNS
)
LONG_DIAGONAL = _activity.single("long_diagonal", "a bishop on an open long diagonal")
ROOKS_CONNECTED = _activity.single("rooks_connected", "a rook defends a rook or queen")
PINNED = _activity.table("pinned", "a piece pinned to its king", axes.TO_MOVE, axes.NON_KING)
SPACE = _activity.table("space", "safe central squares behind own pawns", up_to(7, "{} pieces"))
RESTRICTED = _activity.single(
    "restricted", "a square that both sides attack and the enemy does not control"
)

_pawns = Family("Pawn structure")
WEAK_PAWN = _pawns.table(
    "weak_pawn",
    "a pawn that no other pawn can defend",
    words("isolated", "backward", "ahead of its neighbours"),
    axes.OPPOSED,
    axes.FILE_PAIR,
)
DOUBLED = _pawns.table("doubled", "a pawn behind another", words("", "isolated"), axes.FILE_PAIR)
CONNECTED = _pawns.table(
    "connected",
    "a pawn with a neighbour",
    words("supported", "side by side", "supported and side by side"),
    axes.OPPOSED,
    axes.RANK,
)
PAWN_STANDING = _pawns.table(
    "pawn_standing",
    "a pawn's neighbours and opponents, by its square",
    axes.SQUARE,
    words("isolated", "alone", "supported", "side by side"),
    words("passed", "open file", "opposed"),
)
BLOCKED_PAWN = _pawns.table("blocked_pawn", "a pawn facing an enemy pawn", axes.RANK)
CANDIDATE = _pawns.table("candidate", "a candidate passed pawn", axes.RANK)
PAWN_FILES = _pawns.table(
    "pawn_files", "the files that hold pawns", words("own", "either side's"), axes.FILES
)
PAWN_HUNT = _pawns.table(
    "pawn_hunt",
    "the king's distance to the nearest enemy pawn that no pawn defends",
    up_to(7, "{} away"),
    up_to(7, "its king {} away"),
    up_to(7, "nearest own pawn {} away"),
)

_passers = Family("Passed pawns")
PASSED = _passers.table("passed", "a passed pawn", axes.RANK, axes.FILE_PAIR)
PASSED_CONNECTED = _passers.table("passed_connected", "a passed pawn with a neighbour", axes.RANK)
PASSED_OWN_KING = _passers.table(
    "passed_own_king", "its own king's distance from a passed pawn", axes.RANK, up_to(7, "{} away")
)
PASSED_ENEMY_KING = _passers.table(
    "passed_enemy_king",
    "the enemy king's distance from a passed pawn",
    axes.RANK,
    up_to(7, "{} away"),
)
PASSED_KINGS = _passers.table(
    "passed_kings",
    "both kings' distances from a passed pawn",
    axes.RANK,
    up_to(7, "own {} away"),
    up_to(7, "enemy {} away"),
)
PASSED_KING_PLACE = _passers.table(
    "passed_king_place",
    "where a king stands, seen from a passed pawn",
    words("own king", "enemy king"),
    words("rook's pawn", ""),
    axes.RANK,
    Axis(8, lambda rank: f"king on rank {rank + 1}"),
    up_to(4, "{} files away"),
)
PASSED_PIECE_PLACE = _passers.table(
    "passed_piece_place",
    "where a piece stands in an ending, seen from the best passed pawn",
    words("own", "enemy"),
    axes.NON_PAWN_PIECE,
    axes.RANK,
    Axis(8, lambda rank: f"piece on rank {rank + 1}"),
    up_to(3, "{} files away"),
)
PASSED_ADVANCE = _passers.table(
    "passed_advance",
    "whether a passed pawn can advance",
    axes.TO_MOVE,
    axes.RANK,
    words("free path", "free step", "next square attacked", "blocked"),
    words("step not covered", "step covered"),
)
PASSED_PATH = _passers.table(
    "passed_path",
    "control of the squares ahead of a passed pawn",
    axes.RANK,
    up_to(3, "the enemy {}"),
    up_to(3, "its own side {}"),
    words("", "one attacked twice"),
)
PASSED_RACE = _passers.table(
    "passed_race",
    "both sides' most advanced passed pawns",
    axes.pawn_rank("passer", 7),
    axes.pawn_rank("enemy passer", 7),
    up_to(7, "own ones {} files apart"),
)
PASSED_ROOK = _passers.table(
    "passed_rook", "a rook or queen behind a passed pawn", words("own", "enemy"), axes.RANK
)
PASSED_RUNS = _passers.table(
    "passed_runs",
    "a passed pawn that the king cannot catch",
    words("no enemy pieces", "one enemy piece", "several enemy pieces"),
    axes.RANK,
)

_threats = Family("Threats")
THREAT = _threats.table(
    "threat",
    "an enemy piece under attack",
    axes.TO_MOVE,
    axes.NON_KING,
    axes.ATTACKERS,
    words("undefended", "outnumbered", "defended", "defended by a pawn"),
)
TARGET = _threats.table(
    "target",
    "an enemy piece under attack, by its square",
    axes.NON_KING,
    axes.SQUARE,
    words("undefended", "outnumbered", "defended", "defended by a pawn"),
)
HANGING = _threats.table(
    "hanging", "enemy pieces that are hanging", axes.TO_MOVE, up_to(2, "{} of them")
)
DISCOVERED_CHECK = _threats.table(
    "discovered_check",
    "a piece can move and uncover a check",
    axes.TO_MOVE,
    axes.SLIDER,
    axes.PIECE,
)
LINE_TO_QUEEN = _threats.table(
    "line_to_queen",
    "one piece stands between a bishop or rook and the enemy queen",
    axes.TO_MOVE,
    words(*PIECE_NAMES[2:4]),
    words("pinned", "own"),
    axes.PIECE,
)
KNIGHT_FORK = _threats.table(
    "knight_fork",
    "safe knight moves that attack the king, a rook, a queen or an undefended piece",
    axes.TO_MOVE,
    up_to(3, "{} moves"),
    up_to(2, "{} forks"),
)
PAWN_PUSH_THREAT = _threats.table(
    "pawn_push_threat", "a safe pawn push attacks a piece", axes.TO_MOVE
)
QUEEN_HARASSED = _threats.table(
    "queen_harassed", "a safe move attacks the queen", axes.TO_MOVE, words(*PIECE_NAMES[1:4])
)
UNDEFENDED = _threats.table("undefended", "an own piece without a defender", words("pawn", "minor"))

_king = Family("King safety")
SHELTER = _king.table(
    "shelter",
    "the nearest own pawn in front of the king (rank 1 for none)",
    words("next file", "king's file"),
    axes.FILE_PAIR,
    axes.RANK,
)
STORM = _king.table(
    "storm",
    "the nearest enemy pawn in front of the king (rank 1 for none)",
    words("no own pawn", "free to advance", "blocked"),
    axes.FILE_PAIR,
    axes.RANK,
)
PAWN_SHIELD = _king.table(
    "pawn_shield",
    "the rearmost pawns on the king's three files",
    words(*(f"king on the {file} file" for file in "efgh")),
    axes.pawn_rank("inner pawn", 5),
    axes.pawn_rank("middle pawn", 5),
    axes.pawn_rank("outer pawn", 5),
)
CASTLING_RIGHTS = _king.table("castling_rights", "the right to castle", up_to(2, "{} ways"))
ZONE_ATTACK = _king.table(
    "zone_attack",
    "a piece attacks the enemy king zone",
    axes.QUEEN,
    axes.NON_PAWN_PIECE,
    up_to(4, "{} squares"),
)
KING_ATTACKERS = _king.table(
    "king_attackers",
    "the number of pieces that attack the enemy king zone",
    axes.QUEEN,
    up_to(4, "{} attackers"),
    up_to(5, "{} weak squares"),
)
SAFE_CHECK = _king.table(
    "safe_check",
    "a check from a safe square",
    axes.QUEEN,
    axes.TO_MOVE,
    axes.NON_PAWN_PIECE,
    up_to(2, "{} squares"),
)
UNSAFE_CHECK = _king.table(
    "unsafe_check", "a check from a guarded square", axes.QUEEN, axes.NON_PAWN_PIECE
)
KING_PRESSURE = _king.table(
    "king_pressure",
    "attackers, checks and weak squares together",
    axes.QUEEN,
    up_to(39, "level {}"),
)
FLANK_ATTACK = _king.table(
    "flank_attack", "attacks on the enemy king's wing", axes.QUEEN, up_to(31, "{} attacks")
)
FLANK_DEFENCE = _king.table(
    "flank_defence",
    "squares that the enemy defends on its king's wing",
    axes.QUEEN,
    up_to(20, "{} squares"),
)
OPEN_LINES = _king.table(
    "open_lines", "lines open to the enemy king", axes.QUEEN, up_to(20, "{} squares")
)
KING_RING = _king.table(
    "king_ring",
    "squares next to the enemy king",
    words("attacked", "attacked and weak", "open to it"),
    axes.PATTERN,
)
KING_FLIGHTS = _king.table(
    "king_flights",
    "flight squares of the enemy king",
    words("no safe check", "a safe check"),
    up_to(8, "{} squares"),
)

_endings = Family("Known endings")
MATING_FORCE = _endings.fixed(
    "mating_force", "enough to mate a bare king", words(""), lambda _: 1000
)
KING_TO_EDGE = _endings.fixed(
    "king_to_edge", "the bare king is off centre", up_to(6, "{} steps"), lambda steps: 30 * steps
)
KING_TO_CORNER = _endings.fixed(
    "king_to_corner",
    "the bare king nears the bishop's corner",
    up_to(7, "{} steps"),
    lambda steps: 90 * steps,
)
KINGS_CLOSE = _endings.fixed(
    "kings_close", "the kings' distance", up_to(14, "{} apart"), lambda steps: 12 * (14 - steps)
)
WINNING_PAWN = _endings.fixed(
    "winning_pawn", "king and pawn beat king", axes.RANK, lambda rank: 400 + 40 * rank
)

# The piece-pair terms below have replaced these terms. They are counted only if the weights file
# has them.
RETIRED = (
    OPPOSITE_WINGS,
    NEAR_OWN_KING,
    NEAR_ENEMY_KING,
    OWN_PAWNS_AROUND,
    ENEMY_PAWNS_AROUND,
    FORWARD_MOBILITY,
)

_pairs = Family("Piece pairs", PAIR_TERMS)
OWN_PAIR = _pairs.table(
    "own_pair",
    "two pieces of one side, on their squares",
    Axis(math.comb(axes.PIECE_ON_SQUARE.size, 2), axes.two_pieces),
)
ENEMY_PAIR = _pairs.table(
    "enemy_pair",
    "a piece and an enemy piece, on their squares",
    axes.PIECE_ON_SQUARE,
    Axis(axes.PIECE_ON_SQUARE.size, lambda step: f"enemy {axes.piece_on_square(step)}"),
)

SLOT_COUNT, PAIR_SLOT_COUNT = slot_count(TERMS), slot_count(PAIR_TERMS)


def pair_in(slot: int) -> tuple[Term, tuple[int, int]]:
    """Decode a cell number of the piece-pair tables into its table and its two pieces.

    Each piece is returned as `64 * piece_type + square`.
    """
    if slot < ENEMY_PAIR.first:
        return OWN_PAIR, axes.split_own_pair(slot)
    return ENEMY_PAIR, divmod(slot - ENEMY_PAIR.first, axes.PIECE_ON_SQUARE.size)
