/* The HTTP server. A build without its libraries has absent.c instead. */
#ifndef IL_HTTP_SERVER_H
#define IL_HTTP_SERVER_H

#include "daemon/daemon.h"

extern const il_front_end il_http_front_end;

#endif
