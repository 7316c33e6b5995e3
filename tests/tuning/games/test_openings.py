from engine.notation.epd import Skipped
from tuning.games import book_cache
from tuning.games.openings import read_openings


def test_a_book_is_read_again_only_if_it_or_its_cached_reading_has_changed(tmp_path, monkeypatch):
    def read():
        openings = read_openings(
            path, False, skipped := Skipped(), warn_of_delay=lambda: slow.append(1)
        )
        return [" ".join(x.moves) for x in openings], skipped.count, len(slow)

    monkeypatch.setenv("PLUMBLINE_CACHE", str(tmp_path))
    monkeypatch.setattr(book_cache, "LEAST_CHARACTERS", 1)
    path, slow = tmp_path / "book.pgn", []
    path.write_text("1. e4 e5\n1. e5\n1. Sf3 Sf6\n")
    assert read() == read() == (["e2e4 e7e5", "g1f3 g8f6"], 1, 1)
    [kept] = (tmp_path / "books").iterdir()
    kept.write_bytes(kept.read_bytes()[:-5])
    assert read() == read() == (["e2e4 e7e5", "g1f3 g8f6"], 1, 2)
    path.write_text("1. d4\n")
    assert read() == (["d2d4"], 0, 3)
