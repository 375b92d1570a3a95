"""Times Interlace, other tools and hand-sent SQL on the same pipelines, taking turns.

build    small models, from nothing
plan     the same project, built and unchanged: what would be deployed?
edit     the same project: change the last model and deploy it
growth   our own `plan` with ten times as many models
heavy    eight models over many rows, from nothing
python   many rows through a Python generator, from nothing

A build that takes more than half a minute is timed once.
"""

import argparse
import json
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path

from _chart import chart
from _tools import TOOLS, Project, describe
from _workloads import heavy, layered, streamed

LONG_SECONDS = 30
PIPELINES = {
    "small": lambda size: layered(size.models),
    "large": lambda size: layered(size.models * 10),
    "heavy": lambda size: heavy(size.rows),
    "streamed": lambda size: streamed(size.rows),
}
# workload: (action, pipeline, the tools that take part)
WORKLOADS = {
    "build": ("build", "small", TOOLS),
    "plan": ("plan", "small", TOOLS),
    "edit": ("edit", "small", TOOLS),
    "growth": ("plan", "large", ["interlace"]),
    "heavy": ("build", "heavy", TOOLS),
    "python": ("build", "streamed", ["interlace", "by-hand", "interlaced"]),
}


def race(projects, action, runs):
    for project in projects.values():
        if action != "build" and not (project.root / "state").exists():
            project.measure("build")
        if action == "plan":
            project.measure("plan")  # so that every tool starts with warm caches
    samples = {name: [] for name in projects}
    for _ in range(runs):
        for name, project in projects.items():
            if action != "build" or all(seconds < LONG_SECONDS for seconds, _ in samples[name]):
                samples[name].append(project.measure(action))
    answers = {name: project.answer() for name, project in projects.items()}
    if len(set(answers.values())) > 1:
        sys.exit(f"the tools disagree: {answers}")
    return samples


def run_workload(workload, options, project_for):
    action, pipeline, entrants = WORKLOADS[workload]
    names = [name for name in options.tools if name in entrants and action in TOOLS[name].commands]
    samples = race({name: project_for(pipeline, name) for name in names}, action, options.runs)
    for name in names:
        seconds, megabytes = zip(*samples[name], strict=True)
        yield {
            "workload": workload,
            "tool": name,
            "seconds": statistics.median(seconds),
            "fastest": min(seconds),
            "slowest": max(seconds),
            "megabytes": max(megabytes),
        }


def show(results):
    for result in results:
        ratio = result["seconds"] / results[0]["seconds"]
        line = "{workload:8}{tool:12}{seconds:9.3f} s{0:9.2f}x{megabytes:6} MB"
        print((line + "   {fastest:.3f} to {slowest:.3f} s").format(ratio, **result))
    print(flush=True)


def read_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3, help="the median is shown")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--chart", type=Path, help="also draw them into this SVG file")
    options = parser.parse_args()
    if missing := [name for name in options.tools if not TOOLS[name].executable.exists()]:
        parser.error(f"not installed: {', '.join(missing)}; run bench/install-peers build/peers")
    return options


def main():
    options = read_options()
    versions = {name: describe(TOOLS[name]) for name in options.tools}
    print(*(f"{name:12}{text}" for name, text in versions.items()), "", sep="\n", flush=True)
    everything = []
    with tempfile.TemporaryDirectory() as scratch:

        @cache
        def project_for(pipeline, tool):
            return Project(TOOLS[tool], Path(scratch, pipeline, tool), PIPELINES[pipeline](options))

        for workload in options.workloads:
            results = list(run_workload(workload, options, project_for))
            show(results)
            everything += results
    if options.chart:
        options.chart.write_text(chart(everything))
    if options.json:
        options.json.write_text(json.dumps({"versions": versions, "results": everything}, indent=2))


if __name__ == "__main__":
    main()
