/* libevent turns some requests away before any handler sees them: malformed and oversized ones with
 * a page of HTML, and stalled ones without a word. Version 2.1 has no hook for either, so this
 * watches each connection's buffers, and gives those clients a JSON error as well. */
#ifndef IL_HTTP_SERVER_REFUSALS_H
#define IL_HTTP_SERVER_REFUSALS_H

#include <event2/http.h>

/* Sets the limits on a request's size and silence. */
void il_refusals_install(struct evhttp *http);

#endif
