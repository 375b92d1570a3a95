/* JSON-RPC 2.0 with one client, on the process's standard streams. */
#ifndef IL_RPC_RPC_H
#define IL_RPC_RPC_H

#include "base/cancel.h"
#include "base/thread.h"
#include "rpc/frames.h"

typedef enum il_rpc_code {
    IL_RPC_UNREADABLE = -32700,
    IL_RPC_INVALID = -32600,
    IL_RPC_NO_METHOD = -32601,
    IL_RPC_BAD_PARAMETERS = -32602,
    IL_RPC_FAILED = -32803,
} il_rpc_code;

typedef struct il_rpc {
    int input, output, bell[2];
    il_frames frames;
    const il_cancel *stop;
    bool has_ended; /* the client has gone, or `stop` was set */
    pthread_mutex_t turn;

    /* One job at a time works beside the messages. */
    pthread_t worker;
    void (*job)(void *context); /* or NULL */
    void *job_context;
    atomic_bool job_is_done;
} il_rpc;

/* Takes standard input away from the rest of the process, since a model could read it. */
il_status il_rpc_open(il_rpc *rpc, il_framing framing, int output, const il_cancel *stop,
                      il_error *err);
void il_rpc_close(il_rpc *rpc); /* after its job */

/* The next request or notification; what is neither gets its answer here. NULL once `patience` has
 * run out, the job is done, or `has_ended`. */
const il_value *il_rpc_receive(il_rpc *rpc, il_arena *arena, int64_t patience);

/* These are safe across threads. A notification gets no answer. */
void il_rpc_answer(il_rpc *rpc, const il_value *request, il_value *result);
void il_rpc_refuse(il_rpc *rpc, const il_value *request, il_rpc_code code, const char *format, ...)
    IL_PRINTF(4, 5);
void il_rpc_refuse_with(il_rpc *rpc, const il_value *request, il_rpc_code code,
                        const il_error *err);
void il_rpc_notify(il_rpc *rpc, const char *method, il_value *parameters);
/* Its answer is not waited for. */
void il_rpc_request(il_rpc *rpc, const char *method, il_value *parameters);

void il_rpc_start_job(il_rpc *rpc, void (*job)(void *context), void *context);
/* Whether there was a job, which has now ended. */
bool il_rpc_end_job(il_rpc *rpc, bool waits);

#endif
