"""The page works in a second browser."""

import pytest

from firefox import firefox
from web_shop import edit, write_shop

pytestmark = pytest.mark.xdist_group("browser")


def test_the_page_and_its_export_work_in_firefox(project, serve, tmp_path):
    daemon = serve(write_shop(project), "--no-scheduler")
    file = tmp_path / "graph.html"
    file.write_text(project.run("lineage -f html").stdout, encoding="utf-8")
    edit(project, "lonely", "1 AS one", "1 AS one, 9007199254740993 AS big")
    with firefox(tmp_path / "profile") as browser:
        browser.visit(f"{daemon.url}/ui/")
        browser.find('//*[@data-model="lonely" and @data-status="changed"]')
        browser.type('//input[@role="combobox"]', "revenue\ue007")
        browser.shows("What each person spent.")
        browser.click('//aside//a[.="Plan"]')
        browser.click('//button[.="Apply"]')
        browser.shows("succeeded")
        browser.click('//aside//a[.="Query"]')
        browser.type("//textarea", "SELECT big FROM lonely")
        browser.click('//button[.="Run"]')
        browser.shows("9007199254740993")
        for view, text in [
            ("Models", "raw.orders"),
            ("Checks", "not_null_email"),
            ("Streams", "caught up"),
            ("Environments", "match the project"),
        ]:
            browser.click(f'//aside//a[.="{view}"]')
            browser.shows(text)
        browser.visit(file.as_uri())
        browser.find('//*[@data-model="revenue"]')
