import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from engine.errors import PlumblineError
from engine.files import check_outputs, compressed, decode, read_lines, replace_file, replacing
from tests.clients import environment
from tuning.match.game_log import game_log
from tuning.runs.appending import exclusive

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and permissions")
TEXT = '[White "Šimic, Žarko"]\n1. e4 {“café” \u2013 ½} *\n'


def zipped(*members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._0.pgn", b"\0\5\x16\7")
        for number, contents in enumerate(members):
            archive.writestr(f"week/{number}.pgn", contents)
    return buffer.getvalue()


def zstandard(data):
    """One frame with one block that is stored as it is."""
    block = (len(data) << 3 | 1).to_bytes(3, "little") + data
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block


PACKERS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstandard,
    "pzstd": lambda data: b"\x50\x2a\x4d\x18\4\0\0\0abcd" + zstandard(data),
    "zip": zipped,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("kind", PACKERS)
def test_contents_decide_how_a_file_is_read_and_not_its_name(tmp_path, kind, encoding):
    (path := tmp_path / "games.gz").write_bytes(PACKERS[kind](TEXT.encode(encoding)))
    assert list(read_lines(path)) == TEXT.splitlines()


@posix
@pytest.mark.parametrize("kind", PACKERS)
def test_a_pipe_that_dribbles_loses_nothing(tmp_path, kind):
    def dribble():
        with open(path, "wb", buffering=0) as pipe:
            pipe.writelines(bytes([byte]) for byte in PACKERS[kind](TEXT.encode("utf-16")))

    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=dribble, daemon=True).start()
    assert list(read_lines(path)) == TEXT.splitlines()


@pytest.mark.parametrize("kind", list(PACKERS)[1:])
def test_a_packed_file_that_is_cut_short_is_refused(tmp_path, kind):
    (path := tmp_path / "f").write_bytes(PACKERS[kind](TEXT.encode())[:-12])
    with pytest.raises(PlumblineError, match="cannot read"):
        list(read_lines(path))


def test_every_file_of_an_archive_is_read(tmp_path):
    (path := tmp_path / "f").write_bytes(zipped("Zoë".encode(), "Réti".encode()))
    assert list(read_lines(path)) == ["Zoë", "Réti"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    (path := tmp_path / "f").write_bytes(b"1. e4 *\n" * 50_000 + "Hübner".encode(encoding))
    assert list(read_lines(path))[-1] == "Hübner"
    for letter in map(chr, range(0xA0, 0x100)):
        line = f"setoption name BookFile value {letter}.bin\n"
        assert decode(line.encode(encoding)) == line


@pytest.mark.parametrize(
    "contents",
    [
        "羽生善治 \u2015".encode("shift_jis"),
        bytes(range(256)),
        (b"*" * 999 + b"\n") * 5000 + b"\xfc\n",
    ],
    ids=["shift-jis", "binary", "beyond the sample"],
)
def test_bytes_that_cannot_be_read_are_refused(tmp_path, contents):
    (path := tmp_path / "f").write_bytes(contents)
    with pytest.raises(PlumblineError, match=r"is not \S+ text.*--encoding"):
        list(read_lines(path))


MOVES = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 1/2-1/2\n" * 200


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Hübner, Robert"),
        ("cp1252", "Muñoz, José ½-½"),
        ("cp1252", "Šimic, Žarko “best”"),
        ("cp1252", "Lékó, Péter"),
        ("cp1252", "Jørgensen, Søren"),
        ("cp1251", "Белые начинают борьбу за центр"),
        ("cp866", "Белые начинают борьбу за центр"),
        ("gbk", "白方在中心占有优势"),
    ],
)
def test_western_text_and_plain_prose_in_other_scripts_are_read(tmp_path, encoding, words):
    (path := tmp_path / "f").write_bytes(f'{MOVES}[White "{words}"]\n{MOVES}'.encode(encoding))
    assert f'[White "{words}"]' in read_lines(path)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1251", "Таль"),
        ("cp1250", "Śliwka, Łucja"),
        ("cp1250", "Gligorić, Svetozar"),
        ("cp1257", "Čmilytė, Viktorija"),
        ("cp850", "Hübner"),
        ("cp1254", "Y\u0131lmaz"),
    ],
)
def test_a_doubtful_encoding_is_refused_with_the_best_guess(tmp_path, encoding, name):
    (path := tmp_path / "f").write_bytes(f'[White "{name}"]\n{MOVES}'.encode(encoding))
    with pytest.raises(PlumblineError, match=f"best guess is --encoding {encoding}"):
        list(read_lines(path))


def test_western_notes_about_a_hungarian_player_are_read(tmp_path):
    text = "".join(f"{{Lékó prefers {n}. Faragó does not.}}\n" for n in range(40)) + "{à la Réti}\n"
    (path := tmp_path / "f").write_bytes(text.encode("cp1252"))
    assert "à la Réti" in list(read_lines(path))[-1]


def test_a_mixture_of_utf_8_and_latin_1_is_refused(tmp_path):
    (path := tmp_path / "f").write_bytes("Réti\n".encode() + "Aimée\n".encode("latin-1"))
    with pytest.raises(PlumblineError, match="--encoding"):
        list(read_lines(path))


def test_an_encoding_that_cannot_be_told_is_given(tmp_path):
    (path := tmp_path / "f").write_bytes("Таль".encode("cp1251"))
    assert list(read_lines(path, "windows-1251")) == ["Таль"]
    for encoding, cause in ("utf-8", "not utf-8 text"), ("hex", "no text encoding"):
        with pytest.raises(PlumblineError, match=cause):
            list(read_lines(path, encoding))


def test_uci_mode_starts_without_the_libraries_for_files():
    code = (
        "import sys, uci.loop, engine.weights; engine.weights.load_weights();"
        "print({'xopen', 'chardet', 'gzip'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment()).strip() == b"set()"
    )


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst", "ZIP"])
def test_a_file_is_packed_when_its_name_says_so(tmp_path, kind):
    replace_file(path := tmp_path / f"games.pgn.{kind}", TEXT.encode())
    assert path.read_bytes()[:2] == PACKERS[kind.lower()](b"x")[:2]
    assert list(read_lines(path)) == TEXT.splitlines()


@posix
def test_writing_follows_a_link_and_keeps_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to("real")
    replace_file(link, b"new")
    assert link.is_symlink() and (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


@posix
def test_a_killed_writer_s_draft_is_removed_and_a_live_one_s_is_not(tmp_path):
    path = tmp_path / "games [1].pgn"
    code = (
        "import os, pathlib, sys, engine.files\n"
        "with engine.files.replacing(pathlib.Path(sys.argv[1])): os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", code, path], env=environment())
    [abandoned] = tmp_path.iterdir()
    with replacing(path) as file:
        assert not abandoned.exists()
        replace_file(path, b"first")
        file.write(b"last")
    assert [x.read_bytes() for x in tmp_path.iterdir()] == [b"last"]


@posix
def test_no_output_is_an_input_or_another_output_under_any_name(tmp_path):
    (old := tmp_path / "old").touch()
    (tmp_path / "soft").symlink_to("old")
    (tmp_path / "hard").hardlink_to(old)
    (tmp_path / "ahead").symlink_to("new")
    for name in "old", "soft", "hard":
        with pytest.raises(PlumblineError, match="also an input"):
            check_outputs([None, tmp_path / name], ["self", None, str(old)])
    with pytest.raises(PlumblineError, match="also another output"):
        check_outputs([tmp_path / "new", tmp_path / "ahead"])
    with pytest.raises(PlumblineError, match="no folder"):
        check_outputs([tmp_path / "none" / "new"])
    check_outputs([Path(os.devnull)] * 2 + [tmp_path / "new"], [old, "x" * 999])


@pytest.mark.parametrize("name", ["games.pgn", "games.pgn.gz", "games.pgn.zst"])
def test_a_game_log_cut_anywhere_is_made_whole(tmp_path, name):
    path, games = tmp_path / name, [f'[Round "{n}"]\n\n1. e4 *\n\n' for n in range(3)]
    path.write_bytes(compressed(b"1. d4 *\n\n", path))
    with game_log(path, games[:2]) as add:
        add(games[2])
    whole = path.read_bytes()
    assert "\n".join(read_lines(path)) + "\n" == "1. d4 *\n\n" + "".join(games)
    for size in range(len(whole) - len(compressed(games[2].encode(), path)), len(whole) + 1):
        path.write_bytes(whole[:size])
        with game_log(path, games):
            assert path.read_bytes() == whole


def test_a_game_log_keeps_what_others_wrote(tmp_path):
    (path := tmp_path / "games.pgn").write_text('[Event "mine"]\n\n1. d4')
    with game_log(path, ['[Event "?"]\n\n1. e4 *\n\n']):
        assert path.read_text() == '[Event "mine"]\n\n1. d4\n\n[Event "?"]\n\n1. e4 *\n\n'


def test_a_file_that_a_run_resumes_from_is_not_given_a_false_name(tmp_path):
    with pytest.raises(PlumblineError, match="cannot be compressed"), exclusive(tmp_path / "a.gz"):
        pass


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_zip_of_utf_16_files_is_read_whole(tmp_path, encoding):
    names = ["one", "two", "three"]
    (path := tmp_path / "a.zip").write_bytes(
        zipped(*(f"\ufeff{x}".encode(encoding) for x in names))
    )
    assert list(read_lines(path)) == names


def test_utf_8_among_much_western_prose_is_refused(tmp_path):
    prose = "{Les Blancs ont déjà perdu la qualité, et leur roi est très exposé à l'échec.}\n" * 3
    (path := tmp_path / "a.pgn").write_bytes(prose.encode("cp1252"))
    assert "déjà" in next(read_lines(path))
    path.write_bytes(prose.encode("cp1252") + '[White "Hübner"]\n'.encode())
    with pytest.raises(PlumblineError, match="--encoding"):
        list(read_lines(path))
