/* The Language Server Protocol, for one project, which becomes the working directory. */
#ifndef IL_LSP_SERVER_H
#define IL_LSP_SERVER_H

#include "base/host.h"

/* Until the editor says so, standard input ends, or `stop` is set. `folder` may be NULL. */
il_status il_lsp_serve(const char *folder, il_python *python, int output, const il_cancel *stop,
                       il_error *err);

#endif
