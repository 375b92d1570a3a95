"""How much longer the web page takes with ten times the models, in Chromium on a real daemon."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from _workloads import layered
from browser import WINDOW, chromium
from harness import Project
from serving import Daemon

BOUND = 5

# Times are the page's own, each until the frame after the result is there.
STEPS = """async (count) => {
    const $ = (selector) => document.querySelector(selector);
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const until = async (ready) => { do await frame(); while (!ready()); };
    const times = {};
    const time = async (name, act, ready = () => true, repeats = 1) => {
        const start = performance.now();
        for (let i = 0; i < repeats; i++) { act(i); await until(ready); }
        times[name] = (performance.now() - start) / repeats;
    };
    const press = (key, target = $(".stage"), shiftKey = false) =>
        target.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
    const pan = (i) => press(i % 2 ? "ArrowUp" : "ArrowDown", $(".stage"), true);
    const shown = () => Number($(".stage")?.dataset.models);

    await until(() => shown() === count && $(".legend .status"));
    times["open, with states"] = performance.now();
    await time("pan the whole graph", pan, undefined, 20);
    await time("zoom in to cards", () => { for (let i = 0; i < 30; i++) press("+"); },
        () => $(".card"));
    await time("pan among cards", pan, undefined, 20);
    const finder = $(".finder input");
    await time("search", () => {
        finder.value = `m${count / 2 + 5}`;
        finder.dispatchEvent(new Event("input"));
    });
    await time("focus on a neighbourhood", () => press("Enter", finder),
        () => shown() < 30 && $(".card[aria-selected=true]") && $(".panel dl"));
    const width = $(".card[aria-selected=true]").getBoundingClientRect().width;
    if (width < 130) throw new Error(`the chosen card is only ${width} pixels wide`);
    await time("show all again", () => $(".focus button").click(), () => shown() === count);
    return times;
}"""


def measure(browser, daemon, count):
    with browser.new_context(viewport=WINDOW) as context:
        page = context.new_page()
        page.goto(f"{daemon.url}/ui/", wait_until="commit")
        return page.evaluate(STEPS, count)


def median_times(browser, count, runs):
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(scratch)
        project.models(**{name: sql.replace("@", "") for name, sql in layered(count).items()})
        project.run("apply", timeout=None)
        daemon = Daemon(project)
        try:
            daemon.await_start()
            samples = [measure(browser, daemon, count) for _ in range(runs)]
        finally:
            daemon.stop()
    return {step: statistics.median(sample[step] for sample in samples) for step in samples[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=200, help="in the smaller project")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    counts = [options.models, options.models * 10]
    with chromium() as browser:
        small, large = (median_times(browser, count, options.runs) for count in counts)
    print(f"{'models':26}{counts[0]:>10,}{counts[1]:>10,}{'ratio':>7}")
    for step, time in small.items():
        print(f"{step:26}{time:7.0f} ms{large[step]:7.0f} ms{large[step] / time:7.1f}")
    if slow := [step for step in small if large[step] > BOUND * small[step]]:
        sys.exit(f"past the bound of {BOUND} times: {', '.join(slow)}")


if __name__ == "__main__":
    main()
