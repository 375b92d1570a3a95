/* Errors and warnings for a person: the message, the line that it is about, and the way out. */
#ifndef IL_CLI_REPORT_H
#define IL_CLI_REPORT_H

#include "base/value.h"
#include "cli/output.h"

void il_report_error(il_output *out, const il_error *err); /* the whole chain */
/* The same without the lines of source, which may have changed since. */
void il_report_past_error(il_output *out, const il_error *err);
void il_report_warning(il_output *out, const il_value *event);
void il_report_past_warning(il_output *out, const il_value *event);

#endif
