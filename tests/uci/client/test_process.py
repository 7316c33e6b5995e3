import subprocess
import sys

import pytest

# This program suspends and resumes its parent while the parent is blocked on a full pipe.
SUSPENDER = """
import os, signal, sys, time
first = sys.stdin.readline()
os.kill(os.getppid(), signal.SIGSTOP)
time.sleep(0.1)
os.kill(os.getppid(), signal.SIGCONT)
print(1 + sum(1 for _ in iter(sys.stdin.readline, "end\\n")), flush=True)
"""
ASKER = f"""
import sys
from uci.client.process import Conversation
with Conversation([sys.executable, "-c", {SUSPENDER!r}], str.isdigit) as talk:
    print(*talk.ask(["x" * 99] * 5000 + ["end"], 20))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGSTOP")
def test_a_long_request_arrives_whole_although_the_sender_is_suspended():
    done = subprocess.run([sys.executable, "-c", ASKER], capture_output=True, text=True)
    assert done.stdout.split() == ["5000"], done.stderr
