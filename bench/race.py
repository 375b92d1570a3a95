"""Times Interlace, other tools and hand-sent SQL on the same pipelines, taking turns.

build      small models, from nothing
plan       the same project, built and unchanged: what would be deployed?
edit       the same project: change the last model and deploy it
validate   the same project: our `validate`, beside our own build
growth     our own `plan` with ten times as many models
heavy      eight models over many rows, from nothing
python     many rows through a Python generator, from nothing
shop-*     the first four, on a project with long queries, wide tables and checks

Another pipeline tool that needs over five seconds a turn stops once it has had ten in all.
"""

import argparse
import json
import statistics
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from _chart import chart
from _tools import PEERS, TOOLS, Project, describe
from _workloads import heavy, layered, shop, streamed

SLOW_SECONDS, ENOUGH_SECONDS = 5, 10
PIPELINES = {
    "small": lambda size: layered(size.models),
    "large": lambda size: layered(size.models * 10),
    "heavy": lambda size: heavy(size.rows),
    "streamed": lambda size: streamed(size.rows),
    "shop": lambda size: shop(),
}


def all_at(action):
    """The entrants, as {label: (tool, action)}. A daemon is of use only to an edit."""
    return {
        name: (name, action)
        for name, tool in TOOLS.items()
        if action in tool.commands and (action == "edit" or not tool.serves)
    }


VALIDATION = {"interlace": ("interlace", "validate"), "full-build": ("interlace", "build")}
# workload: (pipeline, entrants)
WORKLOADS = {
    **{action: ("small", all_at(action)) for action in ("build", "plan", "edit")},
    "validate": ("small", VALIDATION),
    "growth": ("large", {"interlace": ("interlace", "plan")}),
    "heavy": ("heavy", all_at("build")),
    "python": ("streamed", {n: (n, "build") for n in ("interlace", "by-hand", "interlaced")}),
    **{f"shop-{action}": ("shop", all_at(action)) for action in ("build", "plan", "edit")},
    "shop-validate": ("shop", VALIDATION),
}


def has_had_enough(project, samples):
    times = [seconds for seconds, _ in samples]
    is_peer = project.tool.executable.is_relative_to(PEERS)
    return is_peer and sum(times) >= ENOUGH_SECONDS and min(times) >= SLOW_SECONDS


def race(entrants, runs):
    """Takes {label: (project, action)}, and gives each label's seconds and megabytes."""
    samples = {label: [] for label in entrants}
    with ExitStack() as daemons:
        for project, action in entrants.values():
            if action != "build" and not (project.root / "state").exists():
                project.measure("build")
            if action == "plan":
                project.measure("plan")  # so that every tool starts with warm caches
            if project.tool.serves:
                daemons.enter_context(project.serving())
        for _ in range(runs):
            for label, (project, action) in entrants.items():
                if not has_had_enough(project, samples[label]):
                    samples[label].append(project.measure(action))
    answers = {label: project.answer() - project.edits for label, (project, _) in entrants.items()}
    if len(set(answers.values())) > 1:
        sys.exit(f"the tools disagree: {answers}")
    return samples


def run_workload(workload, options, project_for):
    pipeline, listed = WORKLOADS[workload]
    entrants = {
        label: (project_for(pipeline, tool), action)
        for label, (tool, action) in listed.items()
        if tool in options.tools
    }
    for label, samples in race(entrants, options.runs).items():
        seconds, megabytes = zip(*samples, strict=True)
        yield {
            "workload": workload,
            "tool": label,
            "seconds": statistics.median(seconds),
            "fastest": min(seconds),
            "slowest": max(seconds),
            "runs": len(seconds),
            "megabytes": max(megabytes),
        }


def show(results):
    for result in results:
        ratio = result["seconds"] / results[0]["seconds"]
        line = "{workload:15}{tool:12}{seconds:9.3f} s{0:9.2f}x{megabytes:6} MB"
        print((line + "   {fastest:.3f} to {slowest:.3f} s in {runs}").format(ratio, **result))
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
