"""``python -m benchmarks [NAME...]``: time every stage and the whole study beside their peers.

A benchmark is a module here with a function ``measure()`` that yields `harness.Result` objects.
`requirements.txt` says how to install the peers. The output is a Markdown table.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ[_variable] = "1"  # read when the libraries load

from benchmarks.harness import Result  # noqa: E402

COLUMNS = ("Stage", "Per", "Ours, ms", "Peers, ms", "Times faster", "Target", "Note")


def cells(result: Result) -> list[str]:
    """Lay a result out under `COLUMNS`. The ratio is to the fastest peer."""
    peers = sorted(result.peers_ms.items(), key=lambda peer: peer[1])
    ratio = peers[0][1] / result.ours_ms if peers else None
    verdict = ""
    if ratio and result.target:
        verdict = f"{result.target:g}, {'met' if ratio >= result.target else 'MISSED'}"
    return [
        result.stage,
        result.work,
        _milliseconds(result.ours_ms),
        ", ".join(f"{name} {_milliseconds(ms)}" for name, ms in peers),
        f"{ratio:.1f}" if ratio else "",
        verdict,
        result.note,
    ]


def _milliseconds(ms: float) -> str:
    return f"{ms:,.0f}" if ms >= 100 else f"{ms:.3g}"


def main() -> None:
    """Run the benchmarks that were named, or all of them."""
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    names = [path.stem for path in modules if "\ndef measure(" in path.read_text("utf-8")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=main.__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    chosen = parser.parse_args().names or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(names)}")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name in chosen:
        for result in import_module(f"benchmarks.{name}").measure():
            print(f"| {' | '.join(cells(result))} |", flush=True)


if __name__ == "__main__":
    main()
