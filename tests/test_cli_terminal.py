"""Colour, live progress, the question before a breaking change, and Ctrl-C."""

import signal

import pytest

from terminal import Terminal

ENDLESS = "select sum(hash(i)) as n from range(1000000000000000) t(i), a"
WAITS_FOR_A_FILE = """
    import os, time
    import pyarrow as pa
    from interlace import model

    @model
    def waits():
        print("fetching page 1")
        while not os.path.exists("go"):
            time.sleep(0.01)
        return pa.table({"n": [1]})
"""


@pytest.mark.sanitize
def test_running_models_are_shown_live_and_leave_only_their_outcome(project):
    project.write("models/waits.py", WAITS_FOR_A_FILE)
    with Terminal(project, "apply") as terminal:
        terminal.expect("building")
        terminal.expect("fetching page 1")
        project.write("go", "")
        assert terminal.finish() == 0
    printed, outcome, summary = terminal.screen.splitlines()
    assert printed == "fetching page 1"
    assert outcome.split()[:3] == ["✓", "built", "waits"]
    assert summary.startswith("Published prod")


def test_what_a_model_prints_stays_out_of_the_result(project):
    project.write("models/waits.py", WAITS_FOR_A_FILE + '    os.write(1, b"straight to fd 1")\n')
    project.write("go", "")
    result = project.run("apply --json").says("straight to fd 1", "fetching page 1")
    assert result.json()["built"] == ["waits"]


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_a_terminal_can_ask_for_plain_lines(project, env):
    project.models(a="select 1 as n")
    with Terminal(project, "apply", env) as terminal:
        assert terminal.finish() == 0
    assert terminal.raw.startswith("[1/1] built")
    assert "\x1b" not in terminal.raw


def test_a_locale_without_unicode_gets_colour_and_ascii(project):
    project.models(a="select 1 as n")
    with Terminal(project, "apply", {"LC_ALL": "POSIX"}) as terminal:
        assert terminal.finish() == 0
    assert "\x1b[32m" in terminal.raw
    assert terminal.raw.isascii()


def test_wide_values_are_cut_to_the_terminal_and_whole_in_a_pipe(project):
    project.models(a="select 1 as n")
    command = "query \"select repeat('日', 90) as wide, 12345678901234567 as n\""
    with Terminal(project, command, columns=50) as terminal:
        assert terminal.finish() == 0
    assert terminal.screen.splitlines()[2] == "日" * 14 + "...  12345678901234567"
    assert "日" * 90 in project.run(command).stdout


@pytest.mark.parametrize(
    ("keys", "status", "served"), [("y\n", 0, 2), ("\n", 1, 1), ("\x04", 1, 1), ("\x03", 130, 1)]
)
def test_a_breaking_change_is_published_only_after_a_yes(project, keys, status, served):
    project.models(a="select 1 as n")
    project.run("apply")
    project.models(a="select 2 as n")
    with Terminal(project, "apply") as terminal:
        terminal.expect("[y/N]")
        terminal.type(keys)
        assert terminal.finish() == status
    assert terminal.screen.count("Plan for prod") == 1
    assert project.value("select n from a") == served


def test_a_yes_from_a_pipe_is_not_an_answer(project):
    project.models(a="select 1 as n")
    project.run("apply")
    project.models(a="select 2 as n")
    project.fail("apply", input="y\n").says("--force")


@pytest.mark.sanitize
@pytest.mark.native
@pytest.mark.engine
def test_ctrl_c_interrupts_the_statement_and_publishes_nothing(project):
    project.models(a="select 1 as n")
    project.run("apply")
    project.models(a="select 2 as n", slow=ENDLESS)
    with Terminal(project, "apply --force") as terminal:
        terminal.expect("slow")
        terminal.type("\x03")
        assert terminal.finish() == 130
    assert "interrupted" in terminal.screen
    assert project.value("select n from a") == 1
    assert project.json("runs")[0]["status"] == "cancelled"


def test_sigterm_stops_a_run_in_a_pipe(project):
    project.models(a="select 1 as n", slow=ENDLESS)
    with project.start("apply --json") as process:
        try:
            assert "built" in process.stderr.readline()
            process.send_signal(signal.SIGTERM)
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 143
    assert '"code": "cancelled"' in output


def test_a_second_ctrl_c_ends_a_model_that_ignores_the_first(project):
    project.write(
        "models/stuck.py",
        """
        import time
        from interlace import model

        @model
        def stuck():
            print("started")
            while True:
                try:
                    time.sleep(600)
                except BaseException:
                    pass
        """,
    )
    with Terminal(project, "apply") as terminal:
        terminal.expect("started")
        terminal.type("\x03")
        terminal.expect("Ctrl-C again")
        terminal.type("\x03")
        assert terminal.finish() == 130
