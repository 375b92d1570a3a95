/* The values behind var('name'), and the literals that stand for them. */
#ifndef IL_PROJECT_VARS_H
#define IL_PROJECT_VARS_H

#include "project/problems.h"
#include "sql/builder.h"
#include "sql/macro.h"

/* Applies `overrides` ("name=value") to the validated `vars`, gives each a type, and checks that
 * its value has that type. */
void il_vars_settle(il_problems *problems, il_value *vars, il_strings overrides);

/* Binds as tightly as a name does, whatever stands around it. */
const char *il_var_literal(il_arena *arena, const il_dialect *dialect, const il_value *var,
                           il_var_place place);

#endif
