/* Readers' access, where a publication would otherwise take it away. */
#include "engine/postgres/postgres.h"

#define KEPT IL_META_SCHEMA ".kept_grants"
#define GRANTEE "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END"

/* What others may do with the relation %L, as a whole and by column. */
static const char grants_query[] =
    "SELECT privilege_type, column_name, " GRANTEE " AS grantee, is_grantable FROM pg_class c,"
    " LATERAL (SELECT NULL::text AS column_name, relacl AS acl UNION ALL"
    "  SELECT attname::text, attacl FROM pg_attribute WHERE attrelid = c.oid) AS lists,"
    " aclexplode(acl) WHERE c.oid = to_regclass(%L) AND grantee <> relowner";

/* Gives the grants of the query %s on the relation %L. A role or a column may have gone. */
static const char granting_block[] =
    "DECLARE one record; BEGIN FOR one IN %s LOOP BEGIN"
    " EXECUTE format('GRANT %%s %%s ON %%s TO %%s %%s', one.privilege_type,"
    "  '(' || quote_ident(one.column_name) || ')', %L, one.grantee,"
    "  CASE WHEN one.is_grantable THEN 'WITH GRANT OPTION' END);"
    " EXCEPTION WHEN undefined_object OR undefined_column THEN NULL; END; END LOOP; END";

static il_status grant(il_connection *connection, il_arena *arena, const il_sql *grants,
                       const char *relation, il_error *err) {
    return il_executef(
        connection, err, "DO %L",
        il_sql_format(arena, &il_postgres, granting_block, grants->buf.text, relation)->buf.text);
}

il_status il_postgres_kept_grants(il_connection *connection, il_arena *arena, il_map *views,
                                  il_error *err) {
    *views = il_map_new_exact(arena);
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT 1 WHERE to_regclass('" KEPT "') IS NOT NULL"));
    if (rows.count)
        IL_TRY(
            il_fetch_plainf(connection, arena, &rows, err, "SELECT DISTINCT view_name FROM " KEPT));
    for (size_t i = 0; i < rows.count; i++) il_map_put(views, il_cell(&rows, i, 0), views);
    return IL_OK;
}

/* Those of a sandbox go once its schema has. */
il_status il_postgres_keep_grants(il_connection *connection, il_arena *arena, const il_table *view,
                                  il_error *err) {
    const char *name = il_postgres_quoted(arena, view);
    const il_sql *grants = il_sql_format(arena, &il_postgres, grants_query, name);
    il_rows rows;
    IL_TRY(il_fetch_plain(connection, arena, grants, &rows, err));
    if (!rows.count) return IL_OK;
    return il_executef(
        connection, err,
        "SELECT pg_advisory_xact_lock(hashtext('" KEPT "')) WHERE to_regclass('" KEPT "') IS NULL;"
        " CREATE TABLE IF NOT EXISTS " KEPT " (id bigint GENERATED ALWAYS AS IDENTITY"
        " PRIMARY KEY, schema_name text, view_name text, privilege_type text,"
        " column_name text, grantee text, is_grantable boolean);"
        " DELETE FROM " KEPT " WHERE to_regnamespace(quote_ident(schema_name)) IS NULL;"
        " INSERT INTO " KEPT " (schema_name, view_name, privilege_type, column_name,"
        " grantee, is_grantable) SELECT %L, %L, * FROM (%Q) AS grants",
        view->schema, name, grants);
}

il_status il_postgres_restore_grants(il_connection *connection, il_arena *arena, const char *view,
                                     il_error *err) {
    return grant(connection, arena,
                 il_sql_format(arena, &il_postgres,
                               "DELETE FROM " KEPT " WHERE view_name = %L RETURNING *", view),
                 view, err);
}

il_status il_postgres_pass_grants_on(il_connection *connection, il_arena *arena, const char *view,
                                     const char *table, il_error *err) {
    il_rows shown;
    IL_TRY(
        il_fetch_plainf(connection, arena, &shown, err,
                        "SELECT DISTINCT c.oid::regclass::text, relrowsecurity FROM pg_rewrite r"
                        " JOIN pg_depend d ON classid = 'pg_rewrite'::regclass AND objid = r.oid"
                        " JOIN pg_class c ON c.oid = refobjid AND refclassid = 'pg_class'::regclass"
                        " WHERE ev_class = %L::regclass AND c.oid <> ev_class",
                        view));
    if (!shown.count) return IL_OK;
    if (!il_equal(il_cell(&shown, 0, 1), "true"))
        return grant(connection, arena,
                     il_sql_format(arena, &il_postgres, grants_query, il_cell(&shown, 0, 0)), table,
                     err);
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "its readers rely on the row security of %s, which a new build does not have",
                 il_cell(&shown, 0, 0));
    return il_hint(err, "deliver the model to a table of your own with `materialise: table`, and "
                        "put the policies there");
}

static const il_sql *role_named(il_arena *arena, const char *name) {
    return il_sql_format(arena, &il_postgres, il_equal_nocase(name, "public") ? "PUBLIC" : "%I",
                         name);
}

il_status il_postgres_change_readers(il_connection *connection, il_arena *arena,
                                     const il_view_change *change, il_error *err) {
    for (size_t i = 0; i < change->former_readers.count; i++) {
        const char *name = change->former_readers.items[i];
        if (il_strings_have(change->readers, name)) continue;
        const il_sql *block = il_sql_format(arena, &il_postgres,
                                            "BEGIN IF (SELECT pg_get_userbyid(relowner) FROM "
                                            "pg_class WHERE oid = %L::regclass) <> %L"
                                            " THEN REVOKE SELECT ON %T FROM %Q; END IF; EXCEPTION "
                                            "WHEN undefined_object THEN NULL; END",
                                            il_postgres_quoted(arena, &change->view), name,
                                            &change->view, role_named(arena, name));
        IL_TRY(il_executef(connection, err, "DO %L", block->buf.text));
    }
    for (size_t i = 0; i < change->readers.count; i++) {
        const il_sql *role = role_named(arena, change->readers.items[i]);
        IL_TRY(il_executef(connection, err,
                           "GRANT USAGE ON SCHEMA %I TO %Q; GRANT SELECT ON %T TO %Q",
                           change->view.schema, role, &change->view, role));
    }
    return IL_OK;
}
