"""Every number that shapes the search, with its range and its step for tuning.

They are data: `setoption` changes any of them at run time, and `plumbline --dev` lists them all.
Margins are centipawns. Reductions and other fractions are in 1024ths.
"""

from typing import Any, NamedTuple

from engine.native import Int32, Record, record

UNIT_BITS = 10
UNIT = 1 << UNIT_BITS


class Parameter(NamedTuple):
    default: int
    low: int
    high: int
    step: int  # 0 for one that SPSA should leave alone
    exact: bool = True  # False for a switch that can make the search differ from the reference
    is_retired: bool = False  # accepted, for the scripts that set it, and without effect


def tunable(default: int, low: int, high: int, step: int) -> Any:
    return Parameter(default, low, high, step)


def switch(*, exact: bool = False) -> Any:
    return Parameter(1, 0, 1, 0, exact)


def retired(default: int, low: int, high: int) -> Any:
    return Parameter(default, low, high, 0, is_retired=True)


class Parameters(Record):
    quiescence: Int32 = switch(exact=True)
    principal_variation_search: Int32 = switch(exact=True)
    mate_distance_pruning: Int32 = switch(exact=True)
    table_moves: Int32 = switch(exact=True)
    table_scores: Int32 = switch()
    tt_depth_per_age: Int32 = tunable(4, 1, 8, 0)
    tt_depth_slack: Int32 = tunable(3, 0, 8, 0)
    tt_pv_slack: Int32 = tunable(2, 0, 6, 0)
    tt_halfmove_limit: Int32 = tunable(90, 60, 100, 0)
    tt_surprise_depth: Int32 = tunable(5, 0, 12, 0)
    tt_cutoff_bonus: Int32 = tunable(501, 0, 2048, 100)
    tt_cutoff_penalty: Int32 = tunable(166, 0, 2048, 120)
    tt_shallow_margin: Int32 = tunable(196, 40, 600, 30)
    cutoff_temper: Int32 = tunable(896, 0, 2000, 200)
    repetition_ahead: Int32 = switch()
    fifty_move_damping: Int32 = switch()
    fifty_move_fade: Int32 = tunable(300, 100, 600, 30)
    standard_draws: Int32 = switch()
    standard_draw_share: Int32 = tunable(160, 0, 1024, 0)

    aspiration: Int32 = switch(exact=True)
    aspiration_depth: Int32 = tunable(4, 2, 8, 0)
    aspiration_window: Int32 = tunable(9, 4, 40, 2)
    aspiration_growth: Int32 = tunable(355, 200, 1200, 60)
    aspiration_score_scale: Int32 = tunable(12000, 4000, 40000, 1500)
    aspiration_memory: Int32 = tunable(309, 0, 900, 50)
    aspiration_reduction: Int32 = switch()
    aspiration_reduction_limit: Int32 = tunable(3, 1, 6, 0)

    history: Int32 = switch(exact=True)
    history_bonus_per_ply: Int32 = tunable(309, 50, 500, 25)
    history_bonus_offset: Int32 = tunable(12, 0, 300, 25)
    history_bonus_limit: Int32 = tunable(2288, 500, 4000, 200)
    history_penalty_per_ply: Int32 = tunable(354, 50, 600, 25)
    history_penalty_limit: Int32 = tunable(1493, 500, 4000, 200)
    history_penalty_decay: Int32 = tunable(87, 0, 250, 15)
    research_bonus: Int32 = tunable(415, 0, 2048, 100)
    history_surprise_margin: Int32 = tunable(12, 10, 200, 12)
    refutation_bonus: Int32 = tunable(952, 0, 2048, 100)
    expected_refutation_bonus: Int32 = tunable(250, 0, 1024, 60)
    history_memory: Int32 = tunable(832, 512, 1024, 40)
    history_late_bonus: Int32 = tunable(54, 0, 150, 25)
    history_late_moves: Int32 = tunable(7, 1, 16, 0)
    history_behind_discount: Int32 = tunable(197, 0, 768, 90)
    history_early_moves: Int32 = tunable(3, 1, 16, 0)
    refutation_margin: Int32 = tunable(45, 0, 200, 0)
    unforeseen_refutation_bonus: Int32 = tunable(223, 0, 1024, 100)
    capture_refutation_bonus: Int32 = tunable(177, 0, 1024, 110)
    evaluation_history: Int32 = tunable(17, 0, 30, 2)
    evaluation_history_limit: Int32 = tunable(833, 200, 2500, 120)
    victim_weight: Int32 = tunable(19, 4, 40, 2)
    sure_gain_weight: Int32 = tunable(23, 0, 100, 6)
    recapture_order_bonus: Int32 = tunable(3757, 0, 20000, 1000)
    capture_history_slack: Int32 = tunable(24, 0, 80, 4)
    check_order_bonus: Int32 = tunable(19210, 0, 40000, 1000)
    attack_order_bonus: Int32 = tunable(9830, 0, 30000, 1500)
    tease_order_bonus: Int32 = tunable(4722, 0, 20000, 1000)
    pawn_threat_order: Int32 = tunable(11093, 0, 30000, 1000)
    flight_order_bonus: Int32 = tunable(3774, 0, 20000, 1000)
    rescue_order_bonus: Int32 = tunable(7400, 0, 30000, 1500)
    exposed_order_penalty: Int32 = tunable(13502, 0, 50000, 3000)
    unguarded_order_penalty: Int32 = tunable(10253, 0, 30000, 1800)
    hanging_order_penalty: Int32 = tunable(6638, 0, 30000, 1800)
    retreat_order_penalty: Int32 = tunable(3526, 0, 20000, 1000)

    correction: Int32 = switch()
    correction_rate: Int32 = tunable(522, 50, 2000, 35)
    correction_bonus_limit: Int32 = tunable(796, 200, 8000, 170)
    pawn_correction: Int32 = tunable(203, 0, 800, 35)
    piece_correction: Int32 = tunable(232, 0, 800, 35)
    minor_correction: Int32 = tunable(217, 0, 800, 35)
    major_correction: Int32 = tunable(218, 0, 800, 35)
    region_correction: Int32 = tunable(75, 0, 800, 30)
    region_correction_men: Int32 = tunable(8, 2, 32, 0)
    doubt_limit: Int32 = tunable(71, 10, 400, 10)
    continuation_correction: Int32 = tunable(287, 0, 800, 35)
    follow_up_correction: Int32 = tunable(165, 0, 800, 35)

    reverse_futility: Int32 = switch()
    reverse_futility_depth: Int32 = tunable(9, 3, 14, 1)
    reverse_futility_margin: Int32 = tunable(40, 10, 160, 7)
    reverse_futility_improving: Int32 = tunable(21, 0, 160, 10)
    reverse_futility_doubt: Int32 = tunable(158, 0, 1200, 90)
    reverse_futility_history: Int32 = tunable(1, 0, 6, 0)
    reverse_futility_former_pv: Int32 = tunable(17, 0, 100, 6)
    reverse_futility_phase: Int32 = tunable(30, 0, 60, 6)
    reverse_futility_threats: Int32 = tunable(12, 0, 50, 3)
    reverse_futility_growth: Int32 = tunable(3383, 0, 10000, 1200)
    reverse_futility_tt: Int32 = tunable(8, 0, 60, 4)
    reverse_futility_capture: Int32 = tunable(11, 0, 60, 6)

    razoring: Int32 = switch()
    razoring_depth: Int32 = tunable(4, 1, 7, 0)
    razoring_margin: Int32 = tunable(241, 100, 600, 25)

    null_move: Int32 = switch()
    null_move_depth: Int32 = tunable(3, 1, 6, 0)
    null_move_margin: Int32 = tunable(64, 0, 300, 18)
    null_move_margin_per_ply: Int32 = tunable(15, 0, 50, 3)
    null_move_all_node_margin: Int32 = tunable(188, 0, 800, 45)
    null_move_reduction: Int32 = tunable(4882, 2000, 7000, 300)
    null_move_reduction_per_ply: Int32 = tunable(270, 100, 600, 30)
    null_move_surplus: Int32 = tunable(106, 60, 400, 20)
    null_move_surplus_limit: Int32 = tunable(3, 0, 8, 0)

    probcut: Int32 = switch()
    probcut_depth: Int32 = tunable(5, 3, 9, 0)
    probcut_reduction: Int32 = tunable(4, 2, 6, 0)
    probcut_margin: Int32 = tunable(243, 60, 400, 18)
    probcut_improving: Int32 = tunable(49, 0, 150, 10)
    probcut_tt_margin: Int32 = tunable(234, 100, 700, 30)

    internal_reduction: Int32 = switch()
    internal_reduction_depth: Int32 = tunable(4, 2, 9, 0)
    internal_reduction_slack: Int32 = tunable(5, 2, 16, 0)

    hindsight: Int32 = switch()
    hindsight_margin: Int32 = tunable(63, 0, 250, 15)
    hindsight_reduction: Int32 = tunable(2, 1, 5, 0)

    late_move_pruning: Int32 = switch()
    late_move_base: Int32 = tunable(5873, 1000, 8000, 400)
    late_move_growth: Int32 = tunable(964, 400, 2000, 100)
    late_move_merit: Int32 = tunable(85, 0, 400, 40)
    late_move_shortfall: Int32 = tunable(14, 0, 60, 7)
    late_move_shortfall_limit: Int32 = tunable(100, 20, 400, 0)
    late_move_threatened: Int32 = tunable(955, 0, 4000, 350)

    futility: Int32 = switch()
    futility_depth: Int32 = tunable(8, 2, 14, 1)
    futility_margin: Int32 = tunable(40, 0, 300, 15)
    futility_margin_per_ply: Int32 = tunable(38, 10, 200, 10)
    futility_check_margin: Int32 = tunable(304, 0, 600, 50)
    futility_history: Int32 = tunable(5, 0, 16, 1)
    futility_prospect: Int32 = tunable(3, 0, 16, 1)
    futility_pv: Int32 = tunable(10, 0, 150, 12)
    capture_futility_depth: Int32 = tunable(5, 0, 8, 0)
    capture_futility_margin: Int32 = tunable(104, 30, 300, 14)
    bad_capture_futility: Int32 = tunable(87, 30, 300, 14)

    history_pruning: Int32 = switch()
    history_pruning_depth: Int32 = tunable(5, 1, 9, 0)
    history_pruning_margin: Int32 = tunable(5324, 800, 9000, 400)
    history_pruning_prospect: Int32 = tunable(294, 0, 2048, 120)

    exchange_pruning: Int32 = switch()
    quiet_exchange_margin: Int32 = tunable(36, 5, 80, 4)
    quiet_exchange_history: Int32 = tunable(2, 0, 16, 1)
    noisy_exchange_margin: Int32 = tunable(137, 30, 220, 10)
    noisy_exchange_history: Int32 = tunable(13, 0, 40, 3)

    singular_extension: Int32 = switch()
    singular_depth: Int32 = tunable(6, 2, 10, 1)
    singular_table_slack: Int32 = tunable(3, 1, 6, 0)
    singular_margin: Int32 = tunable(650, 300, 4000, 130)
    double_extension: Int32 = switch()
    double_extension_margin: Int32 = tunable(13, 0, 80, 4)
    triple_extension_margin: Int32 = tunable(78, 20, 300, 15)
    pv_double_extension_margin: Int32 = tunable(140, 0, 500, 25)
    singular_former_pv_margin: Int32 = tunable(600, 0, 3000, 130)
    extension_shuffle_plies: Int32 = tunable(6, 2, 30, 0)
    recapture_extension: Int32 = switch()
    double_extension_limit: Int32 = tunable(8, 1, 16, 0)
    negative_extension: Int32 = switch()
    negative_extension_plies: Int32 = tunable(2, 1, 3, 0)
    multi_cut: Int32 = switch()
    shallow_singular_margin: Int32 = tunable(48, 0, 300, 15)
    extension_ply_factor: Int32 = tunable(2, 1, 4, 0)

    late_move_reductions: Int32 = switch()
    quiet_reduction_base: Int32 = tunable(1339, -500, 2000, 100)
    quiet_reduction_growth: Int32 = tunable(415, 200, 800, 25)
    noisy_reduction_base: Int32 = tunable(-109, -1500, 1500, 120)
    noisy_reduction_growth: Int32 = tunable(250, 100, 700, 30)
    reduce_cut_node: Int32 = tunable(1801, 0, 3000, 160)
    reduce_cut_node_without_move: Int32 = tunable(824, 0, 2000, 130)
    reduce_not_improving: Int32 = tunable(1203, 0, 2000, 130)
    reduce_noisy_table_move: Int32 = tunable(710, 0, 2000, 130)
    reduce_after_cutoffs: Int32 = tunable(1038, 0, 2000, 130)
    reduce_cutoff_count: Int32 = tunable(4, 1, 8, 0)
    reduce_after_best: Int32 = tunable(532, 0, 2000, 130)
    reduce_table_fail_low: Int32 = tunable(865, 0, 2000, 130)
    reduce_below_alpha: Int32 = tunable(6, 0, 16, 1)
    reduce_below_alpha_limit: Int32 = tunable(56, 16, 200, 10)
    reduce_after_singular: Int32 = tunable(670, 0, 2000, 130)
    reduce_first_move_depth: Int32 = tunable(4, 2, 16, 0)
    spare_killer: Int32 = tunable(757, 0, 2000, 130)
    spare_doubt: Int32 = tunable(16, 0, 30, 2)
    spare_pv: Int32 = tunable(552, 0, 2500, 130)
    spare_former_pv: Int32 = tunable(852, 0, 2500, 130)
    spare_deep_tt: Int32 = tunable(609, 0, 2500, 130)
    spare_check: Int32 = tunable(448, 0, 2500, 130)
    spare_quiet_history: Int32 = tunable(72, 20, 300, 12)
    spare_prospect: Int32 = tunable(34, 0, 200, 10)
    spare_noisy_history: Int32 = tunable(128, 20, 400, 18)
    spare_evasion: Int32 = tunable(305, 0, 2000, 160)
    spare_reduced_line: Int32 = tunable(132, 0, 600, 60)
    spare_reduced_line_plies: Int32 = tunable(4, 1, 8, 0)
    deeper_margin: Int32 = tunable(36, 10, 150, 8)
    deeper_margin_per_ply: Int32 = tunable(1, 0, 8, 0)
    shallower_margin: Int32 = tunable(10, 0, 40, 2)

    quiescence_pruning: Int32 = switch()
    quiescence_margin: Int32 = tunable(89, 30, 400, 18)
    quiescence_exchange: Int32 = tunable(38, 0, 150, 12)
    quiescence_history: Int32 = tunable(4, 0, 30, 3)
    quiescence_check_margin: Int32 = tunable(116, 0, 500, 35)
    quiescence_shortfall_share: Int32 = tunable(460, 0, 1024, 130)
    quiescence_moves: Int32 = tunable(3, 1, 8, 0)
    lazy_evaluation: Int32 = switch()
    lazy_margin: Int32 = tunable(225, 0, 600, 30)
    lazy_phase: Int32 = tunable(6, 0, 24, 0)

    clock_horizon: Int32 = tunable(21, 8, 50, 2)
    clock_increment_share: Int32 = tunable(745, 300, 1024, 50)
    clock_soft_share: Int32 = tunable(695, 300, 1400, 50)
    clock_hard_factor: Int32 = tunable(8016, 2000, 16000, 300)
    clock_unstable: Int32 = tunable(664, 0, 2000, 100)
    clock_falling: Int32 = tunable(18, 0, 40, 2)
    clock_node_share: Int32 = tunable(2063, 0, 2500, 120)
    clock_usual_node_share: Int32 = tunable(747, 400, 950, 30)
    clock_stable: Int32 = tunable(776, 500, 1024, 30)
    clock_stability_decay: Int32 = tunable(695, 300, 900, 35)
    clock_trend_memory: Int32 = tunable(682, 0, 900, 45)
    clock_trend_floor: Int32 = tunable(875, 600, 1024, 25)
    clock_trend_limit: Int32 = tunable(1679, 1024, 2500, 75)
    clock_review_depth: Int32 = tunable(6, 1, 12, 0)
    clock_sudden_death: Int32 = tunable(1536, 1024, 3000, 100)
    clock_most_share: Int32 = tunable(716, 300, 950, 0)
    clock_leader_change: Int32 = tunable(144, 0, 600, 30)
    clock_last_move_fall: Int32 = tunable(287, 0, 1024, 50)
    clock_horizon_shrinkage: Int32 = tunable(752, 0, 1000, 100)
    clock_fewest_men: Int32 = tunable(11, 8, 32, 0)
    clock_living_increments: Int32 = tunable(100, 10, 400, 0)

    mating_attacks: Int32 = retired(1, 0, 1)
    mate_threat_margin: Int32 = retired(150, 0, 600)
    forcing_check_depth: Int32 = retired(3, 0, 9)


# Read before `record` replaces the declarations with fields.
PARAMETERS = {name: p for name, p in vars(Parameters).items() if isinstance(p, Parameter)}
record(Parameters)


def default_parameters() -> Parameters:
    return Parameters(**{name: parameter.default for name, parameter in PARAMETERS.items()})
