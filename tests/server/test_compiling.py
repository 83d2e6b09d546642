import subprocess
import sys

import pytest

from silversmith.compiling import NOTICE

KERNELS = """
import sys, numba

def double(value):
    return 2 * value

double.__module__ = "silversmith.kernels"
sys.modules[double.__module__] = sys.modules[__name__]
double = numba.njit(cache=True)(double)
users_own = numba.njit(lambda value: value)

def work(value):
    return users_own(double(value))
"""
SUBCOMMAND = """
import click, kernels
from silversmith.cli import main, study

study.command.add_command(click.Command("do", callback=lambda: print(kernels.work(1))))
main.main(["study", "do"])
"""
WORKERS = """
from silversmith.batches.run import Workers, run_batch

def work(value):
    import kernels
    return kernels.work(value)

print(dict(run_batch(work, [1, 1], workers=Workers(count=2)))[1])
"""


@pytest.mark.parametrize("program", [SUBCOMMAND, WORKERS], ids=["subcommand", "workers"])
def test_only_a_first_run_says_that_it_is_compiling_and_only_once(tmp_path, program):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (script := tmp_path / "program.py").write_text(program)
    runs = [
        subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in range(2)
    ]
    assert [(run.stdout, run.stderr) for run in runs] == [("2\n", f"{NOTICE}\n"), ("2\n", "")]
