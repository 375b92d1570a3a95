/* A CSV file as a model. */
#include "base/files.h"
#include "base/hash.h"
#include "project/loading.h"

void il_read_seed(il_loading *loading, il_definition *definition) {
    char *text = NULL;
    size_t length = 0;
    il_error err = {0};
    if (il_file_read_text(loading->arena, definition->location.file, IL_MAX_FILE_BYTES, &text,
                          &length, &err) != IL_OK) {
        il_problem_take(&loading->problems, definition->location, &err);
        return;
    }
    definition->digest = il_digest(loading->arena, text);
    definition->query_start = definition->location;
    definition->query =
        il_sql_format(loading->arena, &il_duckdb, "SELECT * FROM read_csv(%L, header = true)",
                      definition->location.file)
            ->buf.text;
}
