/* The writers that wait for their turn. They are the daemon's, so no operation knows them. */
#include "http/routes.h"

void il_serve_waiting(il_exchange *exchange) {
    il_reply(exchange, 200, il_jobs_waiting(exchange->server->daemon, exchange->arena));
    il_exchange_answer(exchange);
}

void il_serve_withdrawal(il_exchange *exchange) {
    const int64_t id = il_get_int(exchange->request, "id", 0);
    il_error err = {0};
    if (il_job_withdraw(exchange->server->daemon, id, &err) != IL_OK) {
        il_exchange_fail(exchange, 0, &err);
        return;
    }
    il_value *result = il_object(exchange->arena);
    il_put_int(result, "id", id);
    il_put_string(result, "status", "cancelled");
    il_reply(exchange, 200, result);
    il_exchange_answer(exchange);
}
