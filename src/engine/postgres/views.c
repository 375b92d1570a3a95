/* Postgres fixes a view's columns when it is made, and lets nothing change under it. To change more
 * than a view's last columns, the views on top are dropped one by one and made again as they were.
 */
#include <string.h>

#include "engine/postgres/postgres.h"
#include "plan/names.h"

enum { NAME, KIND, OPTIONS, DEFINITION, EXTRAS };

/* The relation %L if it is a view, and all views over it; each after those that it reads. */
static const char stack_query[] =
    "WITH RECURSIVE stack(oid, depth) AS ("
    "  SELECT %L::regclass::oid, 0 UNION"
    "  SELECT r.ev_class, depth + 1 FROM stack"
    "  JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = stack.oid"
    "  JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid"
    "  WHERE r.ev_class <> stack.oid AND r.ev_type = '1' AND depth < 1000),"
    " views AS (SELECT c.*, depth, format('%%I.%%I', n.nspname, relname) AS name,"
    "   CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind"
    "  FROM (SELECT oid AS id, max(depth) AS depth FROM stack GROUP BY oid) AS s"
    "  JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace"
    "  WHERE relkind IN ('v', 'm'))"
    " SELECT name, kind, coalesce('WITH (' || array_to_string(reloptions, ', ') || ')', ''),"
    "  rtrim(pg_get_viewdef(v.oid), ';') || CASE WHEN relispopulated THEN '' ELSE ' WITH NO DATA' "
    "END,"
    "  array_to_string(ARRAY(%s), '; ')"
    " FROM views v ORDER BY depth, name";

/* The statements that give the view "v" back all that it has beside its definition. A grant or a
 * comment on a column goes with the column, so those are tried and may find none. */
static const char extras_query[] =
    "SELECT statement FROM ("
    " SELECT 0 AS turn, format('REVOKE ALL ON %s FROM %s', name,"
    "  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END) AS statement"
    "  FROM pg_default_acl, aclexplode(defaclacl)"
    "  WHERE defaclobjtype = 'r' AND pg_get_userbyid(grantee) <> current_user"
    " UNION SELECT 1, format('ALTER %s %s OWNER TO %s', kind, name, relowner::regrole)"
    " UNION SELECT 2, format('DO %L', format('BEGIN GRANT %s %s ON %s TO %s %s;"
    " EXCEPTION WHEN undefined_column THEN END', privilege_type, columns, name,"
    "  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,"
    "  CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END))"
    "  FROM (SELECT '' AS columns, relacl AS acl UNION ALL SELECT format('(%I)', attname), attacl"
    "   FROM pg_attribute WHERE attrelid = v.oid) AS lists, aclexplode(acl)"
    " UNION SELECT 3, format('DO %L', format('BEGIN COMMENT ON %s IS %L;"
    " EXCEPTION WHEN undefined_column THEN END', CASE objsubid WHEN 0 THEN kind || ' ' || name"
    "  ELSE format('COLUMN %s.%I', name, attname) END, description))"
    "  FROM pg_description LEFT JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid"
    "  WHERE classoid = 'pg_class'::regclass AND objoid = v.oid"
    " UNION SELECT 3, format('DO %L', format('BEGIN ALTER VIEW %s ALTER %I SET DEFAULT %s;"
    " EXCEPTION WHEN undefined_column OR datatype_mismatch THEN END', name, attname,"
    "  pg_get_expr(adbin, adrelid)))"
    "  FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum WHERE adrelid = "
    "v.oid"
    " UNION SELECT 4, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = v.oid"
    " UNION SELECT 4, pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = v.oid"
    " UNION SELECT 4, pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class = v.oid AND ev_type <> '1'"
    ") AS extras ORDER BY turn";

const char *il_postgres_quoted(il_arena *arena, const il_table *table) {
    return il_sql_format(arena, &il_postgres, "%T", table)->buf.text;
}

static il_status blame_view(const char *view, il_error *err) {
    if (err->status != IL_EENGINE) return err->status;
    il_error_prefix(err, "the view %s depends on it, and cannot be made again", view);
    return il_hint(err, "change or drop that view first");
}

static il_status take_down(il_connection *connection, il_arena *arena, const il_table *base,
                           il_rows *stack, il_error *err) {
    IL_TRY(il_fetch_plainf(connection, arena, stack, err, stack_query,
                           il_postgres_quoted(arena, base), extras_query));
    for (size_t i = stack->count; i--;)
        IL_TRY(il_executef(connection, err, "DROP %s %s", il_cell(stack, i, KIND),
                           il_cell(stack, i, NAME)));
    return IL_OK;
}

static il_status put_back(il_connection *connection, const il_rows *stack, size_t view,
                          const char *definition, il_error *err) {
    return il_executef(connection, err, "CREATE %s %s %s AS %s; %s", il_cell(stack, view, KIND),
                       il_cell(stack, view, NAME), il_cell(stack, view, OPTIONS), definition,
                       il_cell(stack, view, EXTRAS));
}

static il_status put_back_from(il_connection *connection, const il_rows *stack, size_t first,
                               il_error *err) {
    for (size_t i = first; i < stack->count; i++)
        if (put_back(connection, stack, i, il_cell(stack, i, DEFINITION), err) != IL_OK)
            return blame_view(il_cell(stack, i, NAME), err);
    return IL_OK;
}

/* Whether the view's columns are the table's first ones; the view's options; and its owner, if that
 * role cannot read the table because another has built it. */
static const char fit_query[] =
    "SELECT NOT EXISTS ("
    "  SELECT attnum, attname, atttypid, atttypmod, attcollation FROM pg_attribute"
    "  WHERE attrelid = c.oid AND attnum > 0"
    "  EXCEPT SELECT row_number() OVER (ORDER BY attnum), attname, atttypid, atttypmod,"
    "  attcollation FROM pg_attribute WHERE attrelid = shown AND attnum > 0 AND NOT attisdropped),"
    " coalesce('WITH (' || array_to_string(reloptions, ', ') || ')', ''),"
    " CASE WHEN NOT has_table_privilege(relowner, shown, 'SELECT') THEN relowner::regrole::text END"
    " FROM pg_class c, CAST(%L AS regclass) AS shown WHERE oid = %L::regclass";

static bool holds_a_build(const il_rows *stack) {
    for (size_t i = 1; i < stack->count; i++)
        if (strstr(il_cell(stack, i, NAME), IL_OWN_SCHEMA_PREFIX)) return true;
    return false;
}

typedef struct move {
    const il_view_change *change;
    const char *view, *options;
    bool fits;     /* the view can be replaced where it stands */
    il_rows stack; /* the views on top that are still to be put back */
} move;

/* All that can be done before readers are held up. Adds what must be locked, topmost first. */
static il_status prepare_move(il_connection *connection, il_arena *arena, move *self,
                              il_strings *locks, il_error *err) {
    const il_view_change *change = self->change;
    if (!change->exists || change->stays) return IL_OK;
    if (!change->shows.name) {
        IL_PUSH(arena, *locks, self->view);
        /* Declared grants go with their definition, and not with the name. */
        IL_TRY(il_postgres_change_readers(connection, arena, change, err));
        return il_postgres_keep_grants(connection, arena, &change->view, err);
    }
    const char *table = il_postgres_quoted(arena, &change->shows);
    il_rows fit, above = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &fit, err, fit_query, table, self->view));
    self->fits = il_equal(il_cell(&fit, 0, 0), "true");
    self->options = il_cell(&fit, 0, 1);
    const char *owner = il_cell(&fit, 0, 2);
    if (owner) IL_TRY(il_executef(connection, err, "GRANT SELECT ON %s TO %s", table, owner));
    if (strstr(self->options, "security_invoker"))
        IL_TRY(il_postgres_pass_grants_on(connection, arena, self->view, table, err));
    if (!self->fits)
        IL_TRY(
            il_fetch_plainf(connection, arena, &above, err, stack_query, self->view, "SELECT ''"));
    for (size_t i = above.count; i > 1; i--) IL_PUSH(arena, *locks, il_cell(&above, i - 1, NAME));
    IL_PUSH(arena, *locks, self->view);
    return IL_OK;
}

static il_status publish_view(il_connection *connection, il_arena *arena, move *self,
                              il_error *err) {
    const il_table *view = &self->change->view, *table = &self->change->shows;
    il_rows *stack = &self->stack;
    if (self->change->stays) return IL_OK;
    if (!table->name) return il_executef(connection, err, "DROP VIEW IF EXISTS %T", view);
    const char *whole = il_format(arena, "SELECT * FROM %s", il_postgres_quoted(arena, table));
    if (!self->change->exists)
        return il_executef(connection, err, "CREATE VIEW %T AS %s", view, whole);
    if (self->fits)
        return il_executef(connection, err, "CREATE OR REPLACE VIEW %T %s AS %s", view,
                           self->options, whole);
    IL_TRY(take_down(connection, arena, view, stack, err));
    IL_TRY(put_back(connection, stack, 0, whole, err));
    if (!holds_a_build(stack)) return IL_OK;
    /* A view model reads one of the user's views, and a later change may need it. */
    IL_TRY(put_back_from(connection, stack, 1, err));
    stack->count = 0;
    return IL_OK;
}

/* A view on top may join two views and work only once both have changed, so it returns last. What
 * was taken down later does not read what was taken down before it. */
il_status il_postgres_views_publish(il_connection *connection, il_arena *arena,
                                    const il_view_change *changes, size_t count, il_error *err) {
    move *moves = IL_NEW_ARRAY(arena, move, count);
    il_strings locks = {0};
    il_map kept;
    IL_TRY(il_postgres_kept_grants(connection, arena, &kept, err));
    for (size_t i = 0; i < count; i++) {
        moves[i] = (move){&changes[i], il_postgres_quoted(arena, &changes[i].view)};
        if (prepare_move(connection, arena, &moves[i], &locks, err) != IL_OK)
            return il_blame_view_change(arena, &changes[i], err);
    }
    IL_TRY(il_postgres_lock_views(connection, arena, locks, err));
    for (size_t i = 0; i < count; i++) {
        const bool returns = !changes[i].exists && il_map_get(&kept, moves[i].view);
        if (publish_view(connection, arena, &moves[i], err) != IL_OK ||
            (returns &&
             il_postgres_restore_grants(connection, arena, moves[i].view, err) != IL_OK) ||
            (changes[i].shows.name &&
             il_postgres_change_readers(connection, arena, &changes[i], err) != IL_OK))
            return il_blame_view_change(arena, &changes[i], err);
    }
    for (size_t i = count; i--;)
        if (put_back_from(connection, &moves[i].stack, 1, err) != IL_OK)
            return il_blame_view_change(arena, &changes[i], err);
    return IL_OK;
}

/* The views on the table %L that are defined as the probe is. */
static const char whole_views_query[] =
    "SELECT oid::regclass::text, coalesce('WITH (' || array_to_string(reloptions, ', ') || ')', '')"
    " FROM pg_class WHERE relkind = 'v' AND relpersistence <> 't' AND pg_has_role(relowner, "
    "'USAGE')"
    " AND CASE WHEN oid IN (SELECT ev_class FROM pg_rewrite r JOIN pg_depend d"
    "   ON classid = 'pg_rewrite'::regclass AND objid = r.oid WHERE refobjid = %L::regclass)"
    "  THEN pg_get_viewdef(oid) = pg_get_viewdef('pg_temp.interlace_probe'::regclass) END";

il_status il_postgres_column_add(il_connection *connection, il_arena *arena, const il_table *table,
                                 const il_column *column, il_error *err) {
    const il_sql *whole = il_sql_format(arena, &il_postgres, "SELECT * FROM %T", table);
    il_rows views = {0};
    if (il_starts_with(table->schema, IL_OWN_SCHEMA_PREFIX))
        IL_TRY(il_postgres_probe(
            connection, arena, whole,
            il_sql_format(arena, &il_postgres, whole_views_query, il_postgres_quoted(arena, table)),
            &views, err));
    IL_TRY(il_executef(connection, err, "ALTER TABLE %T ADD COLUMN %I %s", table, column->name,
                       column->type));
    for (size_t i = 0; i < views.count; i++)
        IL_TRY(il_executef(connection, err, "CREATE OR REPLACE VIEW %s %s AS %Q",
                           il_cell(&views, i, 0), il_cell(&views, i, 1), whole));
    return IL_OK;
}

il_status il_postgres_column_retype(il_connection *connection, il_arena *arena,
                                    const il_table *table, const il_column *column, il_error *err) {
    il_rows values, stack;
    IL_TRY(il_fetch_plainf(connection, arena, &values, err,
                           "SELECT 1 FROM %T WHERE %I IS NOT NULL LIMIT 1", table, column->name));
    IL_TRY(take_down(connection, arena, table, &stack, err));
    /* A column without values can take a type to which its own has no cast. */
    IL_TRY(il_executef(connection, err,
                       values.count ? "ALTER TABLE %T ALTER COLUMN %I TYPE %s USING %I::%s"
                                    : "ALTER TABLE %T ALTER COLUMN %I TYPE %s USING NULL",
                       table, column->name, column->type, column->name, column->type));
    return put_back_from(connection, &stack, 0, err);
}
