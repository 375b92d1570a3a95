#include "plan/windows.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"

#define WEEK (7 * IL_DAY)
#define FIRST_MONDAY (4 * IL_DAY)

/* The stored text is this word, then "covered:<start>:<end>" and "partial:<start>:<end>". */
static const char format_version[] = "v1";

static int64_t lesser(int64_t left, int64_t right) { return left < right ? left : right; }
static int64_t greater(int64_t left, int64_t right) { return left > right ? left : right; }

int64_t il_window_start(int64_t instant, int64_t interval) {
    int64_t origin = interval % WEEK ? 0 : FIRST_MONDAY;
    int64_t into = (instant % interval - origin) % interval;
    return instant - (into < 0 ? into + interval : into);
}

static il_periods with_period(il_arena *arena, il_periods periods, il_period added) {
    if (added.start >= added.end) return periods;
    il_periods joined = {0};
    size_t at = 0;
    for (; at < periods.count && periods.items[at].end < added.start; at++)
        IL_PUSH(arena, joined, periods.items[at]);
    for (; at < periods.count && periods.items[at].start <= added.end; at++) {
        added.start = lesser(added.start, periods.items[at].start);
        added.end = greater(added.end, periods.items[at].end);
    }
    IL_PUSH(arena, joined, added);
    for (; at < periods.count; at++) IL_PUSH(arena, joined, periods.items[at]);
    return joined;
}

static il_periods with_periods(il_arena *arena, il_periods periods, il_periods added) {
    for (size_t i = 0; i < added.count; i++) periods = with_period(arena, periods, added.items[i]);
    return periods;
}

static il_periods within(il_arena *arena, il_periods periods, il_period bounds) {
    il_periods inside = {0};
    for (size_t i = 0; i < periods.count; i++) {
        il_period part = {greater(periods.items[i].start, bounds.start),
                          lesser(periods.items[i].end, bounds.end)};
        if (part.start < part.end) IL_PUSH(arena, inside, part);
    }
    return inside;
}

static il_periods without(il_arena *arena, il_periods periods, il_periods removed) {
    for (size_t i = 0; i < removed.count; i++)
        periods = with_periods(
            arena, within(arena, periods, (il_period){IL_NO_START, removed.items[i].start}),
            within(arena, periods, (il_period){removed.items[i].end, IL_NO_END}));
    return periods;
}

/* Without periods it is reversed, so that it widens to whatever comes first. */
static il_period extent(il_periods periods) {
    if (!periods.count) return (il_period){IL_NO_END, IL_NO_START};
    return (il_period){periods.items[0].start, periods.items[periods.count - 1].end};
}

static bool parse_period(il_arena *arena, const char *word, il_coverage *coverage) {
    il_strings parts = il_split(arena, word, ":");
    il_period period = {0};
    if (parts.count != 3 || !il_parse_int(parts.items[1], &period.start) ||
        !il_parse_int(parts.items[2], &period.end))
        return false;
    bool partial = il_equal(parts.items[0], "partial");
    il_periods *periods = partial ? &coverage->partial : &coverage->covered;
    *periods = with_period(arena, *periods, period);
    return partial || il_equal(parts.items[0], "covered");
}

il_status il_coverage_parse(il_arena *arena, const char *text, il_coverage *coverage,
                            il_error *err) {
    *coverage = (il_coverage){0};
    il_strings words = il_split(arena, text ? text : "", " ");
    bool understood = !words.count || il_equal(words.items[0], format_version);
    for (size_t i = 1; understood && i < words.count; i++)
        understood = parse_period(arena, words.items[i], coverage);
    if (understood) return IL_OK;
    il_error_set(err, IL_ESTATE, (il_location){0},
                 "the record of covered windows is damaged, or from a newer Interlace");
    return il_hint(err, "upgrade Interlace, or start the model afresh with --full-refresh");
}

static void format_periods(il_buf *out, const char *label, il_periods periods) {
    for (size_t i = 0; i < periods.count; i++)
        il_buf_printf(out, " %s:%" PRId64 ":%" PRId64, label, periods.items[i].start,
                      periods.items[i].end);
}

const char *il_coverage_format(il_arena *arena, const il_coverage *coverage) {
    il_buf out = il_buf_new(arena);
    il_buf_puts(&out, format_version);
    format_periods(&out, "covered", coverage->covered);
    format_periods(&out, "partial", coverage->partial);
    return out.text;
}

/* Uncovered windows before this are not wanted. */
static int64_t earliest_wanted(const il_windowing *windowing) {
    const il_model *model = windowing->model;
    il_periods covered = windowing->coverage.covered;
    if (windowing->request.has_start) return windowing->request.start;
    if (model->backfill == IL_BACKFILL_AUTO) return IL_NO_START;
    if (model->backfill == IL_BACKFILL_FROM) return model->backfill_from;
    return covered.count ? extent(covered).start : il_window_start(windowing->now, model->interval);
}

/* The partial windows, and `lookback` more before the latest of them. */
static il_periods to_redo(const il_windowing *windowing) {
    il_arena *arena = windowing->arena;
    const il_coverage *coverage = &windowing->coverage;
    if (windowing->request.restate) return coverage->covered;
    if (!coverage->partial.count) return coverage->partial;
    il_period recent = coverage->partial.items[coverage->partial.count - 1];
    int64_t reach = 0;
    if (__builtin_mul_overflow(windowing->model->lookback, windowing->model->interval, &reach) ||
        __builtin_sub_overflow(recent.start, reach, &recent.start))
        recent.start = IL_NO_START;
    return with_periods(arena, coverage->partial, within(arena, coverage->covered, recent));
}

il_periods il_windows_to_read(const il_windowing *windowing) {
    il_arena *arena = windowing->arena;
    const il_window_request *request = &windowing->request;
    il_periods wanted =
        with_period(arena, (il_periods){0}, (il_period){earliest_wanted(windowing), IL_NO_END});
    il_periods uncovered = without(arena, wanted, windowing->coverage.covered);
    return within(arena, with_periods(arena, uncovered, to_redo(windowing)),
                  (il_period){request->has_start ? request->start : IL_NO_START,
                              request->has_end ? request->end : IL_NO_END});
}

/* From the first to the last window that the source has ever had a row in. */
static il_period known_range(const il_windowing *windowing, const il_time_span *found) {
    int64_t interval = windowing->model->interval;
    il_period range = extent(windowing->coverage.covered);
    if (windowing->model->backfill == IL_BACKFILL_NONE && !windowing->coverage.covered.count &&
        !windowing->request.has_start) {
        /* Covered even if empty, as it marks where later runs catch up from. */
        range.start = il_window_start(windowing->now, interval);
        range.end = range.start + interval;
    }
    if (found->any) {
        range.start = lesser(range.start, il_window_start(found->least, interval));
        range.end = greater(range.end, il_window_start(found->greatest, interval) + interval);
    }
    if (windowing->request.has_start) range.start = lesser(range.start, windowing->request.start);
    return range;
}

/* More rows can come for the last window. A row dated in the future must not close the windows
 * before it, so then the last is that of the latest row that is not. */
static int64_t partial_from(const il_windowing *windowing, const il_time_span *found) {
    int64_t interval = windowing->model->interval;
    int64_t last = il_window_start(extent(windowing->coverage.covered).end - 1, interval);
    if (last <= windowing->now) return last;
    bool read_to_now = !windowing->request.has_end || windowing->request.end > windowing->now;
    return il_window_start(found->any_past && read_to_now ? found->greatest_past : windowing->now,
                           interval);
}

il_periods il_windows_advance(il_windowing *windowing, const il_time_span *found) {
    il_arena *arena = windowing->arena;
    il_coverage *coverage = &windowing->coverage;
    const il_window_request *request = &windowing->request;
    il_periods read = il_windows_to_read(windowing);
    il_periods done = within(arena, read, known_range(windowing, found));
    if (done.count) {
        coverage->covered = with_periods(arena, coverage->covered, done);
        il_period partial = {partial_from(windowing, found), IL_NO_END};
        coverage->partial = with_periods(arena, without(arena, coverage->partial, done),
                                         within(arena, done, partial));
    }
    return request->restate && request->has_start && request->has_end ? read : done;
}
