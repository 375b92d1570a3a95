"""Translates a query between dialects, with sqlglot."""

import re
from typing import Any

from interlace._host import Call, Refusal, missing_extra


def _raise_quoted_names(query: Any) -> None:
    """A name that needs no quotes is stored in upper case. The keys of JSON keep theirs."""
    from sqlglot import exp

    for name in query.find_all(exp.Identifier):
        is_key = isinstance(name.parent, exp.PropertyEQ | exp.Dot)
        if name.quoted and not is_key and re.fullmatch(r"[A-Za-z_]\w*", name.name, re.ASCII):
            name.set("this", name.name.upper())


def _transpile(request: dict[str, str], _call: Call) -> dict[str, str]:
    source, target = request["from"], request["to"]
    try:
        import sqlglot.errors
    except ModuleNotFoundError:
        raise missing_extra(f"translating {source} SQL to {target}", "transpile") from None

    failure = f"cannot translate this query from {source} to {target}"
    try:
        query = sqlglot.parse_one(request["sql"], read=source)
        if target == "snowflake":
            _raise_quoted_names(query)
        sql = query.sql(target, comments=False, unsupported_level=sqlglot.errors.ErrorLevel.RAISE)
    except sqlglot.errors.ParseError as error:
        first = error.errors[0] if error.errors else {"description": error, "highlight": ""}
        near = f' near "{first["highlight"]}"' if first["highlight"] else ""
        raise Refusal("definition", f"{failure}: {first['description']}{near}") from None
    except (sqlglot.errors.SqlglotError, ValueError) as error:
        hint = f"write the model in {target} SQL, and leave out its dialect"
        raise Refusal("definition", f"{failure}: {error}", hint=hint) from None
    return {"sql": sql}


OPERATIONS = {"transpile": _transpile}
