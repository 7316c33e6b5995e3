import os
import sys
from pathlib import Path

import pytest

from tuning.runs.identity import contents_of

FILES = {
    "bin/mine": "\x7fELF",
    "wrap": '#!/bin/sh\ntee -a heard.txt | exec "$(dirname "$0")/bin/mine"\n',
    "enter": "#!/bin/sh\n# Not ./wrap\ncd src && exec ./helper\n",
    "by-name": "#!/bin/sh\nexec mine\n",
    "src/helper": "\x7fELF",
    "src/main.py": "import chess\nimport search\n",
    "src/search.py": "DEPTH = 1\n",
    "src/unused.py": "",
    "net.bin": "1",
    "heard.txt": "",
    "tables/KQvK.rtbw": "",
}


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
@pytest.mark.parametrize(
    ("command", "options", "decisive"),
    [
        (["mine"], {}, {"bin/mine"}),
        (["./wrap"], {}, {"wrap", "bin/mine"}),
        (["sh", "-c", "bin/mine 2>heard.txt"], {}, {"bin/mine"}),
        (["./enter"], {}, {"enter", "src/helper"}),
        (["./by-name", "-c", "net.bin"], {}, {"by-name", "bin/mine", "net.bin"}),
        ([sys.executable, "-m", "src.main"], {}, {"src/main.py", "src/search.py", "src/unused.py"}),
        ([sys.executable, "src/main.py"], {}, {"src/main.py", "src/search.py"}),
        (["mine", "--net=net.bin", "--log", "heard.txt"], {}, {"bin/mine", "net.bin"}),
        ([], {"EvalFile": "net.bin", "Debug Log File": "heard.txt"}, {"net.bin"}),
        ([], {"SyzygyPath": "nowhere:tables", "Hash": "1"}, {"tables/KQvK.rtbw"}),
    ],
)
def test_the_files_that_decide_an_engines_play(tmp_path, monkeypatch, command, options, decisive):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)
    noticed = set()
    for name, text in FILES.items():
        before = contents_of(command, options)
        Path(name).write_text(text)
        assert contents_of(command, options) == before
        Path(name).write_text(text + "\n")
        noticed |= {name} if contents_of(command, options) != before else set()
    assert noticed == decisive
