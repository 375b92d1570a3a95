"""examples/flights, run as `make demo` runs it."""

import csv
import shutil

from harness import REPOSITORY


def test_the_demo_loads_the_year_and_shows_its_figures(project):
    leftovers = shutil.ignore_patterns(".interlace", "out")
    shutil.copytree(
        REPOSITORY / "examples/flights", project.root, ignore=leftovers, dirs_exist_ok=True
    )
    assert len(project.json("validate")["unchecked"]) == 5  # the Python models
    shown = project.shell("./demo").stdout.replace(",", "")
    assert all(figure in shown for figure in ("336776", "8255", "120835", "21.92", "-9.93"))

    origins = dict(project.rows("select origin, flights from marts.origins"))
    assert origins == {"EWR": 120_835, "JFK": 111_279, "LGA": 104_662}
    totals = (
        "select count(*), count(distinct flight_date), count_if(cancelled) from staging.flights"
    )
    assert project.rows(totals) == [(336_776, 365, 8_255)]
    with (project.root / "out/carriers.csv").open() as report:
        delays = [(row["carrier"], row["mean_arrival_delay"]) for row in csv.DictReader(report)]
    assert (len(delays), delays[0], delays[-1]) == (16, ("AS", "-9.93"), ("F9", "21.92"))

    assert "origin" in project.json("models marts.origins")["column_descriptions"]

    streaks_by_sql = """
        select count(*) filter (was_late) from (
            select lag(left_late) over (
                partition by tail_number, flight_date
                order by scheduled_local_time, carrier, flight_number) as was_late
            from staging.flights where not cancelled)"""
    streaks = "select sum(flights) from marts.knock_on where late_before > 0"
    assert project.value(streaks) == project.value(streaks_by_sql)

    assert project.json("run -s raw.flights")["rows"]["raw.flights"]["inserted"] == 0
