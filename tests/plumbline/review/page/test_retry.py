"""The page's view for retrying errors. Puzzle 1.6 is 3...Nf6??, which allows the scholar's mate."""

import re

from plumbline.review.record import _FINDABLE
from tests.plumbline.review.page.reader import on_every_screen


def current_puzzle(reader):
    return reader.page.evaluate("new URLSearchParams(location.hash.slice(1)).get('retry')")


def solution_of(reader):
    return reader.page.evaluate("attempt.answers[0].san")


@on_every_screen
def test_an_error_is_retried_by_tap_and_by_drag(reader, moves):
    reader.open("#retry=1.6")
    assert reader.shows(moves[1][4]["fen"])
    reader.tap_move("a7", "a4")
    assert reader.shows(moves[1][4]["fen"]) and not reader.all("#feedback", "1")
    reader.tap_move("a7", "a6")
    assert reader.text("#feedback").startswith("a6 allows") and "Qxf7#" in reader.text("#feedback")
    reader.check_layout("#board", "#tries", "#feedback")
    # The tap on "Try again" after a quick drag must not be lost.
    for start, end, is_accepted in ("d8", "h4", "false"), ("g7", "g6", "true"):
        reader.press("#again")
        assert not reader.all("#feedback", "1")
        reader.drag(start, end)
        assert reader.all("#feedback", "x.dataset.accepted") == [is_accepted]
    reader.open("#retry=4.1")
    reader.press("#hint")
    reader.press("#hint")
    assert reader.all("#board .marked", "x.dataset.square") == ["b7"]
    reader.tap_move("b7", "b8")
    reader.press("#promotion [aria-label=queen]")
    assert reader.text("#feedback").startswith("b8=Q is the best move: it ")


def test_a_move_is_played_by_the_keyboard_alone(reader):
    reader.open("#retry=4.1")
    reader.page.focus("#sets")
    reader.keys("Tab", *["ArrowUp"] * 3, *["ArrowLeft"] * 3, "Enter")
    assert reader.text("#spoken") == "b7, white pawn, selected"
    reader.keys("ArrowUp", "Space", "Tab", "Enter")
    assert reader.text("#feedback").startswith("b8=R") and current_puzzle(reader) == "4.1"
    reader.open("#retry=1.6")
    reader.keys("m", "N", "e", "5", "Enter")
    assert "Ne5 does not name one legal move" in reader.text("#typo")
    for typed, san in ("h6", "h6"), ("qe7", "Qe7"), ("g7-g6", "g6"), ("b6", "b6"), ("Bb4", "Bb4"):
        reader.type_move(typed)
        assert reader.text("#feedback").startswith(f"{san} ")


def test_progress_survives_a_reload_and_solved_puzzles_are_skipped(reader):
    reader.open("#retry")
    first, count = current_puzzle(reader), len(reader.all("#tiles button", "1"))
    reader.type_move(solution_of(reader))
    reader.press("#next")
    reader.press("#next")
    third = current_puzzle(reader)
    reader.page.goto("about:blank")
    reader.open()
    reader.press("#retry-tab")
    assert current_puzzle(reader) == third
    assert f"Position 3 of {count}. Solved at the first try: 1." in reader.text("#tally")
    visited = set()
    for _ in range(count):
        reader.press("#next")
        visited.add(current_puzzle(reader))
    assert len(visited) == count - 1 and first not in visited


def test_a_finished_set_says_so_and_offers_the_failures_again(reader):
    reader.open("#retry")
    count = len(reader.all("#tiles button", "1"))
    failed = current_puzzle(reader)
    reader.keys("s", "ArrowRight")
    for _ in range(count - 1):
        assert not reader.all("#done", "1")
        reader.type_move(solution_of(reader))
        reader.keys("Enter")
    reader.page.reload()
    assert f"You solved {count - 1} of {count} positions at the first" in reader.text("#task")
    reader.press("#repeat")
    assert current_puzzle(reader) == failed
    reader.page.once("dialog", lambda dialog: dialog.accept())
    reader.press("#forget")
    assert reader.text("#tally") == f"Position 1 of {count}."


def test_a_puzzle_whose_answer_was_shown_is_not_solved_at_the_first_try(reader):
    reader.open("#game=1&ply=6")
    reader.press("#try")
    reader.type_move("g6")
    assert reader.text("#tally").count("first try: 0. Solved with help: 1.") == 1
    for puzzle, button in ("4.1", "#solution"), ("7.5", "#hint"):
        reader.open(f"#retry={puzzle}")
        reader.press(button)
        reader.page.reload()
        reader.type_move(solution_of(reader))
    assert "first try: 0. Solved with help: 2. Solution shown: 1." in reader.text("#tally")


def test_the_page_works_where_the_browser_refuses_to_store_anything(reader):
    reader.open("#retry=1.6")
    reader.page.evaluate("() => { Storage.prototype.setItem = () => { throw Error('refused'); }; }")
    reader.type_move("g6")
    assert "first try: 1." in reader.text("#tally") and reader.page.is_visible("#unstored")


def test_every_move_gets_a_reason_and_a_line_that_reaches_its_end(reader):
    """This tries every legal move of every puzzle, and reads what the page then shows."""
    reader.open("#retry")
    replies = reader.page.evaluate("""PUZZLES.flatMap(puzzle => {
      pose(puzzle);
      return attempt.answers.map(answer => {
        answerWith(answer);
        const line = [...document.querySelectorAll("#task .move")].map(x => x.textContent);
        return [answer.san, $("feedback").textContent, line.map(x => x.split(" ").at(-1))];
      });
    })""")
    assert len(replies) > 60
    for san, feedback, line in replies:
        reason = feedback.removeprefix(san).partition(". The engine's choice")[0]
        reason = reason.removeprefix(" is the best move: it").removeprefix(
            ", the move of the game,"
        )
        assert len(reason.split()) >= 2 and "weaker than" not in reason, feedback
        # A move that is missed, threatened or stopped is not played in the line.
        if not re.search(
            "miss|threat|stop|against|prevents|avoids|safe from|way of|answer|rules", reason
        ):
            assert reader.named_moves(reason) <= set(line), feedback


def test_the_first_hint_says_what_to_look_for_and_scores_say_whose_they_are(reader):
    reader.open("#retry=4.1")
    reader.keys("h")
    assert reader.text("#clue").endswith("Look for a promotion.")
    reader.open("#retry=1.6")
    reader.type_move("a6")
    assert reader.text("#task .score") == "White mates in 1"
    reader.type_move("Qh4")
    assert re.fullmatch(r"-\d+\.\d\d for Black", reader.text("#task .score"))


def test_giving_up_a_rook_is_wrong_even_in_a_won_position(reader):
    reader.open("#retry=8.1")
    reader.type_move("Re7")
    assert reader.text("#task h2").startswith("Still winning, but there is better")
    assert "rook" in reader.text("#feedback")


def test_findable_puzzles_come_first(reader, moves):
    errors = [x for game in moves.values() for x in game if x["mark"] and not x["repeats"]]
    reader.open("#retry")
    offered = reader.page.evaluate(
        "PUZZLES.map(x => errorOf(x).error).map(x => [x.foundBy, x.points])"
    )
    assert all([x["found_by"], x["points"]] in offered for x in errors if x["san"] == "Qg4")
    assert offered == sorted(offered, key=lambda x: (x[0] < _FINDABLE, -x[1]))
    assert "of players rated" in reader.text("#findable")


def test_every_puzzle_of_a_long_set_can_be_reached_and_saved(reader, tmp_path):
    def repeat_one_game(review):
        game = next(x for x in review["games"] if x["number"] == 4)
        review["games"] = [game | {"number": n, "fingerprint": n} for n in range(1, 71)]
        review["report"] = None

    reader.use_edited_copy(tmp_path, repeat_one_game)
    reader.open("#retry")
    reader.press("#tiles button >> nth=69")
    assert "Position 70 of 70" in reader.text("#tally")
    reader.press("#export summary")
    assert "Interactive lesson" in reader.text("#advice")
    for button, count in (0, 64), (1, 6):
        with reader.page.expect_download() as saving:
            reader.press(f".export >> nth={button}")
        assert saving.value.path().read_text().count("[FEN ") == count
