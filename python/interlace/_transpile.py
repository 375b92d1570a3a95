"""Translates a query between dialects, with sqlglot."""

from interlace._host import Call, Refusal, missing_extra


def _transpile(request: dict[str, str], _call: Call) -> dict[str, str]:
    source, target = request["from"], request["to"]
    try:
        import sqlglot.errors
    except ModuleNotFoundError:
        raise missing_extra(f"translating {source} SQL to {target}", "transpile") from None

    failure = f"cannot translate this query from {source} to {target}"
    try:
        statements = sqlglot.transpile(
            request["sql"],
            read=source,
            write=target,
            comments=False,
            unsupported_level=sqlglot.errors.ErrorLevel.RAISE,
        )
    except sqlglot.errors.ParseError as error:
        first = error.errors[0] if error.errors else {"description": error, "highlight": ""}
        near = f' near "{first["highlight"]}"' if first["highlight"] else ""
        raise Refusal("definition", f"{failure}: {first['description']}{near}") from None
    except (sqlglot.errors.SqlglotError, ValueError) as error:
        hint = f"write the model in {target} SQL, and leave out its dialect"
        raise Refusal("definition", f"{failure}: {error}", hint=hint) from None
    return {"sql": statements[0]}


OPERATIONS = {"transpile": _transpile}
