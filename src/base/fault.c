#include "base/fault.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

void il_crash_point(const char *name) {
    static atomic_int reached;
    const char *wanted = getenv("INTERLACE_CRASH_AT");
    if (!wanted) return;
    int64_t step = atomic_fetch_add(&reached, 1) + 1, wanted_step = 0;
    if (il_parse_int(wanted, &wanted_step) ? wanted_step != step : !il_equal(wanted, name)) return;
    (void)fprintf(stderr, "crashing at %s\n", name);
    (void)raise(SIGKILL);
}
