/* Makes the views of a rollback again from their published definitions, over its tables. */
#ifndef IL_OPS_REMAKE_VIEWS_H
#define IL_OPS_REMAKE_VIEWS_H

#include "ops/call.h"
#include "ops/restoration.h"

/* Gives each of the stale views' entries a new build, which nothing shows until it is published. */
il_status il_remake_views(il_call *call, const il_restoration *restoration, il_error *err);

#endif
