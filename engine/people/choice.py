"""A choice among the legal moves of a position, as the lists of features that the model weighs.

The features come in groups. Each piece that can move has a group, which all its moves share, and
each move has a group of its own. A move's score is the sum over its two groups.
"""

from engine.board.bitboards import Bitboard, Square
from engine.board.moves import MAX_MOVES, Move, MoveList
from engine.board.position import Position
from engine.native import Array, Float32, Int32, Record, UInt64, array, inline, record
from engine.people.attack_maps import AttackMaps
from engine.people.features import LANES, PAST_MOVES
from engine.people.move_scores import MoveScores
from engine.people.recent import RecentMoves

MAX_GROUPS = 64 + MAX_MOVES
# Even on a full board, one group of features (a piece's or a move's) has fewer entries than this in
# each of the lists `Choice.contextual` and `Choice.plain`.
_MOST_IN_GROUP = 384
# The moves are compared with each other by three scores: the static evaluation, the score after
# captures, and the score after a shallow search for tactics.
STATIC, CAPTURES, TACTICS = range(SCORE_KINDS := 3)


@record
class Lanes(Record):
    """A SIMD vector with one number for each of `features.CONTEXTS`, such as the rating."""

    values: Array[Float32] = array(LANES)


@record
class Cells(Record):
    """The indices of the weights that apply. Each is a cell of some feature's table.

    Each movable piece and each move has a group of cells. The cells of group `n` are those from
    `starts[n]` up to `starts[n + 1]`.
    """

    count: int
    starts: Array[Int32] = array(MAX_GROUPS + 1)
    cells: Array[Int32] = array(MAX_GROUPS * _MOST_IN_GROUP)


@record
class ScoreSummary(Record):
    """The scores from a shallow search of each move, arranged so that moves can be compared.

    `best_from` and `best_to` hold the best score of any move from or to each square, and
    `best_material` is the best lead in material after any move. All three use the results of the
    search for tactics. `present` is the static evaluation before any move, and `material` is the
    lead in material before any move. `passing` holds the scores of a null move.
    """

    by_move: Array[Array[Int32]] = array(SCORE_KINDS, MAX_MOVES)
    best: Array[int] = array(SCORE_KINDS)
    best_from: Array[Int32] = array(64)
    best_to: Array[Int32] = array(64)
    best_material: int
    present: int
    material: int
    passing: MoveScores


@record
class PastMove(Record):
    """One of the last few moves of the game.

    `mover` is the piece type, and `kind` is 1 for a capture, plus 2 for a check. The bitboards hold
    the piece's attacks from its origin and from its target. Both are empty if the piece is no
    longer on the target square.
    """

    origin: Square
    target: Square
    mover: int
    kind: int
    old_attacks: Bitboard
    new_attacks: Bitboard


@record
class Choice(Record):
    """The working memory for predicting a person's move in one position.

    `recent.positions[0]` is the position in which the person must move, and `maps` hold the attacks
    in that position. `earlier_maps` hold the attacks one ply earlier, and `last_turn_maps` two
    plies earlier. `patterns.find_patterns` fills `pattern_keys` and `file_keys`.
    """

    contexts: Lanes
    recent: RecentMoves
    moves: MoveList
    scores: ScoreSummary
    maps: AttackMaps
    earlier_maps: AttackMaps
    last_turn_maps: AttackMaps
    past_moves: Array[PastMove] = array(PAST_MOVES)
    pattern_keys: Array[UInt64] = array(5)
    file_keys: Array[UInt64] = array(8)
    group_count: int
    origin_groups: Array[Int32] = array(64)
    first_move_group: int
    contextual: Cells
    plain: Cells


@record
class Candidate(Record):
    """One move, with the facts that several of its features need.

    `maps` hold the attacks after the move. For castling, `target` is where the king lands. `mover`
    and `victim` are piece types. `kind` is 1 for a capture, plus 2 for a check. The last three
    fields are 0 or 1 and not booleans, because they index the features' tables.
    """

    after: Position
    maps: AttackMaps
    move: Move
    origin: Square
    target: Square
    mover: int
    victim: int
    old_attacks: Bitboard
    new_attacks: Bitboard
    old_danger: int
    new_danger: int
    loss: int  # This is the best move's score after tactics, minus this move's.
    exchange: int
    kind: int
    captures: int
    checks: int
    is_safe: int


@inline
def position_of(choice: Choice) -> Position:
    return choice.recent.positions[0]


@inline
def add(choice: Choice, cell: int) -> None:
    """Count a feature of the piece or move that is being described.

    The feature's weight depends on `choice.contexts`, such as the rating and the game phase.
    """
    choice.contextual.cells[choice.contextual.count] = cell
    choice.contextual.count += 1


@inline
def add_plain(choice: Choice, cell: int) -> None:
    choice.plain.cells[choice.plain.count] = cell
    choice.plain.count += 1


@inline
def close_group(choice: Choice) -> None:
    choice.group_count += 1
    choice.contextual.starts[choice.group_count] = choice.contextual.count
    choice.plain.starts[choice.group_count] = choice.plain.count
