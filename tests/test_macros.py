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
