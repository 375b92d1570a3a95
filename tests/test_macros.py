"""Expanded macros on engines that have no macros; tests/scenarios/macros.txt has the rest."""

from engines import SLOW_ON_SPARK, configure, on_each_engine


@on_each_engine(spark=SLOW_ON_SPARK)
def test_macros_and_variables_mean_the_same_on_each_engine(project, engine):
    configure(project, engines={"default": engine.config}, vars={"suffix": "\\'s"})
    project.write(
        "macros/m.sql",
        """
        CREATE MACRO name_of(wanted) AS (SELECT max(name) FROM people WHERE id = wanted);
        CREATE MACRO above(n) AS TABLE SELECT id FROM people WHERE id > n;
        """,
    )
    project.models(
        people="SELECT 1 AS id, 'ann' AS name UNION ALL SELECT 2, 'bo'",
        a="SELECT name_of(id - 1) || var('suffix') AS s FROM above(1)",
    )
    project.run("apply")
    assert engine.rows("SELECT s FROM main.a") == [("ann\\'s",)]


def test_a_variable_gives_the_size_of_a_type(project):
    configure(project, vars={"digits": 9, "places": 2})
    project.write("macros/m.sql", "CREATE MACRO decimal(n) AS n;")
    project.models(
        a="SELECT CAST(1.239 AS DECIMAL(var('digits'), var('places'))) AS x,"
        " 1.239::DECIMAL(9, VAR('fewer', 1)) AS y"
    )
    project.run("apply")
    assert project.rows("SELECT x::TEXT, typeof(x), y::TEXT FROM a") == [
        ("1.24", "DECIMAL(9,2)", "1.2")
    ]
