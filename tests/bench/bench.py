"""Measures vnpu beside its baselines, and prints a table. docs/performance.md has the method."""

import argparse
import dataclasses
import json
import os
import statistics
import sys
from pathlib import Path
from typing import Any

import kernel_rows
import service_rows
from rig import Rig
from row import Row

MEASUREMENTS = kernel_rows.MEASUREMENTS + service_rows.MEASUREMENTS


def summary_of(values: list[float]) -> dict[str, float]:
    return {"median": statistics.median(values), "min": min(values), "max": max(values)}


def result_of(row: Row, samples: list[tuple[float, float]]) -> dict[str, Any]:
    ratio = summary_of([ours / theirs for ours, theirs in samples])
    met = None
    if row.at_least is not None:
        met = ratio["median"] >= row.at_least
    if row.at_most is not None:
        met = ratio["median"] <= row.at_most
    return dataclasses.asdict(row) | {
        "vnpu": summary_of([ours for ours, _ in samples]),
        "baseline_figure": summary_of([theirs for _, theirs in samples]),
        "ratio": ratio,
        "met": met,
    }


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def spread(summary: dict[str, float]) -> str:
    if summary["min"] == summary["max"]:
        return number(summary["median"])
    return f"{number(summary['median'])} ({number(summary['min'])}–{number(summary['max'])})"


def table_of(results: list[dict[str, Any]]) -> str:
    lines = [["Work", "Unit", "vnpu", "Baseline", "Its figure", "Ratio", "Goal"], ["---"] * 7]
    for result in results:
        goal = ""
        if result["met"] is not None:
            bound = f"≥ {result['at_least']}" if result["at_least"] else f"≤ {result['at_most']}"
            goal = f"{bound}: {'met' if result['met'] else '**missed**'}"
        lines.append([
            result["work"], result["unit"], spread(result["vnpu"]), result["baseline"],
            spread(result["baseline_figure"]), spread(result["ratio"]), goal,
        ])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def hardware() -> str:
    info = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in info if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else os.uname().machine}"


def main() -> None:
    names = [measure.__name__ for measure in MEASUREMENTS]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="these rows alone")
    parser.add_argument("--repeats", type=int, default=5, help="samples of each row (5)")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--json", type=Path, default=Path("build/bench.json"), help="the JSON file")
    parser.add_argument("--pytorch", type=Path, required=True, help="a Python that has PyTorch")
    arguments = parser.parse_args()

    rig = Rig(arguments.build, arguments.pytorch)
    samples: dict[Row, list[tuple[float, float]]] = {}
    for repeat in range(arguments.repeats):
        print(f"round {repeat + 1} of {arguments.repeats}", file=sys.stderr)
        for measure in MEASUREMENTS:
            if measure.__name__ in arguments.only:
                for row, ours, theirs in measure(rig):
                    samples.setdefault(row, []).append((ours, theirs))

    results = [result_of(row, pairs) for row, pairs in samples.items()]
    document = {"hardware": hardware(), "repeats": arguments.repeats, "rows": results}
    arguments.json.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    print(f"{table_of(results)}\n\nOn {hardware()}. The same is in {arguments.json}.")


if __name__ == "__main__":
    main()
