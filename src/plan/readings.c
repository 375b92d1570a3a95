#include "plan/readings.h"

#include "base/json.h"

il_readings il_readings_new(il_arena *arena) {
    return (il_readings){il_object(arena), il_object(arena), il_object(arena)};
}

il_readings il_readings_of(il_arena *arena, const il_build *build) {
    const il_value *stored = il_record_value(arena, build ? build->readings : NULL);
    return (il_readings){il_get(stored, "models"), il_get(stored, "streams"),
                         il_get(stored, "files")};
}

const char *il_readings_format(il_arena *arena, il_readings readings) {
    il_value *stored = il_object(arena);
    il_put(stored, "models", readings.models);
    il_put(stored, "streams", readings.streams);
    il_put(stored, "files", readings.files);
    return il_json(arena, stored);
}
