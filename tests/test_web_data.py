"""What the web page needs from the command line and the API."""

import json
import re

import pytest

pytestmark = [pytest.mark.sanitize, pytest.mark.native]


def test_runs_are_listed_for_one_model_with_its_own_outcome(project):
    project.models(a_b="SELECT 1 AS n", axb="SELECT 2 AS n")
    project.run("apply")
    project.run("run -s axb")
    project.models(a_b=r"""SELECT error('"} \ {')::INT AS n""", later="SELECT 3 AS n")
    project.fail("apply -s a_b --force")

    runs = project.json("runs --model A_B")
    assert [(run["id"], run["model"]["status"]) for run in runs] == [(3, "failed"), (1, "ok")]
    assert r'"} \ {' in runs[0]["model"]["error"]["message"]
    assert project.json("runs --model later") == []
    project.fail("runs --model latr").says('did you mean "later"')
    project.fail("runs 1 --model axb", status=2).says("not both")


def test_the_daemon_describes_the_files_on_request(project, serve):
    project.models(old="SELECT 1 AS n")
    daemon = serve(project)
    project.models(young="FROM old")
    assert [model["name"] for model in daemon.get("/models")] == ["old"]
    assert [model["name"] for model in daemon.get("/models?from_disk=true")] == ["old", "young"]
    assert daemon.get("/models/young?from_disk=true")["source"] == "FROM old"


def test_warnings_come_only_to_a_client_that_prefers_them(project, serve):
    project.models(old="SELECT 1 AS n")
    daemon = serve(project)
    project.models(young="/* interlace: {checks: [{unique: n}]} */ FROM old")
    request = "/checks/run", {"from_disk": True}
    assert daemon.post(*request) == []
    answer = daemon.post(*request, headers={"Prefer": "warnings"})
    assert answer["result"] == []
    assert "young is not published" in answer["warnings"][0]["message"]
    daemon.request("GET", "/environments/prod/diff?source=a&target=b").refuses(400, "takes no")


def test_a_plans_details_and_a_checks_assertion_show_nothing_of_a_secret(project):
    project.write("interlace.yaml", 'vars: {token: "${API_TOKEN}"}')
    project.write(".env", "API_TOKEN=hunter2hunter2")
    header = """/* interlace: {checks: [{type: expression, expression: "t <> var('token')"}]} */"""
    project.models(one=f"{header} SELECT 'a' AS t, var('token') AS s")
    project.run("apply")
    project.models(one="SELECT 'b' AS t, var('token') AS s")
    for command in ("plan -e dev --details --json", "checks list --removed --json"):
        shown = project.run(command).stdout
        assert "t <> '***'" in shown
        assert "hunter2" not in shown and "interlace:secret" not in shown


def test_no_text_can_close_an_element_of_the_exported_file(project):
    query = "SELECT '</script><!--' AS text"
    project.models(odd=query)
    page = project.run("lineage -f html").stdout
    assert page.count("</script>") == 3
    assert "<!--" not in page
    [node] = json.loads(re.search(r'id="lineage">(.*?)</script>', page)[1])["nodes"]
    assert node["details"]["source"] == query
