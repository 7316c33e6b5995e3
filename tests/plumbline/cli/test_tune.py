import pytest

from engine.errors import PlumblineError
from plumbline.cli.tune import tune


@pytest.mark.parametrize("folder", ["taken", "taken/inside"])
def test_a_report_s_folder_is_checked_before_any_data_is_read(tmp_path, folder):
    (tmp_path / "taken").touch()
    with pytest.raises(PlumblineError, match="cannot make the folder"):
        tune([tmp_path / "missing"], tmp_path / "w.json", report=tmp_path / folder)
