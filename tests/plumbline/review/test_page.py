"""The page in a real browser, with a mouse on a desktop and a finger on a phone."""

import shutil
import time

import chess
import numpy as np
import pytest

from tests.plumbline.review.reviewing import analysed

MARKUP = "</script><img src=x onerror=alert(1)> <b>&amp; $x$ 丁立人"
GAMES = f"""[White "{MARKUP}"]
[Black "Ada"]
[Event "<!-- {MARKUP}"]
[TimeControl "60"]

1. e4 $14 {{{MARKUP}}} {{Second.}} {{[%clk 0:01:00]}} e5 {{[%clk 0:00:59]}}
({{Or}} 1... c5!? 2. Nf3 (2. c3 {{Alapin}}) d6) 2. Qh5 {{[%clk 0:00:55]}} Nc6 {{[%clk 0:00:50]}}
3. Bc4 {{[%clk 0:00:54]}} Nf6 {{[%clk 0:00:07]}} 4. Qxf7# 1-0

[White "Broken"]
[Black "Ada"]

1. e4 e4 2. d4 *

[White "Ada"]

*

[White "Ada"]
[FEN "3r2k1/1P3ppp/8/8/8/8/r4PPP/1R4K1 w - - 0 40"]

40. Rd1 *

[White "Ada"]

1. e4 Nf6 2. e5 d5 3. exd6 Bf5 4. dxc7 Nc6 5. cxd8=N Rxd8 6. Nf3 e6 7. Be2 Be7 8. O-O O-O 9. d3 --
{" ".join(f"{10 + 2 * n}. Ne1 Ne8 {11 + 2 * n}. Nf3 Nf6" for n in range(12))} *

[White "Ada"]
[Variant "Chess960"]
[FEN "1r3kr1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w GBgb - 0 1"]

1. O-O O-O-O *
"""
SCREENS = {"desktop": (1280, 800), "upright": (360, 640), "sideways": (667, 375)}


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)):
        pytest.skip("there is no Chromium")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=quiet) as browser,
    ):
        yield browser


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    said = analysed(folder, GAMES, depth=4, html=folder / "page.html")
    return (folder / "page.html").as_uri(), {game["number"]: game for game in said["games"]}, said


class Reader:
    def __init__(self, page, address, has_touch):
        self.page, self.address, self.has_touch = page, address, has_touch

    def open(self, place=""):
        self.page.goto(self.address + place)
        self.settle()

    def settle(self):
        """A change of address is handled in a task of its own."""
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def press(self, selector):
        found = self.page.locator(selector).first
        found.tap() if self.has_touch else found.click()
        self.settle()

    def text(self, selector):
        return self.page.inner_text(selector)

    def all(self, selector, value):
        return self.page.eval_on_selector_all(selector, f"all => all.map(x => {value})")

    def shows(self, fen):
        pieces = chess.Board(fen).piece_map().items()
        return dict(self.all("#board use", "[x.dataset.square, x.getAttribute('href')]")) == {
            chess.square_name(at): f"#{chess.COLOR_NAMES[x.color]}-{chess.piece_name(x.piece_type)}"
            for at, x in pieces
        }

    def centre(self, square):
        box = self.page.locator(f"#board rect[data-square={square}]").first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def tap_move(self, *squares):
        for square in squares:
            (self.page.touchscreen.tap if self.has_touch else self.page.mouse.click)(
                *self.centre(square)
            )

    def flick(self, start, end):
        """The events carry their own times, so that the finger is fast on a busy machine too."""
        session, now = self.page.context.new_cdp_session(self.page), time.time()
        path = [{"x": x, "y": y} for x, y in np.linspace(start, end, 5).tolist()]
        kinds = ["touchStart", *["touchMove"] * 4, "touchEnd"]
        for step, kind in enumerate(kinds):
            event = {"type": kind, "touchPoints": path[step : step + 1]}
            session.send("Input.dispatchTouchEvent", event | {"timestamp": now + step * 0.008})

    def drag(self, start, end):
        points = [self.centre(start), self.centre(end)]
        if self.has_touch:
            self.flick(*points)
        else:
            self.page.mouse.move(*points[0])
            self.page.mouse.down()
            self.page.mouse.move(*points[1], steps=2)
            self.page.mouse.up()
        self.settle()

    def check_layout(self, *in_sight):
        width, height = self.page.viewport_size.values()
        for selector in in_sight:
            box = self.page.locator(selector).bounding_box()
            assert (
                0 <= box["x"] <= width + 1 - box["width"]
                and 0 <= box["y"] <= height + 1 - box["height"]
            )
        assert not any(self.all("html, body > :not(svg)", "x.scrollWidth > x.clientWidth + 1"))
        if self.has_touch:
            sizes = self.all(
                "button, a, select, summary", "[x.outerHTML, x.offsetWidth, x.offsetHeight]"
            )
            assert [x for x, *size in sizes if 0 < min(size) < 44] == []


@pytest.fixture(params=SCREENS)
def reader(request, browser, review):
    (width, height), has_touch, events = SCREENS[request.param], request.param != "desktop", []
    screen = {"width": width, "height": height}
    with browser.new_context(
        viewport=screen, has_touch=has_touch, is_mobile=has_touch, offline=True
    ) as context:
        page = context.new_page()
        page.set_default_timeout(10_000)
        for event in "request", "pageerror", "dialog", "console":
            page.on(event, lambda what: events.append(what))
        yield Reader(page, review[0], has_touch)
        assert page.locator("img").count() == 0
    assert {getattr(x, "url", x) for x in events} == {review[0]}


on_a_desktop = pytest.mark.parametrize("reader", ["desktop"], indirect=True)


def test_the_report_leads_to_its_examples_and_back(reader, review):
    _, games, said = review
    reader.open()
    habit = said["report"]["habits"][0]
    assert reader.text("h1") == "Ada" and "cannot show a habit" in reader.text("#headline")
    assert reader.all(".habit", "x.dataset.kind") == [x["kind"] for x in said["report"]["habits"]]
    assert "Game 2" in reader.text("#faults") and MARKUP in reader.text("#players")
    reader.check_layout("#tabs")
    reader.press(".example")
    example = habit["examples"][0]
    move = games[example["game"]]["moves"][example["ply"] - 1]
    assert reader.shows(move["fen"]) and move["why"] in reader.text("#why")
    reader.page.go_back()
    reader.press("#habits .primary")
    assert f"Position 1 of {habit['count']}" in reader.text("#progress")


def test_a_game_is_read_with_the_board_in_sight(reader, review):
    moves = review[1][1]["moves"]
    reader.open("#game=1&ply=5")
    assert reader.all(".arrow.good", "x.dataset.move") == [moves[5]["better"][0]["uci"]]
    reader.press("#forward")
    assert reader.shows(moves[5]["fen"]) and reader.all(".arrow", "x.dataset.move") == ["h5f7"]
    assert reader.text("#time") == "Took 43s, 0:07 left, in time trouble."
    reader.check_layout("#board", "#steps")
    reader.press("#better .label")
    assert reader.shows(moves[4]["fen"])
    reader.press("#forward")
    reader.page.reload()
    assert reader.shows(moves[5]["better"][0]["fen"])
    reader.press("#leave")
    assert reader.shows(moves[5]["fen"])
    reader.open("#game=5&ply=16")
    reader.press("button.reason >> nth=-1")
    assert reader.all("#board .marked", "1") and "reasons" in reader.text("#reasons h3")
    reader.check_layout("#board", "#steps")


def test_the_authors_notes_are_all_there(reader, review):
    nested = review[1][1]["moves"][1]["variations"][0][1]["variations"][0][0]
    reader.open("#game=1&ply=1")
    assert reader.all("#note .comment", "x.textContent") == [MARKUP, "Second."]
    if reader.has_touch:
        reader.press("#list")
    assert all(x in reader.text("#moves") for x in ("e4 +=", "Or", "1... c5!?", "Alapin", "43s"))
    reader.check_layout("#board", "#steps", "#graph", "#times")
    reader.press("#moves .nested button")
    assert nested["san"] == "c3" and reader.shows(nested["fen"])


def test_an_error_is_retried_by_tap_and_by_drag(reader, review):
    moves = review[1][1]["moves"]
    reader.open("#retry=1.6")
    assert reader.shows(moves[4]["fen"])
    reader.tap_move("a7", "a4")
    assert reader.shows(moves[4]["fen"]) and not reader.all("#verdict", "1")
    reader.tap_move("a7", "a6")
    assert reader.text("#verdict").startswith("a6 allows") and "Qxf7#" in reader.text("#verdict")
    reader.check_layout("#board", "#tries", "#verdict")
    for start, end in ("g7", "g6"), ("d8", "e7"):
        reader.press("#again")
        reader.drag(start, end)
        assert reader.all("#verdict", "x.dataset.accepted") == ["true"]
    reader.open("#retry=4.1")
    reader.press("#hint")
    reader.press("#hint")
    assert reader.all("#board .marked", "x.dataset.square") == ["b7"]
    reader.tap_move("b7", "b8")
    reader.press("#promotion [aria-label=queen]")
    assert reader.text("#verdict") == "b8=Q is the best move."


def test_the_tap_after_a_flicked_piece_is_not_lost(reader):
    reader.open("#retry=1.6")
    reader.drag("d8", "h4")
    assert reader.text("#verdict").startswith("Qh4")
    reader.press("#again")
    assert not reader.all("#verdict", "1")


@on_a_desktop
def test_every_kind_of_move_is_played_as_python_chess_plays_it(reader, review):
    for number in 5, 6:
        reader.open(f"#game={number}")
        for move in review[1][number]["moves"][:18]:
            reader.page.keyboard.press("ArrowRight")
            assert reader.shows(move["fen"])


@on_a_desktop
def test_the_list_and_the_picker_leave_the_reader_in_control(reader, review):
    page, moves = reader.page, review[1][5]["moves"]
    reader.open("#game=1")
    page.focus("#games")
    page.select_option("#games", "5")
    reader.settle()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    assert reader.shows(moves[-2]["fen"]) and page.input_value("#games") == "5"
    box = page.locator("#moves").bounding_box()
    page.mouse.click(*(point := (box["x"] + 80, box["y"] + 30)))
    first = page.evaluate("location.hash")
    page.mouse.click(*point)
    assert page.evaluate("location.hash") == first and not reader.shows(moves[-2]["fen"])
    graph = page.locator("#graph").bounding_box()
    page.mouse.click(graph["x"] + graph["width"] * 9 / len(moves), graph["y"] + 9)
    assert reader.shows(moves[8]["fen"])
    reader.open("#game=3&ply=99&line=x.7")
    assert reader.text("#title").startswith("Ada \u2013 Black") and not page.is_visible("#graph")


@on_a_desktop
def test_the_page_saves_its_puzzles(reader, review):
    reader.open("#retry")
    with reader.page.expect_download() as saving:
        reader.press("#export")
    assert saving.value.path().read_text().count("[FEN ") == review[2]["report"]["errors"]
