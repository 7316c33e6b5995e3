"""Every tunable number and switch of the search, with its range, SPSA step and meaning.

`setoption` changes any of them at run time, and `plumbline --dev` lists them all. Margins are in
centipawns. Reductions and other fractions are in 1024ths (`UNIT`). A name that starts with
`reduce_` increases the late move reduction, and one that starts with `spare_` decreases it.
"""

from typing import Any, NamedTuple

from engine.native import Int32, Record, record

UNIT_BITS = 10
UNIT = 1 << UNIT_BITS


class Parameter(NamedTuple):
    default: int
    low: int
    high: int
    step: int  # This is the SPSA step size, or 0 if SPSA should not tune this parameter.
    meaning: str
    # This is false for a switch that can change the score that the search returns.
    exact: bool = True


def tunable(default: int, low: int, high: int, step: int, meaning: str) -> Any:
    return Parameter(default, low, high, step, meaning)


def switch(meaning: str, *, exact: bool = False) -> Any:
    return Parameter(1, 0, 1, 0, meaning, exact)


# Each parameter has one line, however long, so that the list is easy to scan and to grep.
# ruff: noqa: E501
# fmt: off
class Parameters(Record):
    quiescence: Int32 = switch("Search captures at depth 0 until the position is quiet (quiescence search)", exact=True)
    principal_variation_search: Int32 = switch("Try later moves with a null window first (PVS)", exact=True)
    mate_distance_pruning: Int32 = switch("Skip lines longer than a known mate", exact=True)
    table_moves: Int32 = switch("Try the transposition table's (TT) move first", exact=True)
    table_scores: Int32 = switch("Use the TT's scores and evaluations")
    tt_depth_per_age: Int32 = tunable(4, 1, 8, 0, "Plies of depth that a TT entry loses for each search since it was stored, when choosing one to replace")
    tt_depth_slack: Int32 = tunable(3, 0, 8, 0, "Plies by which a new result may be shallower than the entry that it replaces")
    tt_pv_slack: Int32 = tunable(2, 0, 6, 0, "Added to tt_depth_slack at a node that is or was on the PV")
    tt_halfmove_limit: Int32 = tunable(90, 60, 100, 0, "The halfmove clock from which TT scores no longer cut off")
    tt_surprise_depth: Int32 = tunable(5, 0, 12, 0, "Up to this depth, a TT score that contradicts the expected node type does not cut off")
    tt_cutoff_bonus: Int32 = tunable(501, 0, 2048, 100, "Share of the history bonus for a quiet move that cuts off from the TT")
    tt_cutoff_penalty: Int32 = tunable(166, 0, 2048, 120, "Share of the history penalty for an early quiet move that the TT refutes")
    tt_shallow_margin: Int32 = tunable(196, 40, 600, 30, "How far below alpha a TT score one ply too shallow must be to cut off")
    fail_high_damping: Int32 = tunable(896, 0, 2000, 200, "The share of a fail-high score's excess over beta that is removed, divided by depth + 2")
    repetition_ahead: Int32 = switch("Cut off if a draw reaches beta and one move repeats a position (upcoming repetition)")
    fifty_move_damping: Int32 = switch("Shrink the evaluation as the fifty-move count grows")
    fifty_move_fade: Int32 = tunable(311, 100, 600, 30, "The share of the evaluation that each ply of the halfmove clock removes, in 65536ths")
    standard_draws: Int32 = switch("Shrink the evaluation in endings that are known to be drawn")
    standard_draw_share: Int32 = tunable(160, 0, 1024, 0, "The share of the evaluation that is kept in a known draw with one pawn")

    aspiration: Int32 = switch("Search the root in a window around the last score", exact=True)
    aspiration_depth: Int32 = tunable(4, 2, 8, 0, "The first depth that uses an aspiration window")
    aspiration_window: Int32 = tunable(5, 4, 40, 2, "Half the width of the first aspiration window")
    aspiration_growth: Int32 = tunable(355, 200, 1200, 60, "The share by which a window grows after it fails")
    aspiration_score_scale: Int32 = tunable(12000, 4000, 40000, 1500, "The window is wider by the score squared, divided by this")
    aspiration_memory: Int32 = tunable(309, 0, 900, 50, "The weight of earlier depths in the score at the window's centre")
    aspiration_reduction: Int32 = switch("Search a ply less after each fail high at the root")
    aspiration_reduction_limit: Int32 = tunable(3, 1, 6, 0, "The largest reduction after fail highs at the root, in plies")

    history: Int32 = switch("Order moves by the history tables and the killer move", exact=True)
    history_bonus_per_ply: Int32 = tunable(312, 50, 500, 25, "The history bonus for the best move, for each ply of depth")
    history_bonus_offset: Int32 = tunable(12, 0, 300, 25, "Subtracted from each history bonus and penalty")
    history_bonus_limit: Int32 = tunable(2700, 500, 4000, 200, "The largest history bonus")
    history_penalty_per_ply: Int32 = tunable(424, 50, 600, 25, "The penalty for a move tried before the best, for each ply of depth")
    history_penalty_limit: Int32 = tunable(1760, 500, 4000, 200, "The largest history penalty")
    history_penalty_decay: Int32 = tunable(87, 0, 250, 15, "How fast the penalty falls for moves tried later")
    research_bonus: Int32 = tunable(415, 0, 2048, 100, "Share of the bonus or penalty after a reduced move is searched again")
    history_surprise_margin: Int32 = tunable(12, 10, 200, 12, "A score this far above beta gets the history bonus of one more ply")
    refutation_bonus: Int32 = tunable(952, 0, 2048, 100, "Share of the history bonus for the opponent's last move when a PV or cut node fails low")
    expected_refutation_bonus: Int32 = tunable(250, 0, 1024, 60, "Share of the history bonus for the opponent's last move when an all node fails low")
    history_memory: Int32 = tunable(730, 512, 1024, 40, "The share of the main history that is kept from one move to the next")
    history_late_bonus: Int32 = tunable(54, 0, 150, 25, "Extra share of the bonus for each move tried before the best")
    history_late_moves: Int32 = tunable(7, 1, 16, 0, "The most moves that count for history_late_bonus")
    history_behind_discount: Int32 = tunable(197, 0, 768, 90, "Share taken off the bonus when the evaluation was below beta")
    history_early_moves: Int32 = tunable(3, 1, 16, 0, "How many of a node's first moves can get tt_cutoff_penalty")
    refutation_margin: Int32 = tunable(45, 0, 200, 0, "How far below a static evaluation a fail low must be to count as unforeseen")
    unforeseen_refutation_bonus: Int32 = tunable(223, 0, 1024, 100, "Extra share of the history bonus for each of the last two evaluations that a fail low contradicts")
    capture_refutation_bonus: Int32 = tunable(177, 0, 1024, 110, "Share of the bonus for a capture after which the node fails low")
    evaluation_history: Int32 = tunable(17, 0, 30, 2, "History for a quiet move, for each centipawn of evaluation that it gains")
    evaluation_history_limit: Int32 = tunable(833, 200, 2500, 120, "The largest bonus or penalty from evaluation_history")
    victim_weight: Int32 = tunable(19, 4, 40, 2, "A capture's ordering score for each centipawn of its victim (MVV)")
    sure_gain_weight: Int32 = tunable(23, 0, 100, 6, "A capture's ordering score for each centipawn that it still wins after a recapture")
    recapture_order_bonus: Int32 = tunable(3757, 0, 20000, 1000, "Ordering bonus for capturing the piece that has just moved")
    capture_history_slack: Int32 = tunable(24, 0, 80, 4, "Centipawns that a good capture may lose, for each 1024 of its history")
    check_order_bonus: Int32 = tunable(19210, 0, 40000, 1000, "Ordering bonus for a quiet check")
    attack_order_bonus: Int32 = tunable(9830, 0, 30000, 1500, "Ordering bonus for a quiet move that attacks a more valuable piece")
    loose_attack_order_bonus: Int32 = tunable(4722, 0, 20000, 1000, "Ordering bonus for attacking an undefended piece, or advancing a passed pawn")
    pawn_threat_order: Int32 = tunable(11093, 0, 30000, 1000, "Ordering bonus for moving a piece that a less valuable one attacks")
    flight_order_bonus: Int32 = tunable(3774, 0, 20000, 1000, "Ordering bonus for moving an attacked, undefended piece")
    rescue_order_bonus: Int32 = tunable(7400, 0, 30000, 1500, "Ordering bonus for defending an attacked, undefended piece")
    exposed_order_penalty: Int32 = tunable(13502, 0, 50000, 3000, "Ordering penalty for moving to a square that a less valuable piece attacks")
    unguarded_order_penalty: Int32 = tunable(10253, 0, 30000, 1800, "Ordering penalty for moving to an attacked square with no defender")
    hanging_order_penalty: Int32 = tunable(6638, 0, 30000, 1800, "Ordering penalty for leaving another piece hanging")
    retreat_order_penalty: Int32 = tunable(3526, 0, 20000, 1000, "Ordering penalty for undoing one's own last move")

    correction: Int32 = switch("Correct the evaluation by its past errors (correction history)")
    correction_rate: Int32 = tunable(529, 50, 2000, 35, "How fast corrections are learnt: 128ths of the error times the depth")
    correction_bonus_limit: Int32 = tunable(796, 200, 8000, 170, "The largest step of a correction, out of 16384")
    pawn_correction: Int32 = tunable(185, 0, 800, 35, "Weight of the pawn correction history")
    piece_correction: Int32 = tunable(211, 0, 800, 35, "Weight of the correction histories of each side's non-pawn pieces")
    minor_correction: Int32 = tunable(197, 0, 800, 35, "Weight of the correction history of the kings, knights and bishops")
    major_correction: Int32 = tunable(198, 0, 800, 35, "Weight of the correction history of the kings, rooks and queens")
    region_correction: Int32 = tunable(66, 0, 800, 30, "Weight of the correction histories of nine regions of the board")
    region_correction_pieces: Int32 = tunable(8, 2, 32, 0, "The fewest pieces, including pawns and kings, at which the region corrections apply")
    complexity_limit: Int32 = tunable(71, 10, 400, 10, "The cap on complexity, which is the size of the evaluation's correction")
    continuation_correction: Int32 = tunable(287, 0, 800, 35, "Weight of the correction history of the last two moves")
    follow_up_correction: Int32 = tunable(165, 0, 800, 35, "Weight of the correction history of the opponent's last two moves")

    reverse_futility: Int32 = switch("Cut off when the evaluation is far above beta (reverse futility pruning, RFP)")
    reverse_futility_depth: Int32 = tunable(8, 3, 14, 1, "The greatest depth for RFP")
    reverse_futility_margin: Int32 = tunable(37, 10, 160, 7, "RFP's margin for each ply")
    reverse_futility_improving: Int32 = tunable(21, 0, 160, 10, "Less RFP margin when the evaluation is improving")
    reverse_futility_complexity: Int32 = tunable(158, 0, 1200, 90, "More RFP margin, as a share of the complexity")
    reverse_futility_history: Int32 = tunable(1, 0, 6, 0, "More RFP margin for each 1024 of the last move's history")
    reverse_futility_former_pv: Int32 = tunable(14, 0, 100, 6, "More RFP margin for each ply, at a former PV node")
    reverse_futility_phase: Int32 = tunable(30, 0, 60, 6, "The share by which the RFP margin grows for each point of phase above 12")
    reverse_futility_threats: Int32 = tunable(12, 0, 50, 3, "More RFP margin if a piece is attacked, and less if none is")
    reverse_futility_growth: Int32 = tunable(5972, 0, 10000, 1200, "More RFP margin, times (depth - 1) * (depth - 2), in 1024ths")
    reverse_futility_tt: Int32 = tunable(8, 0, 60, 4, "More RFP margin for each ply, when the estimate is the TT's score")
    reverse_futility_capture: Int32 = tunable(11, 0, 60, 6, "Less RFP margin after a capture or a null move")

    razoring: Int32 = switch("Drop into quiescence when the evaluation is far below alpha")
    razoring_depth: Int32 = tunable(4, 1, 7, 0, "The greatest depth for razoring")
    razoring_margin: Int32 = tunable(241, 100, 600, 25, "Razoring's margin for each ply")

    null_move: Int32 = switch("Cut off if a reduced search after passing reaches beta (null move pruning, NMP)")
    null_move_depth: Int32 = tunable(3, 1, 6, 0, "The least depth for NMP")
    null_move_margin: Int32 = tunable(69, 0, 300, 18, "How far above beta the evaluation must be for NMP")
    null_move_margin_per_ply: Int32 = tunable(15, 0, 50, 3, "Less NMP margin for each ply")
    null_move_all_node_margin: Int32 = tunable(188, 0, 800, 45, "More NMP margin at an expected all node")
    null_move_reduction: Int32 = tunable(5695, 2000, 7000, 300, "The reduction of the search after a null move")
    null_move_reduction_per_ply: Int32 = tunable(300, 100, 600, 30, "More NMP reduction for each ply of depth")
    null_move_surplus: Int32 = tunable(106, 60, 400, 20, "Centipawns above beta that add one ply to the NMP reduction")
    null_move_surplus_limit: Int32 = tunable(3, 0, 8, 0, "The most plies that null_move_surplus adds")
    null_move_verify_depth: Int32 = tunable(12, 4, 120, 0, "From this depth, a null move cutoff needs a verification search")

    probcut: Int32 = switch("Cut off if a capture beats beta by a margin in a shallow search (ProbCut)")
    probcut_depth: Int32 = tunable(5, 3, 9, 0, "The least depth for ProbCut")
    probcut_reduction: Int32 = tunable(4, 2, 6, 0, "The reduction of the ProbCut search, in plies")
    probcut_margin: Int32 = tunable(243, 60, 400, 18, "ProbCut's margin")
    probcut_improving: Int32 = tunable(49, 0, 150, 10, "Less ProbCut margin when the evaluation is improving")
    probcut_tt_margin: Int32 = tunable(234, 100, 700, 30, "The ProbCut margin for a TT score, when in check")

    internal_reduction: Int32 = switch("Search a ply less at a PV or cut node with no TT move (IIR)")
    internal_reduction_depth: Int32 = tunable(2, 2, 9, 0, "The least depth for IIR")
    internal_reduction_slack: Int32 = tunable(5, 2, 16, 0, "A TT move this many plies too shallow counts as none")

    hindsight: Int32 = switch("Adjust the parent's reduction once the evaluation is known")
    hindsight_margin: Int32 = tunable(78, 0, 250, 15, "A reduced move that loses this much evaluation is reduced a ply more")
    hindsight_reduction: Int32 = tunable(1, 1, 5, 0, "The least reduction, in plies, that hindsight adjusts")

    late_move_pruning: Int32 = switch("Skip the quiet moves that come late in the order (late move pruning, LMP)")
    late_move_base: Int32 = tunable(4962, 1000, 8000, 400, "The LMP move limit, in 1024ths of a move; it is halved when not improving")
    late_move_growth: Int32 = tunable(613, 400, 2000, 100, "Added to the LMP limit, times the depth squared")
    late_move_merit: Int32 = tunable(85, 0, 400, 40, "Added to the LMP limit for each 1024 of the move's ordering score")
    late_move_shortfall: Int32 = tunable(14, 0, 60, 7, "Taken off the LMP limit for each centipawn that the estimate is below alpha")
    late_move_shortfall_limit: Int32 = tunable(100, 20, 400, 0, "The most centipawns that count for late_move_shortfall")
    late_move_threatened: Int32 = tunable(955, 0, 4000, 350, "Added to the LMP limit when a piece is attacked")

    futility: Int32 = switch("Skip moves that cannot raise the evaluation to alpha (futility pruning)")
    futility_depth: Int32 = tunable(7, 2, 14, 1, "The greatest depth for futility pruning")
    futility_margin: Int32 = tunable(45, 0, 300, 15, "The futility margin for a quiet move")
    futility_margin_per_ply: Int32 = tunable(43, 10, 200, 10, "More futility margin for each ply of the move's reduced depth")
    futility_check_margin: Int32 = tunable(304, 0, 600, 50, "More futility margin for a check")
    futility_history: Int32 = tunable(5, 0, 16, 1, "More futility margin for each 1024 of history")
    futility_threat_score: Int32 = tunable(3, 0, 16, 1, "More futility margin for each 1024 of the move's threat score")
    futility_pv: Int32 = tunable(10, 0, 150, 12, "More futility margin at a PV node")
    capture_futility_depth: Int32 = tunable(5, 0, 8, 0, "The greatest depth at which a good capture can be futile")
    capture_futility_margin: Int32 = tunable(104, 30, 300, 14, "A good capture's futility margin for each ply, beyond the victim's value")
    bad_capture_futility: Int32 = tunable(87, 30, 300, 14, "A losing capture's futility margin for each ply")

    history_pruning: Int32 = switch("Skip quiet moves with a bad history")
    history_pruning_depth: Int32 = tunable(5, 1, 9, 0, "The reduced depth from which history pruning stops")
    history_pruning_margin: Int32 = tunable(5015, 800, 9000, 400, "How far below zero the history must be for pruning, for each ply")
    history_pruning_threat_score: Int32 = tunable(294, 0, 2048, 120, "The share of the move's threat score that is added to its history")

    exchange_pruning: Int32 = switch("Skip moves that lose material by static exchange evaluation (SEE)")
    quiet_exchange_margin: Int32 = tunable(30, 5, 80, 4, "What a quiet move may lose, times its reduced depth squared")
    quiet_exchange_history: Int32 = tunable(2, 0, 16, 1, "Added to what a quiet move may lose, for each 1024 of history")
    noisy_exchange_margin: Int32 = tunable(137, 30, 220, 10, "What a capture may lose, for each ply")
    noisy_exchange_history: Int32 = tunable(13, 0, 40, 3, "Added to what a capture may lose, for each 1024 of history")

    singular_extension: Int32 = switch("Extend a TT move that is far better than all the others")
    singular_depth: Int32 = tunable(6, 2, 10, 1, "The least depth for the singular search")
    singular_table_slack: Int32 = tunable(3, 1, 6, 0, "Plies by which the TT entry may be too shallow for the singular search")
    singular_margin: Int32 = tunable(600, 300, 4000, 130, "How far below the TT score the other moves must stay, in 1024ths of a centipawn for each ply")
    double_extension: Int32 = switch("Extend a singular move by two or three plies if the other moves fail low by a large margin")
    double_extension_margin: Int32 = tunable(3, 0, 80, 4, "How far the singular search must fail low for a double extension")
    triple_extension_margin: Int32 = tunable(73, 20, 300, 15, "How far the singular search must fail low for a triple extension of a quiet move")
    pv_double_extension_margin: Int32 = tunable(123, 0, 500, 25, "Added to the double and triple extension margins at a PV node")
    singular_former_pv_margin: Int32 = tunable(640, 0, 3000, 130, "Added to singular_margin at a former PV node")
    extension_shuffle_plies: Int32 = tunable(6, 2, 30, 0, "Reversible plies after which moving the same piece again is not extended")
    recapture_extension: Int32 = switch("Extend a TT move that recaptures on the PV")
    double_extension_limit: Int32 = tunable(8, 1, 16, 0, "The most double extensions in one line")
    negative_extension: Int32 = switch("Reduce a TT move that is not singular, at a cut node or above beta")
    negative_extension_plies: Int32 = tunable(2, 1, 3, 0, "The size of the negative extension, in plies")
    multi_cut: Int32 = switch("Cut off if another move also beats beta in the singular search")
    shallow_singular_margin: Int32 = tunable(63, 0, 300, 15, "Below singular_depth, extend a cut node's TT move if the evaluation is this far below alpha")
    extension_ply_factor: Int32 = tunable(2, 1, 4, 0, "No line is extended past this many times the root's depth")

    late_move_reductions: Int32 = switch("Search later moves less deeply (late move reductions, LMR)")
    quiet_reduction_base: Int32 = tunable(1259, -500, 2000, 100, "The reduction of a quiet move")
    quiet_reduction_growth: Int32 = tunable(385, 200, 800, 25, "More reduction of a quiet move, times log(depth) * log(move number)")
    noisy_reduction_base: Int32 = tunable(148, -1500, 1500, 120, "The reduction of a capture or a promotion")
    noisy_reduction_growth: Int32 = tunable(250, 100, 700, 30, "More reduction of a capture or promotion, times log(depth) * log(move number)")
    reduce_cut_node: Int32 = tunable(2056, 0, 3000, 160, "More reduction at an expected cut node")
    reduce_cut_node_without_move: Int32 = tunable(824, 0, 2000, 130, "More reduction at a cut node that has no TT move")
    reduce_not_improving: Int32 = tunable(1181, 0, 2000, 130, "More reduction when the evaluation is not improving")
    reduce_noisy_table_move: Int32 = tunable(710, 0, 2000, 130, "More reduction for a quiet move when the TT move is a capture")
    reduce_after_cutoffs: Int32 = tunable(1038, 0, 2000, 130, "More reduction when the next ply has often failed high")
    reduce_cutoff_count: Int32 = tunable(3, 1, 8, 0, "The number of cutoffs at the next ply from which reduce_after_cutoffs applies")
    reduce_after_best: Int32 = tunable(532, 0, 2000, 130, "More reduction once a move has raised alpha")
    reduce_table_fail_low: Int32 = tunable(1025, 0, 2000, 130, "More reduction at a former PV node whose TT score is at most alpha")
    reduce_below_alpha: Int32 = tunable(6, 0, 16, 1, "More reduction for a quiet move, for each centipawn below alpha")
    reduce_below_alpha_limit: Int32 = tunable(56, 16, 200, 10, "The most centipawns that count for reduce_below_alpha")
    reduce_after_singular: Int32 = tunable(631, 0, 2000, 130, "More reduction when the TT move was singular")
    reduce_first_move_depth: Int32 = tunable(4, 2, 16, 0, "From this depth, a cut node's first move loses a ply if it is quiet and not the TT move")
    spare_killer: Int32 = tunable(757, 0, 2000, 130, "Less reduction for the killer")
    spare_complexity: Int32 = tunable(13, 0, 30, 2, "Less reduction for each centipawn of complexity")
    spare_pv: Int32 = tunable(607, 0, 2500, 130, "Less reduction at a PV node")
    spare_former_pv: Int32 = tunable(1186, 0, 2500, 130, "Less reduction at a node that is or was on the PV")
    spare_deep_tt: Int32 = tunable(486, 0, 2500, 130, "Less reduction at a current or former PV node whose TT entry is deep enough")
    spare_check: Int32 = tunable(351, 0, 2500, 130, "Less reduction for a check")
    spare_quiet_history: Int32 = tunable(59, 20, 300, 12, "Less reduction for each 1024 of a quiet move's history")
    spare_threat_score: Int32 = tunable(34, 0, 200, 10, "Less reduction for each 1024 of a quiet move's threat score")
    spare_noisy_history: Int32 = tunable(128, 20, 400, 18, "Less reduction for each 1024 of a capture's history")
    spare_evasion: Int32 = tunable(305, 0, 2000, 160, "Less reduction when in check")
    spare_reduced_line: Int32 = tunable(132, 0, 600, 60, "Less reduction for each ply by which the last move was reduced")
    spare_reduced_line_plies: Int32 = tunable(4, 1, 8, 0, "The most plies that count for spare_reduced_line")
    deeper_margin: Int32 = tunable(28, 10, 150, 8, "A reduced move that beats the best by this much is searched again a ply deeper")
    deeper_margin_per_ply: Int32 = tunable(1, 0, 8, 0, "Added to deeper_margin for each ply")
    shallower_margin: Int32 = tunable(10, 0, 40, 2, "A reduced move that beats the best by less than this is searched again a ply shallower")

    quiescence_pruning: Int32 = switch("Skip hopeless captures in quiescence")
    quiescence_margin: Int32 = tunable(56, 30, 400, 18, "What a capture may gain beyond its victim (delta pruning)")
    quiescence_exchange: Int32 = tunable(38, 0, 150, 12, "What a capture may lose by SEE and still be tried in quiescence, or be ordered as a good capture")
    quiescence_history: Int32 = tunable(4, 0, 30, 3, "Added to quiescence_margin and quiescence_exchange for each 1024 of capture history")
    quiescence_check_margin: Int32 = tunable(116, 0, 500, 35, "Added to quiescence_margin for a capture that checks")
    quiescence_shortfall_share: Int32 = tunable(460, 0, 1024, 130, "The share of the way to alpha that a capture must win by SEE")
    quiescence_moves: Int32 = tunable(3, 1, 8, 0, "Moves after which only recaptures and promotions are tried")
    lazy_evaluation: Int32 = switch("In quiescence, estimate the evaluation from material after losing a piece")
    lazy_margin: Int32 = tunable(225, 0, 600, 30, "How far below alpha the estimate must be for lazy evaluation")
    lazy_phase: Int32 = tunable(6, 0, 24, 0, "The least phase for lazy evaluation, out of 24")

    clock_horizon: Int32 = tunable(21, 8, 50, 2, "The number of moves that the clock is divided by")
    clock_increment_share: Int32 = tunable(745, 300, 1024, 50, "The share of the increment that is added to a move's time")
    clock_soft_share: Int32 = tunable(695, 300, 1400, 50, "The soft limit, as a share of a move's time")
    clock_hard_factor: Int32 = tunable(8016, 2000, 16000, 300, "The hard limit, as a share of a move's time")
    clock_unstable: Int32 = tunable(664, 0, 2000, 100, "Added to clock_stable when the best move has just changed")
    clock_falling: Int32 = tunable(18, 0, 40, 2, "More time for each centipawn that the score falls")
    clock_node_share: Int32 = tunable(2063, 0, 2500, 120, "How strongly the best move's share of the nodes scales the time")
    clock_usual_node_share: Int32 = tunable(747, 400, 950, 30, "The best move's share of the nodes at which the time is unchanged")
    clock_share_nodes: Int32 = tunable(12000, 100, 1000000, 0, "Above this many nodes, the best move's share of them is raised to a power")
    clock_share_growth: Int32 = tunable(360, 0, 1024, 0, "What each doubling of the nodes beyond clock_share_nodes adds to that power")
    clock_stable: Int32 = tunable(776, 500, 1024, 30, "The factor on the time when the best move has long been the same")
    clock_stability_decay: Int32 = tunable(695, 300, 900, 35, "The share of clock_unstable that is left after each stable depth")
    clock_trend_memory: Int32 = tunable(682, 0, 900, 45, "The weight of earlier depths in the score that a fall is measured from")
    clock_trend_floor: Int32 = tunable(875, 600, 1024, 25, "The least factor on the time for a rising score")
    clock_trend_limit: Int32 = tunable(1679, 1024, 2500, 75, "The greatest factor on the time for a falling score")
    clock_review_depth: Int32 = tunable(6, 1, 12, 0, "The first depth at which the search's progress changes the soft limit")
    clock_sudden_death: Int32 = tunable(1536, 1024, 3000, 100, "The factor on clock_horizon when there is no increment")
    clock_most_share: Int32 = tunable(716, 300, 950, 0, "The most of the clock that one move may take")
    clock_leader_change: Int32 = tunable(144, 0, 600, 30, "More time for each change of best move within a depth")
    clock_last_move_fall: Int32 = tunable(287, 0, 1024, 50, "The weight of the fall in the score since the last move")
    clock_horizon_shrinkage: Int32 = tunable(752, 0, 1000, 100, "How far clock_horizon shrinks as pieces leave the board")
    clock_fewest_pieces: Int32 = tunable(11, 8, 32, 0, "The number of pieces, including pawns and kings, at which clock_horizon stops shrinking")
    clock_living_increments: Int32 = tunable(100, 10, 400, 0, "clock_horizon shrinks in full only once the clock holds at most this many increments")
# fmt: on


# The declarations must be collected here, before `record` replaces them with fields.
PARAMETERS = {name: p for name, p in vars(Parameters).items() if isinstance(p, Parameter)}
record(Parameters)


def default_parameters() -> Parameters:
    return Parameters(**{name: parameter.default for name, parameter in PARAMETERS.items()})
