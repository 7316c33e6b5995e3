import pytest

from plumbline.review.clocks import timings
from tests.plumbline.review.reviewing import parsed


def whites(control, *commands):
    """The timings of White's moves, which carry these commands."""
    knights = ["Nf3 {} Nf6", "Ng1 {} Ng8"] * len(commands)
    moves = (x.replace("{}", f"{{{y}}}") for x, y in zip(knights, commands, strict=False))
    tag = f'[TimeControl "{control}"]' if control else '[Event "?"]'
    return timings(parsed(f"{tag}\n\n{' '.join(moves)} *"))[::2]


@pytest.mark.parametrize(
    ("control", "clocks", "seconds"),
    [
        ("180+2", ["0:03:00", "0:02:55", "0:02:57"], [None, 7, 0]),
        ("180", ["0:02:59.9", "0:02:58.4"], [None, 1.5]),
        # The second period's time comes with the last move of the first.
        ("2/600+10:300+5", ["0:09:00", "0:13:10", "0:13:00"], [None, 60, 15]),
        ("2/60", ["0:00:50", "0:01:40", "0:01:30", "0:02:20"], [None, 10, 10, 10]),
        ("90+30", ["1:30:20", "1:28:00"], [None, 170]),
        ("180+2", ["0:01:30", "0:01:27"], [None, 3]),  # berserk
        ("300+0", ["0:05:00", "0:05:12", "0:05:10"], [None, None, 2]),  # a gift of time
        (None, ["0:05:00", "0:04:50"], [None, 10]),
        ("?", ["0:05:00", "0:05:02", "0:04:50"], [None, None, None]),  # an unknown increment
    ],
)
def test_the_time_of_a_move_follows_from_the_clocks(control, clocks, seconds):
    found = whites(control, *(f"[%clk {clock}]" for clock in clocks))
    assert [x.seconds for x in found] == seconds


def test_the_clock_follows_from_the_times():
    found = whites(
        "60+1", "[%emt 0:00:05]", "[%emt 0:00:00]", "[%emt 0:00:52]", "", "[%emt 0:00:01]"
    )
    assert found == [
        (56, 5, "normal"),
        (57, 0, "fast"),
        (6, 52, "time_trouble"),
        (None, None, None),
        (None, 1, "normal"),
    ]


def test_no_pace_is_judged_without_clocks_or_by_post():
    assert whites("300", "a comment") == [(None, None, None)]
    assert [x.pace for x in whites("1/259200", "[%clk 0:00:05]", "[%clk 0:00:02]")] == [None] * 2


def test_a_time_that_is_ambiguous_or_absurd_is_not_read():
    commands = ["[%emt 1.25]", "[%emt\n0:01:02.5]", "[%emt 1:30]", f"[%emt {'9' * 400}:00:00]"]
    assert [x.seconds for x in whites("-", *commands)] == [1.25, 62.5, None, None]
