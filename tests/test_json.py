"""What travels as JSON between Python and the library arrives whole."""

LONG = "k" * 1030


def test_a_long_key_and_odd_characters_come_from_python_and_from_the_state(project):
    project.write(
        "models/wide.py",
        f"""
        import pyarrow as pa
        from interlace import model

        @model(columns={{"{LONG}": "BIGINT"}}, description="a\\x7f\\x85\\u2028\\uffffb")
        def wide():
            return pa.table({{"{LONG}": [7]}})
        """,
    )
    project.models(reader="/* interlace: {materialise: view} */ FROM wide")
    project.run("apply")
    assert project.value("FROM reader") == 7
    assert project.json("models")[0]["description"] == "a\x7f\x85\u2028\uffffb"


def test_a_number_that_json_cannot_spell_is_refused_by_its_key(project):
    project.write(
        "models/m.py",
        """
        from interlace import model

        @model(retries=float("nan"))
        def m():
            return []
        """,
    )
    project.fail("plan").says("retries", "models/m.py")
