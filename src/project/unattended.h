/* The keys `notify` and `cdc` of interlace.yaml. */
#ifndef IL_PROJECT_UNATTENDED_H
#define IL_PROJECT_UNATTENDED_H

#include "project/keys.h"
#include "project/project.h"

#define IL_CHANGE_FIELD "_change"

extern const il_key il_receiver, il_capture;

il_value *il_read_receivers(il_problems *problems, const il_value *value);
/* Each entry of `cdc` must name a connection and a stream that fit it. */
void il_check_captures(il_problems *problems, const il_project *project);

#endif
