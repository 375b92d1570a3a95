/* A model as its author gave it: validated keys and code, but no knowledge of other models. */
#ifndef IL_PROJECT_DEFINITION_H
#define IL_PROJECT_DEFINITION_H

#include "base/map.h"
#include "project/model.h"

typedef struct il_definition {
    const char *name;
    il_location location;
    il_language language;
    const il_value *keys;         /* validated; NULL when there are none */
    const il_value *descriptions; /* {column: text}, or NULL */
    /* Of a source, {changed_by?, is_table, csv_options?, date_format?}; otherwise NULL. */
    const il_value *declared_source;
    bool faulty; /* its fault is reported, and it only holds its name's place */

    const char *source; /* the file or the function, as written */
    const char *query;  /* SQL and seeds; it starts at `query_start` */
    il_location query_start;
    const char *digest; /* of a function's source, or of a seed's bytes and how they are read */

    const char *clean_copy; /* the file that a seed's query reads */

    const char *function, *helpers; /* as in il_python_model */
    il_strings parameters;
    bool reads_outside;                     /* the function may read more than its parameters */
    IL_VEC(const il_value *) python_checks; /* as in project/python.h */

    /* Of a stored definition: from each name that it reads to the model which that name meant. */
    const il_map *links;
} il_definition;

#endif
