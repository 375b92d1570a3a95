/* Interlace as a library: open a project, perform operations on it, and close it.
 *
 * Requests, results and events are JSON text, the same as the command's --json and the HTTP API
 * have. The library changes nothing that belongs to the process: not its working directory, its
 * signals, its locale or its standard streams. It aborts if memory runs out. */
#ifndef INTERLACE_H
#define INTERLACE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INTERLACE_API __attribute__((visibility("default")))

/* A project. Several can be open at once, and any number of threads may use one. It holds no lock
 * and no connection between calls, and each call reads the project's files as they are then. */
typedef struct interlace_workspace interlace_workspace;

/* One performance of an operation. It is for one thread at a time, except to be cancelled. */
typedef struct interlace_call interlace_call;

/* Of the Arrow C stream interface. */
struct ArrowArrayStream;

/* Later releases may add fields at the end. */
typedef struct interlace_error {
    const char *code; /* "definition", "busy", "check", "cancelled", ... */
    const char *message;
    const char *hint;   /* what to do about it, or NULL */
    const char *detail; /* further lines, such as sample rows; or NULL */
    const char *file;   /* from the project's root, or NULL */
    int line, column;   /* from 1; 0 where it is not known */
    const struct interlace_error *next;
} interlace_error;

INTERLACE_API const char *interlace_version(void);
/* A JSON list of the operations, with their options, effects and results. The caller frees it. */
INTERLACE_API char *interlace_operations(void);

/* `folder` holds interlace.yaml or models/. NULL stands for the working directory, which must then
 * stay the same while the workspace is open. On failure it returns NULL and sets `*error`, unless
 * `error` is NULL; the caller frees that with interlace_error_free. */
INTERLACE_API interlace_workspace *interlace_open(const char *folder, interlace_error **error);
/* After its calls have been freed. Takes NULL, as do the other functions that free. */
INTERLACE_API void interlace_close(interlace_workspace *workspace);
INTERLACE_API void interlace_error_free(interlace_error *error);

/* `request` is a JSON object of the operation's options, or NULL for none. Both texts are copied,
 * and interlace_perform reports what is wrong with them. */
INTERLACE_API interlace_call *interlace_call_new(interlace_workspace *workspace,
                                                 const char *operation, const char *request);
INTERLACE_API void interlace_call_free(interlace_call *call);

/* Progress and warnings. `handle` is called from any thread, for one event at a time. */
INTERLACE_API void interlace_on_event(interlace_call *call,
                                      void (*handle)(void *context, const char *event),
                                      void *context);
/* Asks whether a plan that needs "force" may be published. Without it, such a plan is refused. */
INTERLACE_API void interlace_on_confirm(interlace_call *call,
                                        bool (*confirm)(void *context, const char *plan),
                                        void *context);
/* Has "query" give all its rows as Arrow, in place of a result. `take` may read the stream until it
 * returns, and does not release it; batches and schemas are its own to keep. If reading fails, so
 * does the call. */
INTERLACE_API void interlace_on_rows(interlace_call *call,
                                     void (*take)(void *context, struct ArrowArrayStream *rows),
                                     void *context);

/* Performs the call, once, and returns whether it succeeded. If the project's daemon is running and
 * holds what the call needs, the daemon performs it. */
INTERLACE_API bool interlace_perform(interlace_call *call);
/* From any thread or signal handler, before or during interlace_perform. */
INTERLACE_API void interlace_cancel(interlace_call *call);

/* These last until the call is freed, and are NULL where there is none. A call that failed can have
 * a result too, such as the outcome of each check. */
INTERLACE_API const char *interlace_result(const interlace_call *call);
INTERLACE_API const interlace_error *interlace_failure(const interlace_call *call);

#ifdef __cplusplus
}
#endif

#endif
