/* A signal handler can only set a flag, so a thread looks at the flags and interrupts statements.
 * It asks again at each look, because an engine forgets a request that came just too early. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/thread.h"
#include "engine/backend.h"

static const int64_t look_every = IL_SECOND / 20;

static void interrupt_cancelled(const il_engines *engines) {
    for (il_connection *each = engines->watched; each; each = each->next_watched) {
        if (!il_cancelled(each->cancel)) continue;
        pthread_mutex_lock(&each->lock);
        if (each->interruptible) each->backend->driver->cancel(each);
        pthread_mutex_unlock(&each->lock);
    }
}

static void *watch(void *argument) {
    il_engines *engines = argument;
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_mutex_lock(&engines->lock);
    while (!engines->closing) {
        interrupt_cancelled(engines);
        int64_t until = il_now() + look_every;
        struct timespec deadline = {until / IL_SECOND, until % IL_SECOND * 1000};
        if (engines->watched)
            pthread_cond_timedwait(&engines->wake, &engines->lock, &deadline);
        else
            pthread_cond_wait(&engines->wake, &engines->lock);
    }
    pthread_mutex_unlock(&engines->lock);
    return NULL;
}

void il_watcher_add(il_connection *connection) {
    if (!connection->cancel || !connection->backend->driver->cancel) return;
    il_engines *engines = connection->database->engines;
    pthread_mutex_lock(&engines->lock);
    if (!engines->watching) il_thread_start(&engines->watcher, watch, engines);
    engines->watching = true;
    if (!engines->watched) pthread_cond_signal(&engines->wake);
    connection->next_watched = engines->watched;
    engines->watched = connection;
    pthread_mutex_unlock(&engines->lock);
}

void il_watcher_remove(il_connection *connection) {
    il_engines *engines = connection->database->engines;
    pthread_mutex_lock(&engines->lock);
    il_connection **link = &engines->watched;
    while (*link && *link != connection) link = &(*link)->next_watched;
    if (*link) *link = connection->next_watched;
    pthread_mutex_unlock(&engines->lock);
}

void il_watcher_stop(il_engines *engines) {
    if (!engines->watching) return;
    pthread_mutex_lock(&engines->lock);
    engines->closing = true;
    pthread_cond_signal(&engines->wake);
    pthread_mutex_unlock(&engines->lock);
    pthread_join(engines->watcher, NULL);
}

static void set_interruptible(il_connection *connection, bool interruptible) {
    pthread_mutex_lock(&connection->lock);
    connection->interruptible = interruptible;
    pthread_mutex_unlock(&connection->lock);
}

il_status il_statement_enter(il_connection *connection, il_error *err) {
    IL_TRY(il_cancel_check(il_connection_cancel(connection), err));
    set_interruptible(connection, !connection->shields);
    return IL_OK;
}

il_status il_statement_leave(il_connection *connection, il_status status, il_error *err) {
    set_interruptible(connection, false);
    if (status == IL_OK) return IL_OK;
    connection->failed_in_transaction = connection->in_transaction;
    const char *sign = connection->backend->fatal_sign;
    if (sign && err->message && strstr(err->message, sign)) connection->database->is_spoiled = true;
    IL_TRY(il_cancel_check(il_connection_cancel(connection), err));
    return status;
}
