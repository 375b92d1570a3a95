/* Finds the files of unit tests, and the models that they are about. */
#ifndef IL_OPS_TEST_FILES_H
#define IL_OPS_TEST_FILES_H

#include "ops/call.h"

#define IL_FIXTURE_FOLDER "tests/fixtures"
#define IL_GOLDEN_FOLDER "tests/golden"
#define IL_CASES_FOLDER "tests/cases"

typedef struct il_test_files {
    const char *name; /* of a folder in IL_CASES_FOLDER; NULL for the files outside it */
    const char *fixture_folder, *golden_folder;
    il_map fixtures, goldens; /* paths, by model name */
    /* By label, a model for each stream, and for each other table that has a fixture. */
    il_map outside;
} il_test_files;

typedef IL_VEC(il_test_files) il_test_cases; /* the one without a name is first */

/* A golden file for no model is an error, since its test would never run. A fixture that nothing
 * reads gets a warning. */
il_status il_test_files_find(il_call *call, il_test_cases *cases, il_error *err);

#endif
