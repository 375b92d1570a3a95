#include "plan/windows.h"

#include <time.h>

#include "base/json.h"
#include "plan/records.h"

#define WEEK (7 * IL_DAY)
#define FIRST_MONDAY (4 * IL_DAY)

static int64_t lesser(int64_t left, int64_t right) { return left < right ? left : right; }
static int64_t greater(int64_t left, int64_t right) { return left > right ? left : right; }

static int64_t round_down(int64_t number, int64_t step, int64_t origin) {
    const int64_t into = (number % step - origin) % step;
    return number - (into < 0 ? into + step : into);
}

/* The start of the window that lies `shift` windows after the one that holds `instant`. */
static int64_t shifted_start(int64_t instant, il_interval interval, int64_t shift) {
    if (!interval.months)
        return round_down(instant, interval.length, interval.length % WEEK ? 0 : FIRST_MONDAY) +
               (shift * interval.length);
    const time_t seconds = round_down(instant, IL_SECOND, 0) / IL_SECOND;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    const int64_t month =
        round_down(((parts.tm_year - 70LL) * 12) + parts.tm_mon, interval.months, 0);
    parts = (struct tm){
        .tm_year = 70, .tm_mon = (int)(month + (shift * interval.months)), .tm_mday = 1};
    return timegm(&parts) * IL_SECOND;
}

int64_t il_window_start(int64_t instant, il_interval interval) {
    return shifted_start(instant, interval, 0);
}

int64_t il_window_end(int64_t instant, il_interval interval) {
    return shifted_start(instant, interval, 1);
}

/* State format 1 has "v1", then words like "covered:<start>:<end>" and "partial:<start>:<end>". */
static bool parse_words(il_arena *arena, il_strings words, il_coverage *coverage) {
    coverage->is_untracked = true;
    for (size_t i = 1; i < words.count; i++) {
        const il_strings parts = il_split(arena, words.items[i], ":");
        il_period period = {0};
        if (parts.count != 3 || !il_parse_int(parts.items[1], &period.start) ||
            !il_parse_int(parts.items[2], &period.end))
            return false;
        const bool partial = il_equal(parts.items[0], "partial");
        if (!partial && !il_equal(parts.items[0], "covered")) return false;
        il_periods_append(arena, partial ? &coverage->partial : &coverage->covered, period);
    }
    return true;
}

il_status il_coverage_parse(il_arena *arena, const char *text, il_coverage *coverage,
                            il_error *err) {
    *coverage = (il_coverage){0};
    if (!text || !*text) return IL_OK;
    const il_value *stored = il_starts_with(text, "{") ? il_record_value(arena, text) : NULL;
    if (il_starts_with(text, "v1")) {
        if (parse_words(arena, il_split(arena, text, " "), coverage)) return IL_OK;
    } else if (il_get(stored, "covered")) {
        *coverage = (il_coverage){il_periods_restore(arena, il_get(stored, "covered")),
                                  il_periods_restore(arena, il_get(stored, "partial")),
                                  il_periods_restore(arena, il_get(stored, "due")),
                                  il_periods_restore(arena, il_get(stored, "doubted")),
                                  il_get_string(stored, "doubt"),
                                  il_periods_restore(arena, il_get(stored, "carried"))};
        return IL_OK;
    }
    il_error_set(err, IL_ESTATE, (il_location){0},
                 "the record of covered windows is damaged, or from a newer Interlace");
    return il_hint(err, "upgrade Interlace, or start the model afresh with --full-refresh");
}

const char *il_coverage_format(il_arena *arena, const il_coverage *coverage) {
    il_value *stored = il_object(arena);
    il_put(stored, "covered", il_periods_store(arena, coverage->covered));
    il_put(stored, "partial", il_periods_store(arena, coverage->partial));
    il_put(stored, "due", il_periods_store(arena, coverage->due));
    il_put(stored, "doubted", il_periods_store(arena, coverage->doubted));
    il_put(stored, "carried", il_periods_store(arena, coverage->carried));
    il_put_string(stored, "doubt", coverage->doubted.count ? coverage->doubt : NULL);
    return il_json(arena, stored);
}

void il_lateness_add(il_arena *arena, il_lateness *sum, il_lateness added) {
    if (added.periods.count) sum->periods = il_periods_union(arena, sum->periods, added.periods);
    sum->untraced |= added.untraced;
    if (added.doubt && (!sum->doubt || sum->is_unobserved)) {
        sum->doubt = added.doubt;
        sum->is_unobserved = added.is_unobserved;
    }
}

/* Uncovered windows before this are not wanted. */
static int64_t earliest_wanted(const il_windowing *windowing) {
    const il_model *model = windowing->model;
    il_periods covered = windowing->coverage.covered;
    if (windowing->request.has_start) return windowing->request.start;
    if (model->backfill == IL_BACKFILL_AUTO) return IL_NO_START;
    if (model->backfill == IL_BACKFILL_FROM) return model->backfill_from;
    return covered.count ? covered.items[0].start
                         : il_window_start(windowing->now, model->interval);
}

static il_periods uncovered(const il_windowing *windowing) {
    il_arena *arena = windowing->arena;
    return il_periods_without(arena, il_periods_of(arena, earliest_wanted(windowing), IL_NO_END),
                              windowing->coverage.covered);
}

/* The partial windows, and `lookback` more before the latest of them. */
static il_periods recent(const il_windowing *windowing) {
    il_arena *arena = windowing->arena;
    const il_coverage *coverage = &windowing->coverage;
    const il_model *model = windowing->model;
    if (!coverage->partial.count) return coverage->partial;
    il_period last = coverage->partial.items[coverage->partial.count - 1];
    const int64_t shortest = model->interval.length + (model->interval.months * 28 * IL_DAY);
    if (model->lookback > (last.start - coverage->covered.items[0].start) / shortest)
        last.start = IL_NO_START;
    else if (model->lookback)
        last.start = shifted_start(last.start, model->interval, -model->lookback);
    return il_periods_union(
        arena, coverage->partial,
        il_periods_within(arena, coverage->covered, il_periods_of(arena, last.start, last.end)));
}

void il_windows_reopen(il_windowing *windowing, il_lateness changes, bool may_forget) {
    il_arena *arena = windowing->arena;
    il_coverage *coverage = &windowing->coverage;
    const il_repair *repair = windowing->request.repair;
    if (repair && repair->verified) coverage->due = coverage->doubted = (il_periods){0};
    const il_windowing unbounded = {arena, windowing->model, .coverage = *coverage,
                                    .now = windowing->now};
    const il_periods open = il_periods_union(arena, uncovered(&unbounded), recent(&unbounded));
    const il_periods closed = il_periods_without(arena, coverage->covered, open);
    if (changes.doubt) {
        coverage->doubted = closed;
        coverage->doubt = changes.doubt;
    }
    if (changes.untraced)
        changes.periods = il_periods_union(
            arena, changes.periods,
            may_forget ? il_periods_without(arena, closed, coverage->doubted) : closed);
    const il_periods reopened = il_periods_within(arena, changes.periods, closed);
    windowing->late = il_periods_within(arena, changes.periods, open);
    if (!windowing->model->ignores_late_data) {
        windowing->late = il_periods_union(arena, windowing->late, reopened);
    } else if (reopened.count) {
        /* Remembered, in case the model stops ignoring them. */
        coverage->doubted = il_periods_union(arena, coverage->doubted, reopened);
        coverage->doubt = "late rows were ignored";
    }
    coverage->due = il_periods_union(arena, coverage->due, windowing->late);
    if ((changes.doubt && !changes.is_unobserved) || changes.untraced)
        coverage->due = il_periods_union(arena, coverage->due, open);
}

/* `restate` takes whole windows; `run` keeps to its bounds exactly. */
static il_periods bounds(const il_windowing *windowing) {
    const il_window_request *request = &windowing->request;
    const il_interval interval = windowing->model->interval;
    il_period asked = {IL_NO_START, IL_NO_END};
    if (request->has_start)
        asked.start = request->restate ? il_window_start(request->start, interval) : request->start;
    if (request->has_end)
        asked.end = request->restate ? il_window_end(request->end - 1, interval) : request->end;
    return il_periods_of(windowing->arena, asked.start, asked.end);
}

il_periods il_windows_to_read(const il_windowing *windowing) {
    il_arena *arena = windowing->arena;
    const il_window_request *request = &windowing->request;
    if (request->repair) return il_periods_union(arena, request->repair->redo, windowing->late);
    if (request->restate) return il_periods_union(arena, bounds(windowing), windowing->late);
    const il_periods usual =
        il_periods_union(arena, uncovered(windowing),
                         il_periods_without(arena, recent(windowing), request->just_done));
    return il_periods_within(arena, il_periods_union(arena, usual, windowing->coverage.due),
                             bounds(windowing));
}

/* From the first to the last window that the source has ever had a row in. */
static il_periods known_range(const il_windowing *windowing, const il_time_span *found) {
    const il_interval interval = windowing->model->interval;
    il_period range = il_periods_extent(windowing->coverage.covered);
    if (windowing->model->backfill == IL_BACKFILL_NONE && !windowing->coverage.covered.count &&
        !windowing->request.has_start) {
        /* Covered even if empty, as it marks where later runs catch up from. */
        range.start = il_window_start(windowing->now, interval);
        range.end = il_window_end(windowing->now, interval);
    }
    if (found->any) {
        range.start = lesser(range.start, il_window_start(found->least, interval));
        range.end = greater(range.end, il_window_end(found->greatest, interval));
    }
    if (windowing->request.has_start) range.start = lesser(range.start, windowing->request.start);
    return il_periods_of(windowing->arena, range.start, range.end);
}

/* More rows can come for the last window. A row dated in the future must not close the windows
 * before it, so then the last is that of the latest row that is not. */
static int64_t partial_from(const il_windowing *windowing, const il_time_span *found) {
    const il_interval interval = windowing->model->interval;
    int64_t last =
        il_window_start(il_periods_extent(windowing->coverage.covered).end - 1, interval);
    if (last <= windowing->now) return last;
    bool read_to_now = !windowing->request.has_end || windowing->request.end > windowing->now;
    return il_window_start(found->any_past && read_to_now ? found->greatest_past : windowing->now,
                           interval);
}

il_periods il_windows_advance(il_windowing *windowing, const il_time_span *found) {
    il_arena *arena = windowing->arena;
    il_coverage *coverage = &windowing->coverage;
    const il_periods read = il_windows_to_read(windowing);
    const il_periods done = il_periods_within(arena, read, known_range(windowing, found));
    coverage->due = il_periods_without(arena, coverage->due, read);
    coverage->doubted = il_periods_without(arena, coverage->doubted, read);
    coverage->carried = il_periods_without(arena, coverage->carried, read);
    if (found->any_past)
        coverage->partial =
            il_periods_without(arena, coverage->partial, windowing->request.just_done);
    if (done.count) {
        coverage->covered = il_periods_union(arena, coverage->covered, done);
        const il_periods last = il_periods_of(arena, partial_from(windowing, found), IL_NO_END);
        coverage->partial =
            il_periods_union(arena, il_periods_without(arena, coverage->partial, done),
                             il_periods_within(arena, done, last));
    }
    const il_window_request *request = &windowing->request;
    if (request->repair) return il_periods_union(arena, done, request->repair->redo);
    if (!request->restate || !request->has_start || !request->has_end) return done;
    return il_periods_union(arena, done, bounds(windowing));
}

il_periods il_windows_take_over(il_windowing *windowing, il_periods read, il_periods abandoned) {
    il_arena *arena = windowing->arena;
    il_coverage *coverage = &windowing->coverage;
    const il_periods left = il_periods_without(arena, abandoned, coverage->covered);
    const il_periods unread = il_periods_without(arena, left, read);
    const il_periods empty = il_periods_within(arena, left, read);
    /* The source may have forgotten its oldest rows, so the target keeps them. */
    const il_periods older = il_periods_within(
        arena, empty,
        il_periods_of(arena, IL_NO_START, il_periods_extent(coverage->covered).start));
    coverage->covered =
        il_periods_union(arena, coverage->covered, il_periods_union(arena, unread, older));
    coverage->due = il_periods_union(arena, coverage->due, unread);
    coverage->doubted = il_periods_union(arena, coverage->doubted, older);
    if (older.count) coverage->doubt = "the model was changed";
    return il_periods_without(arena, empty, older);
}
