import pytest

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from tuning.data import samples
from tuning.data.samples import NO_RESULT, UNSCORED
from tuning.data.sources import Source

FEN = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"
RESULTS = [(UNSCORED, 2), (UNSCORED, 1), (UNSCORED, 0)]
BOTH = [(135, 2), (0, 1), (-20, 0)]


@pytest.fixture
def read(tmp_path):
    def labels_in(text, labels=None):
        lines = text if isinstance(text, str) else "".join(f"{FEN}{x}\n" for x in text)
        (tmp_path / "f").write_text(lines, encoding="utf-8")
        groups = Source(tmp_path / "f", Skipped(), labels=labels)
        return [sample[1:] for group in groups for sample in samples.split(group)]

    return labels_in


@pytest.mark.parametrize(
    ("endings", "wanted"),
    [
        ([",135,2", ",0,1", ",-20,0"], BOTH),
        ([",135,1", ",0,0", ",-20,-1"], BOTH),
        ([" | 1.35 | 1", " | 0 | 0.5", " | -0.2 | 0"], BOTH),
        ([";1,35;1,0", ";0,0;0,5", ";\u22120,2;0,0"], BOTH),
        (["\t135.0\t1,0", "\t0.0\t0,5", "\t-20.0\t0,0"], BOTH),
        ([',135,"1,0"', ',0,"0,5"', ',-20,"0,0"'], BOTH),
        ([",1-0,135", ",½-½,0", ",0\u20131,-20"], BOTH),
        ([" | 1", " | 0.5", " | 0"], RESULTS),
        (["\t1,0", "\t0,5", "\t0,0"], RESULTS),
        ([" [2]", " [1]", " [0]"], RESULTS),
        ([" 2", " 1", " 0"] * 10, RESULTS * 10),
        ([" | 1", " | 0.5", " | 7", " | 0"], RESULTS),
        ([" | 1", " | 0", " | 35", " | -8"], [(x, NO_RESULT) for x in (1, 0, 35, -8)]),
        ([" | 0", " | 35 | 1.0"], [(0, NO_RESULT), (35, 2)]),
        ([",0,1"] * 500 + [",0,2"], [(0, 1)] * 500 + [(0, 2)]),
        ([" | 35"] * 200 + [" | 1.35"], [(35, NO_RESULT)] * 200),
    ],
)
def test_the_whole_file_decides_what_a_label_means(read, endings, wanted):
    assert read(endings) == wanted


@pytest.mark.parametrize(
    ("endings", "cause", "flag", "wanted"),
    [
        ([" [1.0]", " [0.6]"], "f:2: 0.6 is a probability", "probabilities", (70, NO_RESULT)),
        ([" | 1", " | 0.25", " | 0.6"], "pawns or a probability", "pawns", (60, NO_RESULT)),
        ([" | 0", " | 1"], "a score or a result", "points", (UNSCORED, 2)),
        ([" | 0", " | 1"], "a score or a result", "centipawns", (1, NO_RESULT)),
        ([",5,0.5", ",5,2"], "different scales", "half-points", (5, 2)),
        ([",135,1", ",-1.35,0"], "pawns or in centipawns", "pawns, points", (-135, 0)),
        ([",2.0,1", ",-1.0,0"], "pawns or in centipawns", "Pawns", (-100, 0)),
    ],
)
def test_doubt_is_named_and_a_flag_settles_it(read, endings, cause, flag, wanted):
    with pytest.raises(PlumblineError, match=f"{cause}.*--labels"):
        read(endings)
    assert read(endings, flag)[-1] == wanted


@pytest.mark.parametrize(
    "table",
    [
        f"Result,Score,FEN,note\n1,135,{FEN},x\n0.5,0,{FEN},\n,,,\n0,-20,{FEN},y",
        f"id\twdl\tfen\tcp\n\t1\t{FEN}\t135\n2\t0,5\t{FEN}\t0\n3\t0\t{FEN}\t-20",
        f"```\nfen;cp;winner\n{FEN};135;1\n{FEN};0;0,5\n{FEN};-20;0\n```",
    ],
)
def test_a_heading_says_which_column_is_which(read, table):
    assert read(table) == BOTH


@pytest.mark.parametrize(
    ("heading", "row", "wanted"),
    [
        (",fen,result", f"7,{FEN},1", (UNSCORED, 2)),
        ("fen,result,elo", f"{FEN},0.5,1850", (UNSCORED, 1)),
        ("fen,cp,depth", f"{FEN},135,1", (135, NO_RESULT)),
        ("FEN,Evaluation,Move", f"{FEN},-20,e2e4", (-20, NO_RESULT)),
        ("fen,eval,label", f"{FEN},-20,0-1", (-20, 0)),
        ("fen,eval,winner,elo", f"{FEN},135,White,1850", (135, 2)),
    ],
)
def test_a_number_in_a_column_with_an_unknown_name_is_not_a_label(read, heading, row, wanted):
    assert read(f"{heading}\n{row}\n") == [wanted]


def test_a_heading_that_names_no_label_among_several_columns_is_refused(read):
    with pytest.raises(PlumblineError, match="must name a column"):
        read(f"id,fen,y\n7,{FEN},1\n")


def test_labels_that_look_like_move_counters_are_refused_until_a_heading_settles_them(read):
    rows = "".join(f"{FEN[:-4]}\t{x}\n" for x in ("135\t1", "0\t0.5", "-20\t0"))
    with pytest.raises(PlumblineError, match="labels or move counters"):
        read(rows)
    assert read("fen\tscore\tresult\n" + rows) == BOTH


def test_only_a_numeric_result_is_from_the_movers_point_of_view(read):
    black = FEN.replace(" w ", " b ")
    assert read(f"{black} | -35 | 1-0\n{black} | -35 | 0\n", "mover") == [(35, 2), (35, 2)]


def test_the_advice_for_probabilities_in_the_score_column_can_be_followed(read):
    rows = f"{FEN},0.63\n{FEN},0.41\n"
    with pytest.raises(PlumblineError, match="column named `result`"):
        read("fen,eval\n" + rows)
    assert read("fen,result\n" + rows, "probabilities") == [(92, NO_RESULT), (-63, NO_RESULT)]


def queen_up(comment, *scores):
    """A game in which White is a queen up, with a comment of this form on each move."""
    moves = zip(["1. d4", "d5", "2. Nf3", "Nf6", "3. c3", "c6"], scores, strict=False)
    text = " ".join(f"{move} {{{comment.format(score)}}}" for move, score in moves)
    return f'[FEN "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"]\n\n{text} *\n\n'


def scores_in(tmp_path, text, **how):
    (tmp_path / "g.pgn").write_text(text)
    games = Source(tmp_path / "g.pgn", Skipped(), **how)
    return [sample.score for game in games for sample in samples.split(game)]


@pytest.mark.parametrize(
    ("comment", "scores"),
    [
        ("{}/21 28", ["8.90", "8.75", "9.02", "8.88"]),
        ("{}/\n21 28 (Bc3)", ["8.\n90", "8.7\n5", "9.02", "8.88"]),
        ("{}/21 28", ["8.90", "-8.75", "9.02", "-\n8.88"]),
        ("{}/21 0.3s", ["+8.90", "-8.75", "+9.02", "-8.88"]),
        ("d=35, mt=106026, tl=1593094, h=52.7, wv={}, R50=48,", ["8.90", "8.75", "9.02", "8.88"]),
        (" ev={}, d=25, mt=00:02:55, s=14228 kN/s, tb=0, ", ["8.90", "8.75", "9.02", "8.88"]),
    ],
)
def test_the_file_shows_whose_side_its_search_scores_take(tmp_path, comment, scores):
    assert scores_in(tmp_path, queen_up(comment, *scores)) == [890, 875, 902, 888]


def test_level_scores_take_their_side_from_the_other_games_or_from_a_flag(tmp_path):
    level = queen_up("{}/21 28", "0.10", "0.12")
    assert scores_in(tmp_path, level + queen_up("{}/21 28", "8.90", "8.75"))[:2] == [10, 12]
    with pytest.raises(PlumblineError, match="--labels white or --labels mover"):
        scores_in(tmp_path, level)
    assert scores_in(tmp_path, level, labels="white") == [10, 12]
    assert scores_in(tmp_path, level, side_to_move=True) == [10, -12]


def test_a_file_with_both_points_of_view_is_refused(tmp_path):
    games = (queen_up("{}/21 1s", "+8.90", black) for black in ("+8.75", "-8.75"))
    with pytest.raises(PlumblineError, match="White's or the mover's"):
        scores_in(tmp_path, "".join(games) * 10)


def test_results_before_scores_are_refused(read):
    with pytest.raises(PlumblineError, match="score first"):
        read([",1,135", ",0,1", ",0,-20"])


def test_a_result_that_shares_out_no_whole_point_is_no_label(read):
    assert read([" | 20 | 0-1/2", " | 1/2-0", " | 30 | 1-0"]) == [(30, 2)]


def test_an_eval_comment_is_whites_and_belongs_to_the_position_after_its_move(read):
    game = "1. e4 {[%eval 0.3]} e5 {[%clk 0:01:00] [%eval -0.25,20]} 2. f4 {[%eval #-9]} d6 *"
    assert read(game) == [(30, NO_RESULT), (-25, NO_RESULT)]


@pytest.mark.parametrize(
    ("written", "centipawns"),
    [
        ("2.83/11 -1.10/12 0/9", [283, -110, 0]),
        ("23,14 -5,20 29990,0", [23, -5]),
        ("23 -5 140", [23, -5, 140]),
        ("1 -2 0", [100, -200, 0]),
        ("0.5 25 -3", [50, 2500, -300]),
        ("0,23 -0,15 1,5", [23, -15, 150]),
    ],
)
def test_an_eval_comment_in_each_program_s_units(read, written, centipawns):
    game = "1. e4 {{[%eval {}]}} e5 {{[%eval {}]}} 2. Nf3 {{[%eval {}]}} Nc6 *"
    assert [score for score, _ in read(game.format(*written.split()))] == centipawns


@pytest.mark.parametrize(
    ("white", "termination", "is_forfeit"),
    [
        ("Timea", "Timea won by resignation", False),
        ("time", "time won by checkmate", False),
        ("?", "big-time_crash won by checkmate", False),
        ("Time Lord", "Time Lord resigned", False),
        ("time", "time won on time", True),
        ("Time", "Time forfeit", True),
        ("A", "A won - game abandoned", True),
        ("A", "stalled connection", True),
    ],
)
def test_a_forfeit_is_told_from_words_not_names(read, white, termination, is_forfeit):
    game = f'[White "{white}"]\n[Termination "{termination}"]\n\n1. e4 {{+0.20/9}} 1-0'
    assert read(game) == [(20, NO_RESULT if is_forfeit else 2)]
