"""Run the named benchmarks, or all but the long studies, and print a Markdown table for each."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.harness import SHARED

LONG = ("applications", "faults", "study_coverage", "validity")


def main() -> None:
    modules = sorted(Path(__file__).parent.glob("[!_]*.py"))
    topics = [path.stem for path in modules if "\ndef run(" in path.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    chosen = parser.parse_args().topics or [topic for topic in topics if topic not in LONG]
    if unknown := set(chosen) - set(topics):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    if not SHARED.is_dir():
        print("Jobs on real scans are skipped: ../shared/data is absent.")
    for topic in chosen:
        print(f"\n### {topic}\n")
        print("| Job | Silversmith | Peer | Ratio | Target |\n|---|---|---|---|---|")
        for figure in import_module(f"benchmarks.{topic}").run():
            print(figure.row(), flush=True)


if __name__ == "__main__":
    main()
