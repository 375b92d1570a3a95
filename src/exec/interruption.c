#include "exec/interruption.h"

enum { MOST_NAMES_SHOWN = 5 };

static bool has_reached_readers(const il_task *task) {
    const il_step *step = task->step;
    if (!task->wrote) return false;
    return step->action == IL_ACTION_DELIVER ||
           (step->action == IL_ACTION_UPDATE && il_entry_has_view(step->entry) &&
            step->entry->build->storage == step->build->storage);
}

void il_explain_interruption(const il_execution *execution, il_error *err) {
    il_arena *arena = execution->warehouse->arena;
    il_strings names = {0};
    for (size_t i = 0; i < execution->plan->count; i++)
        if (has_reached_readers(&execution->tasks[i]))
            IL_PUSH(arena, names, execution->tasks[i].step->model->name);
    if (names.count)
        il_error_set(err, IL_ECANCELLED, (il_location){0},
                     "interrupted; no view has moved, but the rows already written stay in %s",
                     il_join_first(arena, names, MOST_NAMES_SHOWN));
    else
        il_error_set(err, IL_ECANCELLED, (il_location){0}, "interrupted; nothing was published");
}
