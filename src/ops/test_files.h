/* Finds the files of unit tests, and the models that they are about. */
#ifndef IL_OPS_TEST_FILES_H
#define IL_OPS_TEST_FILES_H

#include "ops/call.h"

#define IL_FIXTURE_FOLDER "tests/fixtures"
#define IL_GOLDEN_FOLDER "tests/golden"

typedef struct il_test_files {
    il_map fixtures, goldens; /* paths, by model name */
    /* By label, a model for each stream, and for each other table that has a fixture. */
    il_map outside;
} il_test_files;

/* A golden file for no model is an error, since its test would never run. A fixture that nothing
 * reads gets a warning. */
il_status il_test_files_find(il_call *call, il_test_files *files, il_error *err);

#endif
