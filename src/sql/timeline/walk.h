/* What the parts of following a time through a query share. The walk goes from the query's output
 * towards its tables, and says of each relation on the way how its rows bear on the time. */
#ifndef IL_SQL_TIMELINE_WALK_H
#define IL_SQL_TIMELINE_WALK_H

#include "sql/lineage/tracer.h"
#include "sql/timeline.h"
#include "sql/timeline/formula.h"

/* An il_time_rule in the making. Under ALL the formula need only have the right columns, and
 * without any the time may come from anywhere. */
typedef struct il_need {
    il_spread spread;
    il_formula formula;
    const il_dialect *dialect;
    il_strings absent;
    bool possible;
    bool weak; /* it only bounds the time: NONE, unless the same table also gives the time */
} il_need;

const il_time_rule *il_time_rule_from(il_arena *arena, const il_need *need);

/* Names in one SELECT. */

typedef enum il_presence { IL_ABSENT, IL_PERHAPS, IL_PRESENT } il_presence;

il_presence il_presence_in(const il_rowset *rowset, const char *name);

typedef struct il_translation {
    il_tracer *tracer;
    const il_sight *sight;
    il_formula formula; /* over the columns of FROM items */
    il_strings absent;
    bool impure;  /* it is no function of one row: an aggregate, a window, chance */
    bool unknown; /* not even its columns are known */
    bool missing; /* the SELECT has no such output */
    bool passed;  /* all of it came through a star, from columns that are not known */
} il_translation;

il_translation il_translate(il_tracer *tracer, const il_sight *sight, il_span expression);
/* From a formula over the SELECT's output. */
il_translation il_translate_outputs(il_tracer *tracer, const il_sight *sight, il_formula formula);

/* Joins. */

/* The time, written over other columns that the joins and filters tie to the first. */
typedef struct il_form {
    il_formula formula;
    bool bounds; /* the time is no earlier than this */
} il_form;

typedef IL_VEC(il_form) il_forms;

/* Adds what follows in this SELECT. The first form is the time itself, which is this SELECT's own
 * or that of one around it. */
void il_derive_forms(il_tracer *tracer, const il_sight *sight, il_forms *forms, bool owns_time);
/* Whether an outer or ASOF join lets a row change the time of rows that it is no part of. */
bool il_joins_move_time(const il_sight *sight, il_formula time);

/* How far the SELECT's windows, DISTINCT ON and ROLLUP carry the change of a row. Adds to
 * `absent` the names that it takes for aliases. */
il_spread il_spread_across(il_tracer *tracer, const il_sight *sight, il_forms forms,
                           il_strings *absent);

#endif
