"""Times Interlace, other tools and hand-sent SQL on the same pipelines, taking turns.

build    small models, from nothing
plan     the same project, built and unchanged: what would be deployed?
edit     the same project: change the last model and deploy it
growth   `plan` with ten times as many models
heavy    eight models over many rows, from nothing
python   many rows through a Python generator, from nothing
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from _tools import TOOLS, Project, describe
from _workloads import heavy, layered, streamed

# workload: (action, pipeline, the tools that take part)
WORKLOADS = {
    "build": ("build", lambda size: layered(size.models), TOOLS),
    "plan": ("plan", lambda size: layered(size.models), TOOLS),
    "edit": ("edit", lambda size: layered(size.models), TOOLS),
    "growth": ("plan", lambda size: layered(size.models * 10), ["interlace", "sqlbuild"]),
    "heavy": ("build", lambda size: heavy(size.rows), TOOLS),
    "python": ("build", lambda size: streamed(size.rows), ["interlace", "by-hand", "interlaced"]),
}


def race(projects, action, runs):
    if action != "build":
        for project in projects.values():
            project.measure("build")
            project.measure("plan")  # so that every tool starts with warm caches
    samples = {name: [] for name in projects}
    for _ in range(runs):
        for name, project in projects.items():
            samples[name].append(project.measure(action))
    answers = {name: project.answer() for name, project in projects.items()}
    if len(set(answers.values())) > 1:
        sys.exit(f"the tools disagree: {answers}")
    return samples


def run_workload(workload, options):
    action, pipeline, entrants = WORKLOADS[workload]
    models = pipeline(options)
    names = [name for name in options.tools if name in entrants and action in TOOLS[name].commands]
    with tempfile.TemporaryDirectory() as scratch:
        projects = {name: Project(TOOLS[name], Path(scratch, name), models) for name in names}
        samples = race(projects, action, options.runs)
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
    options = parser.parse_args()
    if missing := [name for name in options.tools if not TOOLS[name].executable.exists()]:
        parser.error(f"not installed: {', '.join(missing)}; run bench/install-peers build/peers")
    return options


def main():
    options = read_options()
    versions = {name: describe(TOOLS[name]) for name in options.tools}
    print(*(f"{name:12}{text}" for name, text in versions.items()), "", sep="\n", flush=True)
    everything = []
    for workload in options.workloads:
        results = list(run_workload(workload, options))
        show(results)
        everything += results
    if options.json:
        options.json.write_text(json.dumps({"versions": versions, "results": everything}, indent=2))


if __name__ == "__main__":
    main()
