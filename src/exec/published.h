/* Compiles queries against what an environment has published. */
#ifndef IL_EXEC_PUBLISHED_H
#define IL_EXEC_PUBLISHED_H

#include "plan/records.h"
#include "project/compile.h"

/* `compiler` with each model as the environment has it: its build, its delivery's target or its
 * query. A model that is not published there is an error. */
il_compiler il_compiler_as_published(il_compiler compiler, const il_records *records,
                                     const il_environment *environment);

#endif
