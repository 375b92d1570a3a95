#include "project/timezone.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "base/suggest.h"
#include "base/text.h"

enum { HOUR = 3600, DAY = 24 * HOUR, HEADER_SIZE = 44, LARGEST_FILE = 1 << 20 };
static const int64_t FAR = INT64_C(1) << 60;

/* "The `week`th `weekday` of `month`, at `time` on the clock"; week 5 is the last. */
typedef struct yearly_change {
    long month, week, weekday;
    int64_t time;
} yearly_change;

struct il_timezone {
    IL_VEC(il_zone_span) spans; /* the recorded ones; the last is open-ended */
    bool has_rule;              /* daylight saving goes on by rule in the last span */
    int64_t standard, daylight;
    yearly_change to_daylight, to_standard;
};

static int64_t big_endian(const unsigned char *bytes, size_t width) {
    uint64_t number = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < width; i++) number = number << 8 | bytes[i];
    return (int64_t)number;
}

static size_t header_count(const unsigned char *header, size_t field) {
    return (uint32_t)big_endian(header + 20 + 4 * field, 4);
}

/* The size of a header and its data, as RFC 8536 lays them out; 0 if they are not there. */
static size_t block_size(const unsigned char *header, size_t available, size_t time_width) {
    if (available < HEADER_SIZE || memcmp(header, "TZif", 4) != 0) return 0;
    const size_t item_sizes[] = {1, 1, time_width + 4, time_width + 1, 6, 1};
    size_t size = HEADER_SIZE;
    for (size_t i = 0; i < IL_COUNT(item_sizes); i++)
        size += header_count(header, i) * item_sizes[i];
    return size <= available ? size : 0;
}

static bool read_spans(il_arena *arena, const unsigned char *header, il_timezone *zone) {
    size_t changes = header_count(header, 3), type_count = header_count(header, 4);
    const unsigned char *times = header + HEADER_SIZE, *type_indexes = times + 8 * changes;
    const unsigned char *types = type_indexes + changes;
    for (size_t i = 0; i <= changes; i++) {
        size_t type = i ? type_indexes[i - 1] : 0;
        if (type >= type_count) return false;
        IL_PUSH(arena, zone->spans,
                {.start = i ? big_endian(times + 8 * (i - 1), 8) : -FAR,
                 .end = i < changes ? big_endian(times + 8 * i, 8) : FAR,
                 .offset = big_endian(types + 6 * type, 4)});
    }
    return true;
}

static void skip_abbreviation(char **text) {
    *text += **text == '<' ? strcspn(*text, ">") : strcspn(*text, "+-0123456789,\n");
    if (**text == '>') (*text)++;
}

static int64_t take_clock_time(char **text) {
    int64_t sign = **text == '-' ? -1 : 1, seconds = labs(strtol(*text, text, 10)) * HOUR;
    for (int64_t unit = 60; unit && **text == ':'; unit /= 60)
        seconds += strtol(*text + 1, text, 10) * unit;
    return sign * seconds;
}

static bool take_change(char **text, yearly_change *change) {
    if (!il_starts_with(*text, ",M")) return false;
    change->month = strtol(*text + 2, text, 10);
    if (**text == '.') change->week = strtol(*text + 1, text, 10);
    if (**text == '.') change->weekday = strtol(*text + 1, text, 10);
    change->time = 2 * (int64_t)HOUR;
    if (**text != '/') return true;
    (*text)++;
    change->time = take_clock_time(text);
    return true;
}

/* The file ends in a rule such as "GMT0BST,M3.5.0/1,M10.5.0", whose offsets count westward. */
static void read_rule(char *text, il_timezone *zone) {
    if (*text++ != '\n') return;
    skip_abbreviation(&text);
    zone->standard = -take_clock_time(&text);
    skip_abbreviation(&text);
    zone->daylight = *text == ',' ? zone->standard + HOUR : -take_clock_time(&text);
    zone->has_rule =
        take_change(&text, &zone->to_daylight) && take_change(&text, &zone->to_standard);
}

static bool read_zone(il_arena *arena, char *file, size_t length, il_timezone *zone) {
    const unsigned char *bytes = (const unsigned char *)file;
    size_t legacy = block_size(bytes, length, 4);
    size_t current = legacy ? block_size(bytes + legacy, length - legacy, 8) : 0;
    if (!current || !read_spans(arena, bytes + legacy, zone)) return false;
    read_rule(file + legacy + current, zone);
    return true;
}

static bool read_database_file(il_arena *arena, const char *name, char **bytes, size_t *length) {
    const char *directory = getenv("TZDIR");
    const char *path =
        il_format(arena, "%s/%s", directory ? directory : "/usr/share/zoneinfo", name);
    il_error unread = {0};
    il_status status = il_file_read(arena, IL_HERE, path, LARGEST_FILE, bytes, length, &unread);
    il_error_clear(&unread);
    return status == IL_OK;
}

static il_status fail_unknown(il_arena *arena, const char *name, il_error *err) {
    il_error_set(err, IL_EDEFINITION, (il_location){0}, "unknown time zone \"%s\"", name);
    char *table = NULL;
    size_t length = 0;
    if (!read_database_file(arena, "zone.tab", &table, &length))
        return il_hint(err, "this machine has no time zone database: install the tzdata package");
    il_suggestion suggestion = {.typed = name};
    il_strings lines = il_split(arena, table, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        il_strings columns = il_split(arena, lines.items[i], "\t");
        if (lines.items[i][0] != '#' && columns.count > 2)
            il_suggest(&suggestion, columns.items[2]);
    }
    if (suggestion.best) return il_hint_suggestion(err, &suggestion);
    return il_hint(err, "name a region and a city, such as \"Europe/London\", or \"UTC\"");
}

il_status il_timezone_load(il_arena *arena, const char *name, const il_timezone **zone,
                           il_error *err) {
    il_timezone *loaded = IL_NEW(arena, il_timezone);
    *zone = loaded;
    if (!name || il_equal_nocase(name, "UTC")) {
        IL_PUSH(arena, loaded->spans, {.start = -FAR, .end = FAR});
        return IL_OK;
    }
    char *file = NULL;
    size_t length = 0;
    if (strchr(name, '.') || !read_database_file(arena, name, &file, &length) ||
        !read_zone(arena, file, length, loaded))
        return fail_unknown(arena, name, err);
    return IL_OK;
}

il_status il_timezone_check(const char *name, il_error *err) {
    il_arena *arena = il_arena_new();
    const il_timezone *zone = NULL;
    il_status status = il_timezone_load(arena, name, &zone, err);
    il_arena_free(arena);
    return status;
}

static int64_t change_instant(const yearly_change *change, int year, int64_t offset_before) {
    struct tm first = {.tm_year = year, .tm_mon = (int)change->month - 1, .tm_mday = 1};
    struct tm following = {.tm_year = year, .tm_mon = (int)change->month, .tm_mday = 1};
    int64_t day = timegm(&first);
    day += ((change->weekday - first.tm_wday + 7) % 7 + 7 * (change->week - 1)) * DAY;
    if (day >= timegm(&following)) day -= 7 * (int64_t)DAY;
    return day + change->time - offset_before;
}

static void narrow(il_zone_span *span, int64_t seconds, int64_t change, int64_t offset_after) {
    if (change > seconds && change < span->end) span->end = change;
    if (change > seconds || change <= span->start) return;
    span->start = change;
    span->offset = offset_after;
}

il_zone_span il_timezone_span(const il_timezone *zone, int64_t seconds) {
    size_t index = zone->spans.count - 1;
    while (index && zone->spans.items[index].start > seconds) index--;
    il_zone_span span = zone->spans.items[index];
    if (!zone->has_rule || index + 1 < zone->spans.count) return span;
    struct tm date = {0};
    gmtime_r(&(time_t){seconds}, &date);
    for (int year = date.tm_year - 1; year <= date.tm_year + 1; year++) {
        narrow(&span, seconds, change_instant(&zone->to_daylight, year, zone->standard),
               zone->daylight);
        narrow(&span, seconds, change_instant(&zone->to_standard, year, zone->daylight),
               zone->standard);
    }
    return span;
}
