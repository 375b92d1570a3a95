#include "plan/periods.h"

#include <string.h>

#include "base/clock.h"

enum { MOST_NAMED = 6 };

void il_periods_append(il_arena *arena, il_periods *periods, il_period added) {
    if (added.start >= added.end) return;
    il_period *last = periods->count ? &periods->items[periods->count - 1] : NULL;
    if (!last || last->end < added.start)
        IL_PUSH(arena, *periods, added);
    else if (last->end < added.end)
        last->end = added.end;
}

il_periods il_periods_of(il_arena *arena, int64_t start, int64_t end) {
    il_periods periods = {0};
    il_periods_append(arena, &periods, (il_period){start, end});
    return periods;
}

il_periods il_periods_union(il_arena *arena, il_periods left, il_periods right) {
    il_periods both = {0};
    for (size_t i = 0, j = 0; i < left.count || j < right.count;) {
        const bool from_left =
            j == right.count || (i < left.count && left.items[i].start < right.items[j].start);
        il_periods_append(arena, &both, from_left ? left.items[i++] : right.items[j++]);
    }
    return both;
}

il_periods il_periods_within(il_arena *arena, il_periods periods, il_periods bounds) {
    il_periods inside = {0};
    for (size_t i = 0, j = 0; i < periods.count && j < bounds.count;) {
        il_period shared = periods.items[i];
        if (shared.start < bounds.items[j].start) shared.start = bounds.items[j].start;
        if (shared.end > bounds.items[j].end)
            shared.end = bounds.items[j++].end;
        else
            i++;
        il_periods_append(arena, &inside, shared);
    }
    return inside;
}

il_periods il_periods_without(il_arena *arena, il_periods periods, il_periods removed) {
    il_periods gaps = {0};
    int64_t start = IL_NO_START;
    for (size_t i = 0; i < removed.count; i++) {
        il_periods_append(arena, &gaps, (il_period){start, removed.items[i].start});
        start = removed.items[i].end;
    }
    il_periods_append(arena, &gaps, (il_period){start, IL_NO_END});
    return il_periods_within(arena, periods, gaps);
}

il_period il_periods_extent(il_periods periods) {
    if (!periods.count) return (il_period){IL_NO_END, IL_NO_START};
    return (il_period){periods.items[0].start, periods.items[periods.count - 1].end};
}

static const char *instant_text(il_arena *arena, int64_t instant, bool as_day) {
    char *text = il_time_format(arena, instant);
    if (as_day) text[strcspn(text, "T")] = '\0';
    return text;
}

static const char *period_text(il_arena *arena, il_period period) {
    const bool starts = period.start != IL_NO_START, ends = period.end != IL_NO_END;
    const bool days =
        (!starts || period.start % IL_DAY == 0) && (!ends || period.end % IL_DAY == 0);
    if (!starts)
        return ends ? il_format(arena, "before %s", instant_text(arena, period.end, days)) : "all";
    const char *first = instant_text(arena, period.start, days);
    if (!ends) return il_format(arena, "%s onwards", first);
    const char *last = instant_text(arena, period.end - (days ? IL_DAY : 0), days);
    return il_equal(first, last) ? first : il_format(arena, "%s to %s", first, last);
}

const char *il_periods_text(il_arena *arena, il_periods periods) {
    il_buf text = il_buf_new(arena);
    for (size_t i = 0; i < periods.count && i < MOST_NAMED; i++)
        il_buf_printf(&text, "%s%s", i ? ", " : "", period_text(arena, periods.items[i]));
    if (periods.count > MOST_NAMED)
        il_buf_printf(&text, " and %zu more", periods.count - MOST_NAMED);
    return text.text;
}

il_value *il_periods_describe(il_arena *arena, il_periods periods) {
    il_value *list = il_list(arena);
    for (size_t i = 0; i < periods.count; i++) {
        const il_period period = periods.items[i];
        il_value *value = il_add_object(list);
        il_put_string(value, "start",
                      period.start == IL_NO_START ? NULL : il_time_format(arena, period.start));
        il_put_string(value, "end",
                      period.end == IL_NO_END ? NULL : il_time_format(arena, period.end));
    }
    return list;
}

il_value *il_periods_store(il_arena *arena, il_periods periods) {
    il_value *list = il_list(arena);
    for (size_t i = 0; i < periods.count; i++) {
        il_add(list, il_int(arena, periods.items[i].start));
        il_add(list, il_int(arena, periods.items[i].end));
    }
    return list;
}

il_periods il_periods_restore(il_arena *arena, const il_value *stored) {
    il_periods periods = {0};
    for (size_t i = 0; i + 1 < il_size(stored); i += 2) {
        il_period period = {0};
        const char *start = il_text(il_at(stored, i)), *end = il_text(il_at(stored, i + 1));
        if (start && end && il_parse_int(start, &period.start) && il_parse_int(end, &period.end))
            il_periods_append(arena, &periods, period);
    }
    return periods;
}
