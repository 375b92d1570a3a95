/* A read-only transaction can still read the server's files and catalogs. So a confined query is
 * judged by the relations and functions in the tree that Postgres stores for it as a view. */
#include "engine/postgres/postgres.h"

static const char reaches_query[] =
    "WITH tree AS (SELECT ev_class, ev_action::text AS text FROM pg_rewrite"
    "  WHERE ev_class = 'pg_temp.interlace_probe'::regclass)"
    " SELECT 'the table', c.oid::regclass::text"
    " FROM tree, regexp_matches(text, ':relid (\\d+)', 'g') AS found"
    " JOIN pg_class c ON c.oid = found[1]::oid JOIN pg_namespace n ON n.oid = relnamespace"
    " WHERE c.oid <> ev_class AND (relkind = 'f' OR nspname ~ '^pg_'"
    "  OR nspname IN ('information_schema', 'interlace_state'))"
    " UNION ALL SELECT 'the function', proname::text"
    " FROM tree, regexp_matches(text, ':(?:funcid|opfuncid|aggfnoid|winfnoid) (\\d+)', 'g') AS "
    "found"
    " JOIN pg_proc p ON p.oid = found[1]::oid"
    " WHERE CASE WHEN pronamespace <> 'pg_catalog'::regnamespace THEN provolatile <> 'i'"
    "  WHEN provolatile = 'v' THEN proname NOT IN ('random', 'clock_timestamp', 'gen_random_uuid')"
    "  ELSE proname ~ '^(pg_(?!typeof)|has_|inet_(server|client)|txid_|current_setting)"
    "|_to_xml|_description$' END";

il_status il_postgres_confine(il_connection *connection, il_arena *arena, const il_sql *query,
                              il_error *err) {
    il_query *parsed = NULL;
    IL_TRY(il_require_one_query(arena, query, &parsed, err));
    il_rows reaches;
    IL_TRY(il_postgres_probe(
        connection, arena, il_sql_format(arena, &il_postgres, "SELECT FROM (%Q\n) AS q", query),
        il_sql_format(arena, &il_postgres, "%s", reaches_query), &reaches, err));
    if (!reaches.count) return IL_OK;
    return il_refuse_reach(err, il_cell(&reaches, 0, 0), il_cell(&reaches, 0, 1));
}
