/* A request to stop, shared by all the work of one operation. Any thread or signal handler may
 * set it. Engine connections and Python models watch it and interrupt themselves. */
#ifndef IL_BASE_CANCEL_H
#define IL_BASE_CANCEL_H

#include <stdatomic.h>

#include "base/clock.h"
#include "base/error.h"

typedef struct il_cancel {
    atomic_bool requested;
    const struct il_cancel *parent; /* whose request counts too; or NULL */
    atomic_int_least64_t deadline;  /* on the monotonic clock; or 0 */
} il_cancel;

static inline void il_cancel_request(il_cancel *cancel) { atomic_store(&cancel->requested, true); }

static inline bool il_cancelled(const il_cancel *cancel) {
    for (; cancel; cancel = cancel->parent) {
        const int64_t deadline = atomic_load(&cancel->deadline);
        if (atomic_load(&cancel->requested) || (deadline && il_monotonic() >= deadline))
            return true;
    }
    return false;
}

static inline il_status il_cancel_check(const il_cancel *cancel, il_error *err) {
    return il_cancelled(cancel) ? il_fail(err, IL_ECANCELLED, "interrupted") : IL_OK;
}

#endif
