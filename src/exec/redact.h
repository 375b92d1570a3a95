/* Masks secrets in what is about to be shown or stored. `config` may be NULL. */
#ifndef IL_EXEC_REDACT_H
#define IL_EXEC_REDACT_H

#include "project/config.h"

void il_redact_error(const il_config *config, il_error *err);
/* Only prose and SQL: a weak password must not mangle a model's name or a row's value. */
void il_redact_value(const il_config *config, il_value *value);

#endif
