import json
import re

import chess
import pytest

from engine.core import EngineCore
from engine.errors import PlumblineError
from engine.evaluation.contexts import STAGES
from engine.files import MAX_LINE_LENGTH
from engine.weights import SHIPPED_WEIGHTS, WeightSet, load_weights, material_only, save_weights
from engine.weights.sets import REGIONS, from_centipawns
from tests.clients import FIXTURES, ROOT, plumbline
from tests.engine.evaluation.weights import random_weights
from tests.messy import SAVED_AS

WEIGHTS_1_2 = ROOT / "tuning" / "migration" / "weights-1.2.json"


@pytest.mark.parametrize("form", SAVED_AS)
def test_weights_as_people_save_them(tmp_path, form):
    (tmp_path / "w").write_bytes(SAVED_AS[form](WEIGHTS_1_2.read_text()))
    assert load_weights(tmp_path / "w") == load_weights(WEIGHTS_1_2)


def test_the_shipped_weights_survive_export_as_text_and_packing_again(tmp_path):
    plumbline("weights", "--out", tmp_path / "w.json")
    plumbline("weights", tmp_path / "w.json", "--out", tmp_path / "w.weights")
    again, shipped = load_weights(tmp_path / "w.weights"), load_weights()
    assert (again, again.origin) == (shipped, shipped.origin)
    assert SHIPPED_WEIGHTS.stat().st_size < 4_000_000


def test_weights_that_a_program_has_saved_on_one_line(tmp_path):
    save_weights(load_weights(), path := tmp_path / "weights.json")
    path.write_text(json.dumps(json.loads(path.read_text())))
    assert path.stat().st_size > MAX_LINE_LENGTH and load_weights(path) == load_weights()


def test_the_text_of_the_longest_numbers_can_be_read_again(tmp_path):
    save_weights(weights := random_weights(1, reach=20000, pair_reach=127), tmp_path / "w.json")
    assert load_weights(tmp_path / "w.json") == weights


def test_a_missing_term_or_context_weighs_zero():
    old = load_weights(FIXTURES / "weights-1.json")
    assert [(*names, list(steps)) for *names, steps in old.columns()] == [
        ("material", "middlegame", [180, 640, 660, 960, 1920]),
        ("material", "endgame", [220, 600, 620, 1040, 1880]),
        ("tempo", "middlegame", [24]),
        ("tempo", "endgame", [10]),
    ]


@pytest.mark.parametrize("name", ["weights-2.json", "weights-2.weights"])
def test_files_of_the_second_format_open(name):
    weights = load_weights(FIXTURES / name)
    found = {
        (*names, n): x for *names, steps in weights.columns() for n, x in enumerate(steps) if x
    }
    assert found == {
        ("material", "middlegame", 0): 181,
        ("material", "early/attack", 4): -7,
        ("material", "middle/attack", 4): -7,
        ("material", "heavy_ending/attack", 4): -7,
        ("material", "rook_ending/attack", 4): -7,
    } | ({("own_pair", "to_move", 70000): 5} if name.endswith("s") else {})


@pytest.mark.parametrize("order", [1, -1])
def test_a_stage_that_is_named_overrules_the_context_alone(tmp_path, order):
    tables = dict([("to_move", [1]), ("middle/to_move", [2])][::order])
    document = {"format": "plumbline-weights", "version": 2, "terms": {"tempo": tables}}
    (tmp_path / "w").write_text(json.dumps(document))
    weights = load_weights(tmp_path / "w")
    assert [weights.column("tempo", f"{x}/to_move")[0] for x in STAGES] == [2, 4, 2, 2, 2]


def test_a_hand_edit_that_would_have_no_effect_is_refused(tmp_path):
    staged = from_centipawns([("tempo", "early/middlegame", [3])], {})
    save_weights(staged, path := tmp_path / "w.json")
    text = path.read_text()
    path.write_text(text.replace('"tempo": {', '"tempo": {"middlegame": [9],'))
    with pytest.raises(PlumblineError, match='"middlegame" table of tempo has no effect'):
        load_weights(path)
    path.write_text(text.replace('"terms": {', '"terms": {"tempo": {"middlegame": [9]},'))
    with pytest.raises(PlumblineError, match="'tempo' is given twice"):
        load_weights(path)


@pytest.mark.parametrize("item", ["[],", "{},", '"ab",', "1.5,"])
def test_a_huge_document_is_refused_before_it_is_parsed(tmp_path, item):
    (tmp_path / "w").write_text("[" + item * 9_000_000)
    with pytest.raises(PlumblineError, match="too many values"):
        load_weights(tmp_path / "w")


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        ("--out /home/ann/d.data --out=~/x/e.data", "--out d.data --out=e.data"),
        ("--openings '/home/Ann Lee/my book.epd'", "--openings 'my book.epd'"),
        ("--engine 'python /home/ann/e.py --net ../n/a.nn'", "--engine 'python e.py --net a.nn'"),
        ("--set SyzygyPath=/mnt/a/wdl:/mnt/b/dtz/", "--set SyzygyPath=wdl:dtz/"),
        (r"--engine 'C:\Users\Ann Lee\sf.exe' --tc 40/60+1", "--engine sf.exe --tc 40/60+1"),
    ],
)
def test_a_saved_file_names_no_folders(tmp_path, typed, recorded):
    origin = {"command": typed, "data": [{"commands": [typed]}]}
    save_weights(from_centipawns([], origin), tmp_path / "w.json")
    saved = load_weights(tmp_path / "w.json").origin
    assert saved == {"command": recorded, "data": [{"commands": [recorded]}]}


def test_the_shipped_weights_name_no_folders():
    assert not re.search(r"[/\\]", json.dumps(load_weights().origin))


def test_version_1_scores_as_release_1_2_did():
    """The scores are those that release 1.2 printed."""
    engine = EngineCore(load_weights(WEIGHTS_1_2))
    for line in (FIXTURES / "scores-1.2.txt").read_text().splitlines():
        fen, score = line.split(" | ")
        assert engine.evaluate(chess.Board(fen, chess960=True)) == int(score), fen


def test_the_digest_ignores_terms_that_weigh_nothing_and_sees_any_weight(monkeypatch):
    def tempo(value, context="middlegame"):
        return from_centipawns([("tempo", context, [value])], {}).digest

    before = tempo(1)
    assert len({before, tempo(1.5), tempo(1, "attack"), material_only().digest}) == 4
    monkeypatch.delitem(REGIONS, "mobility")
    assert tempo(1) == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "format 4"),
        ({"format": "other"}, "not a Plumbline weights"),
        ({"terms": {"nonesuch": {}}}, "no term 'nonesuch'"),
        ({"terms": {"tempo": {"middlegame": [1, 2], "endgame": [1]}}}, "tempo needs 1"),
        ({"terms": {"tempo": {"middlegame": [1.5], "endgame": [1]}}}, "whole numbers"),
        ({"terms": {"tempo": {"middlegame": [10**6], "endgame": [1]}}}, "overflow"),
        ({"version": 2, "terms": {"tempo": {"attack": [float("nan")]}}}, "overflow"),
        ({"version": 2, "terms": {"tempo": {"weather": [1]}}}, "no context 'weather'"),
        ({"version": 2, "terms": {"tempo": {"light_ending/attack": [1]}}}, "no context 'light_"),
        ({"version": 2, "terms": {"tempo": {"": [1]}}}, "no context ''"),
    ],
)
def test_bad_weights_are_refused(tmp_path, change, cause):
    (tmp_path / "w").write_text(
        json.dumps(json.loads((FIXTURES / "weights-1.json").read_text()) | change)
    )
    with pytest.raises(PlumblineError, match=cause):
        load_weights(tmp_path / "w")


def test_any_damage_to_a_packed_file_is_noticed(tmp_path):
    good = (FIXTURES / "weights-2.weights").read_bytes()
    for at in [*range(40), *range(40, len(good), 53)]:
        for damaged in (good[:at], good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :]):
            (tmp_path / "w").write_bytes(damaged)
            with pytest.raises(PlumblineError):
                load_weights(tmp_path / "w")


def test_a_packed_weight_beyond_the_limit_is_refused(tmp_path):
    too_large = (20001).to_bytes(2, "little") + material_only().buffer[2:]
    save_weights(WeightSet(too_large, {}), tmp_path / "w.weights")
    with pytest.raises(PlumblineError, match="overflow"):
        load_weights(tmp_path / "w.weights")


def test_only_the_last_suffix_chooses_the_form(tmp_path):
    save_weights(material_only(), path := tmp_path / "my.weights.json")
    assert json.loads(path.read_bytes())["format"] == "plumbline-weights"
