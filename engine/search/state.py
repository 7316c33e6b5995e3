"""The search's data: `Worker` belongs to one thread, and `Shared` is common to all threads."""

from engine.board.bitboards import EMPTY, Bitboard
from engine.board.draws import FIFTY_MOVES
from engine.board.moves import MAX_MOVES, Move
from engine.board.pieces import PIECE_COUNT, Color
from engine.board.position import Position
from engine.board.zobrist import Key
from engine.evaluation.cache import EvaluationCache
from engine.evaluation.pairs import Pairs
from engine.evaluation.weight_layout import Weights
from engine.native import Array, AtomicFlag, Int16, Record, Ref, UInt16, array, inline, record
from engine.search.parameters import Parameters
from engine.search.partial_keys import PART_COUNT, SLOT_COUNT, PartialKeys
from engine.search.sampling import Sampler
from engine.search.scores import MAX_PLY, Score
from engine.search.threat_map import ThreatScores
from engine.search.tt import TranspositionTable, TTData
from engine.syzygy.layout import Directory

MAX_TRIED = 32
# At most this many position keys of the game are kept. Because of the fifty-move rule, older
# positions do not matter for repetition.
MAX_GAME_KEYS = FIFTY_MOVES + 1
# `Node.move` has this value for a null move. It encodes b1b1, which is never legal.
NULL_MOVE = 65
# `Node.threats` has this value when it has not been computed. A computed value is never empty,
# because the enemy king always attacks some square.
UNKNOWN_THREATS = EMPTY


@record
class ContinuationHistory(Record):
    """A score for each move, by piece and target square, when it follows one particular move."""

    by_move: Array[Array[Int16]] = array(PIECE_COUNT, 64)


@record
class Histories(Record):
    """One thread's history tables, which last for the whole game. See `history`."""

    # The indices are the side to move, two bits that say whether the move's origin and target are
    # attacked, and the origin and target squares as one number.
    quiet: Array[Array[Array[Int16]]] = array(2, 4, 64 * 64)
    # The indices are the piece, the target square, the captured piece type, and whether the target
    # is defended.
    noisy: Array[Array[Array[Array[Int16]]]] = array(PIECE_COUNT, 64, 7, 2)
    # The indices describe the earlier move: whether it was noisy, its piece and its target square.
    continuation: Array[Array[Array[ContinuationHistory]]] = array(2, PIECE_COUNT, 64)
    continuation_correction: Array[Array[ContinuationHistory]] = array(PIECE_COUNT, 64)
    after_no_move: ContinuationHistory  # This table is used after a null move. It is always zero.


@record
class PVLine(Record):
    length: int
    moves: Array[UInt16] = array(MAX_PLY)


@record
class Node(Record):
    """One entry of the search stack: a position on the path from the root, and its current move.

    The record is padded to whole cache lines, which keeps the vector copies of positions aligned.
    """

    pos: Position
    pairs: Pairs
    partial_keys: PartialKeys
    # `pairs` holds the evaluation's piece-pair sums for the position that has this key. If the key
    # differs from `pos.key`, the sums are out of date.
    pairs_key: Key
    parent: Ref["Node"]
    child: Ref["Node"]
    ply: int
    evaluation: Score  # This is the corrected static evaluation, or NO_SCORE in check.
    threats: Bitboard  # The opponent attacks these squares.
    killer: Move
    excluded: Move  # This is the move that a singular search skips, or NO_MOVE.
    cutoffs: int  # This counts the recent beta cutoffs at this ply.
    double_extensions: int
    # The remaining fields describe the move that is being searched from this node.
    move: Move
    move_number: int  # The first move has the number 1.
    move_is_quiet: bool
    piece: int
    history: int  # This is the move's score in the quiet history or the capture history.
    threat_score: int  # See `threat_map`. This is 0 for the TT move, the killer and noisy moves.
    # This is the reduction in plies during a reduced search of the move, and 0 at other times.
    reduction: int
    continuation: Ref[ContinuationHistory]
    continuation_correction: Ref[ContinuationHistory]
    pv: PVLine
    padding: Array[int] = array(6)


@record
class Tried(Record):
    """The moves of a node that did not raise alpha. They get a history penalty."""

    count: int
    moves: Array[UInt16] = array(MAX_TRIED)


@record
class Visit(Record):
    """The local variables of one call of the search.

    They are separate from `Node` because a singular search visits the same node recursively.
    """

    depth: int
    alpha: Score
    beta: Score
    is_pv: bool
    cut_node: bool  # This is true if the node is expected to fail high.
    tt: TTData
    raw_evaluation: Score
    # This is the best guess at the node's value: the static evaluation, or the TT score if its
    # bound shows that it is more accurate.
    estimate: Score
    improving: bool
    has_singular_move: bool
    moves_seen: int
    best_score: Score
    best_move: Move
    ceiling: Score  # After a tablebase probe finds a loss, this is an upper bound on the score.
    quiets: Ref[Tried]
    noisies: Ref[Tried]


@record
class RootMove(Record):
    """A legal move at the root, with its latest score and PV."""

    move: Move
    # This is the move's rank by the tablebases, where 0 is best. The search chooses only among
    # moves of equal rank.
    rank: int
    score: Score
    usual_score: Score  # This is a running average of the score over the iterations.
    bound: int
    depth: int
    seldepth: int
    nodes: int
    mates_quickly: bool  # This is true if the move is proven to mate in one or two.
    pv: PVLine


@record
class Deepening(Record):
    """The state of iterative deepening between two aspiration windows."""

    depth: int
    completed_depth: int
    line: int  # This is the index of the MultiPV line that is being searched.
    line_count: int
    window_is_open: bool
    alpha: Score
    beta: Score
    margin: int
    fail_highs: int
    leader_changes: int  # This counts how often the best move has changed in this search.
    score: Score  # This is the result of the search with the last aspiration window.
    current_move: Move
    current_move_number: int


@record
class Probing(Record):
    """The settings for tablebase probes. If all are zero, the search does not probe."""

    piece_limit: int
    # A position with exactly `piece_limit` pieces is probed only at this depth or more.
    least_depth: int
    fifty_move_rule: bool
    directory: Ref[Directory]


@record
class Shared(Record):
    """The state that all threads of one engine share."""

    # These are the correction histories. The indices are a part of the position (such as its
    # pawns), that part's hash key, and the side to move. Threads update them without locks, since a
    # lost update does little harm. The array fills whole cache lines, so writes to it do not
    # invalidate the cache lines of the fields that follow.
    corrections: Array[Array[Array[Int16]]] = array(PART_COUNT, SLOT_COUNT, 2)
    weights: Weights  # This field starts on a cache line, so no weight vector spans two lines.
    stop: AtomicFlag
    tt: TranspositionTable


@record
class Worker(Record):
    """All the state of one search thread."""

    # The first three fields fill whole cache lines, which keeps the arrays in them aligned.
    histories: Histories
    evaluation_cache: EvaluationCache
    stack: Array[Node] = array(MAX_PLY + 2)
    # This sentinel is the root's parent and also its own parent, so code can follow `parent` any
    # number of times without a bounds check.
    before_root: Node
    shared: Ref[Shared]
    params: Parameters
    threat_scores: ThreatScores  # These are computed from `params` at the start of each search.
    nodes: int
    node_limit: int
    grace_nodes: int  # Depth 1 ignores a request to stop until it has searched this many nodes.
    stopped: bool
    next_sample: int  # When `nodes` reaches this value, `sampler` gets its next position.
    sampler: Ref[Sampler]
    # During a null move verification search, null moves are not allowed before this ply.
    first_null_ply: int
    seldepth: int
    contempt: int
    root_side: Color
    probing: Probing
    tablebase_hits: int
    progress: Deepening
    root_index: int  # This is the index of the root position in `keys`.
    keys: Array[Key] = array(MAX_GAME_KEYS + MAX_PLY + 2)
    root_is_restricted: bool  # This is true if `root_moves` has only some of the legal moves.
    root_move_count: int
    root_moves: Array[RootMove] = array(MAX_MOVES)


@inline
def draw_score(worker: Worker, node: Node) -> Score:
    """Return the score of a draw for the side to move, allowing for contempt."""
    return -worker.contempt if node.pos.side == worker.root_side else worker.contempt
