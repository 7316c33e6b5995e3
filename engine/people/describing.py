"""Lists the legal moves of a position, and collects the features that predict a person's choice."""

from engine.board.bitboards import EMPTY, bit, rank_mask, squares
from engine.board.exchange import see_ge
from engine.board.movegen import list_legal_moves
from engine.board.moves import CASTLING, Move, castled_squares, kind_of, origin_of, target_of
from engine.board.pieces import BISHOP, KNIGHT, NO_PIECE_TYPE, PAWN, type_of
from engine.board.play import make_move
from engine.board.position import Position, captured_type, occupied_squares, pieces
from engine.evaluation.families.material import MAX_PHASE, game_phase
from engine.native import Array, inline, local, outline, popcount, sqrt
from engine.people.attack_maps import attacks_of, danger_of, map_attacks
from engine.people.attention import add_attention, add_origin_attention
from engine.people.calculation import add_calculation
from engine.people.choice import TACTICS, Candidate, Choice, close_group, position_of
from engine.people.continuation import add_continuation, recall_past_moves
from engine.people.judgement import add_judgement, add_rivals, advantage, summarise_scores
from engine.people.move_scores import MoveScores
from engine.people.patterns import add_patterns, find_patterns
from engine.people.placement import add_origin_features, add_target_features
from engine.people.preparation import add_preparation
from engine.people.tactics import add_contacts, add_king_features, add_lines, add_safety

# Ratings are clamped to this range, because the model was fitted on too few games outside it.
LOWEST_RATING, HIGHEST_RATING = 600, 2600
_MIDDLE_RATING, _RATING_UNIT = 1600, 500
# A move's exchange class is the number of these thresholds that its static exchange value reaches.
_EXCHANGE_STEPS = (-150, -25, 50, 200)
_EVEN_EXCHANGE = 2


@outline
def _read_contexts(choice: Choice, elo: int) -> None:
    """Compute the contexts, which are multipliers of the weights, such as the player's rating.

    They are in the order of `features.CONTEXTS`, and each is scaled to about -1 to 1.
    """
    pos, scores, lanes = position_of(choice), choice.scores, choice.contexts.values
    rating = (max(LOWEST_RATING, min(elo, HIGHEST_RATING)) - _MIDDLE_RATING) / _RATING_UNIT
    phase, lead = game_phase(pos) / MAX_PHASE, advantage(scores.best[TACTICS])
    minors = pieces(pos, pos.side, KNIGHT) | pieces(pos, pos.side, BISHOP)
    lanes[0] = 1
    lanes[1] = rating
    lanes[2] = (min(rating * rating, abs(rating)) - 0.3) / 2
    lanes[3] = 2 * phase - 1.4
    lanes[4] = max(1 - 3 * phase, 0.0) * 1.5 - 0.1
    lanes[5] = popcount(minors & rank_mask(pos.side, 0)) / 3 - 0.35
    lanes[6] = 1.5 * lead
    lanes[7] = 2 * abs(lead) - 0.6
    lanes[8] = 2 * advantage(max(scores.present - scores.passing.tactics - 100, 0)) - 0.3
    lanes[9] = 2 * advantage(max(scores.best[TACTICS] - scores.present, 0)) - 0.3
    lanes[10] = lanes[1] * lanes[3]
    lanes[11] = lanes[1] * lanes[7]
    lanes[12] = int(pos.checkers != 0)
    lanes[13] = 1.5 * advantage(scores.material)
    lanes[14] = (popcount(pos.by_type[PAWN]) - 12) / 8
    lanes[15] = (sqrt(choice.moves.count) - 5.5) / 3


@inline
def _exchange_class(pos: Position, move: Move) -> int:
    reached = 0
    while reached < len(_EXCHANGE_STEPS) and see_ge(pos, move, _EXCHANGE_STEPS[reached]):
        reached += 1
    return reached


@outline
def _examine(candidate: Candidate, choice: Choice, move: Move) -> None:
    pos, origin, target = position_of(choice), origin_of(move), target_of(move)
    if kind_of(move) == CASTLING:
        target = castled_squares(origin, target)[0]
    candidate.move, candidate.origin, candidate.target, candidate.after = move, origin, target, pos
    after = candidate.after
    make_move(after, move)
    map_attacks(candidate.maps, after)
    piece, landed = pos.piece_on[origin], after.piece_on[target]
    candidate.mover, candidate.victim = type_of(piece), captured_type(pos, move)
    candidate.old_attacks = attacks_of(piece, origin, occupied_squares(pos))
    candidate.new_attacks = attacks_of(landed, target, occupied_squares(after))
    candidate.old_danger = danger_of(choice.maps, piece, origin)
    candidate.new_danger = danger_of(candidate.maps, landed, target)
    candidate.exchange = _exchange_class(pos, move)
    candidate.is_safe = int(candidate.exchange >= _EVEN_EXCHANGE)
    candidate.captures = int(candidate.victim != NO_PIECE_TYPE)
    candidate.checks = int(after.checkers != 0)
    candidate.kind = candidate.captures + 2 * candidate.checks


@inline
def _survey(choice: Choice, scores: Array[MoveScores], elo: int) -> None:
    """Compute the facts that all the moves share."""
    pos, recent = position_of(choice), choice.recent
    list_legal_moves(choice.moves, pos)
    map_attacks(choice.maps, pos)
    map_attacks(choice.earlier_maps, recent.positions[min(recent.count, 1)])
    map_attacks(choice.last_turn_maps, recent.positions[min(recent.count, 2)])
    recall_past_moves(choice)
    find_patterns(choice)
    summarise_scores(choice, scores)
    _read_contexts(choice, elo)


@outline
def describe(choice: Choice, scores: Array[MoveScores], elo: int) -> None:
    """Collect every move's features. `choice.recent` and `scores` must describe the position."""
    _survey(choice, scores, elo)
    choice.group_count = choice.contextual.count = choice.plain.count = 0
    origins, candidate = EMPTY, local(Candidate)
    for index in range(choice.moves.count):
        origins |= bit(origin_of(choice.moves.moves[index]))
    for origin in squares(origins):
        choice.origin_groups[origin] = choice.group_count
        add_origin_features(choice, origin)
        add_origin_attention(choice, origin)
        close_group(choice)
    choice.first_move_group = choice.group_count
    for index in range(choice.moves.count):
        own = scores[index + 1]
        _examine(candidate, choice, choice.moves.moves[index])
        candidate.loss = choice.scores.best[TACTICS] - own.tactics
        add_target_features(choice, candidate)
        add_patterns(choice, candidate)
        add_attention(choice, candidate)
        add_continuation(choice, candidate)
        add_safety(choice, candidate)
        add_contacts(choice, candidate)
        add_lines(choice, candidate)
        add_king_features(choice, candidate)
        add_preparation(choice, candidate)
        add_judgement(choice, candidate, index, own)
        add_rivals(choice, candidate, own, scores)
        add_calculation(choice, candidate, own)
        close_group(choice)
