import subprocess
import sys

from silversmith.cli.compiling import NOTICE

COMMAND = """
import sys, click, numba
from silversmith.cli import compare, main

@numba.njit(cache=True)
def double(value):
    return 2 * value

compare.command = click.Command("compare", callback=lambda: print(double(1), double(1.5)))
main.main(["compare"])
"""


def test_only_a_commands_first_run_says_that_it_is_compiling(tmp_path):
    (script := tmp_path / "command.py").write_text(COMMAND)
    runs = [
        subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in range(2)
    ]
    assert [(run.stdout, run.stderr) for run in runs] == [
        ("2 3.0\n", f"{NOTICE}\n"),
        ("2 3.0\n", ""),
    ]
