"""Sampling of the positions that a search evaluates, for use as training data.

These are the positions on which the evaluation is really used, and they vary far more than the
positions that are played in games.
"""

from engine.board.exchange import see_ge
from engine.board.movegen import append_noisy_moves
from engine.board.moves import MoveList
from engine.board.position import Position
from engine.board.zobrist import Key, random_key
from engine.evaluation.families.endings import is_known_ending
from engine.native import Array, Record, array, inline, local, multiply_high, outline, record

MAX_SAMPLED = 4096
_HALVING_SCORE, _MOST_HALVINGS = 220, 3
_MIXER = random_key("sampling")


@record
class Sampler(Record):
    spacing: int  # This is the mean number of nodes between samples. 0 turns sampling off.
    count: int
    positions: Array[Position] = array(MAX_SAMPLED)
    # This is a hash table of the sampled positions' keys. It prevents most duplicates.
    kept: Array[Key] = array(MAX_SAMPLED)


@inline
def _is_quiet(pos: Position) -> bool:
    """Test that the side to move is not in check and cannot win material by SEE."""
    noisy = local(MoveList)
    noisy.count = 0
    append_noisy_moves(noisy, pos)
    for index in range(noisy.count):
        if see_ge(pos, noisy.moves[index], 1):
            return False
    return not pos.checkers


@inline
def _is_thinned_out(pos: Position, score: int) -> bool:
    """Decide pseudo-randomly whether to drop a position. A large score makes that more likely.

    A one-sided position is less useful for training than a balanced one, but costs as much to
    label with a score.
    """
    halvings = min(abs(score) // _HALVING_SCORE, _MOST_HALVINGS)
    return multiply_high(pos.key, 1 << halvings) != 0


@inline
def gap_after(sampler: Sampler, pos: Position) -> int:
    """Return a pseudo-random number of nodes to wait before the next sample.

    A fixed gap would tend to fall on the same kind of node each time.
    """
    return multiply_high(pos.key * _MIXER, 2 * sampler.spacing)


@outline
def offer(sampler: Sampler, pos: Position, score: int) -> int:
    """Keep `pos` if it is a good sample, and return how many nodes to wait for the next one."""
    place = pos.key & MAX_SAMPLED - 1
    if sampler.count == MAX_SAMPLED or sampler.kept[place] == pos.key:
        return 0
    if _is_thinned_out(pos, score) or is_known_ending(pos) or not _is_quiet(pos):
        return 0
    sampler.positions[sampler.count], sampler.kept[place] = pos, pos.key
    sampler.count += 1
    return gap_after(sampler, pos)
