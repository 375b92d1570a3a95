"""The completion scripts, in the real shells."""

import pytest

from terminal import Terminal


def bash_offers(project, line):
    script = f"""
        source <(interlace completion bash)
        COMP_WORDS=(interlace {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _interlace interlace "${{COMP_WORDS[-1]}}"; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return project.shell(script).stdout.split()


@pytest.fixture
def published(project):
    project.models(orders="select 1 as n", others="select 1 as n")
    project.run("apply -e staging")
    return project


def test_bash_completes_commands_flags_and_names(published):
    assert bash_offers(published, "app") == ["apply"]
    assert bash_offers(published, "env r") == ["rollback"]
    assert bash_offers(published, "-e dev apply --forw") == ["--forward-only"]
    assert bash_offers(published, "plan -e ''") == ["staging"]
    assert bash_offers(published, "env drop s") == ["staging"]
    assert bash_offers(published, "compile or") == ["orders"]
    assert bash_offers(published, "lineage -f m") == ["mermaid"]
    assert bash_offers(published, "init -t q") == ["quickstart"]


def test_completing_runs_none_of_the_projects_python(published):
    published.write("models/m.py", "import interlace\nopen('ran', 'w')")
    assert bash_offers(published, "run -s ot") == ["others"]
    assert not (published.root / "ran").exists()


def test_fish_completes_with_descriptions(published):
    script = """
        interlace completion fish | source
        complete -C 'interlace env dr'; complete -C 'interlace compile ord'
    """
    offers = published.execute(
        ["fish", "--no-config", "-c", script], env={"HOME": str(published.root)}
    )
    assert offers.stdout == "drop\tDrop an environment and its views\norders\n"


def test_zsh_completes_at_the_prompt(published):
    published.write(
        ".zshrc",
        "autoload -U compinit; compinit -u -D; source <(interlace completion zsh); PS1='ready> '\n",
    )
    with Terminal(published, ["zsh", "-d", "-i"], {"ZDOTDIR": str(published.root)}) as terminal:
        terminal.expect("ready> ")
        terminal.type("interlace linea\t--js\tord\t\n")
        terminal.expect('"model": "orders"')
