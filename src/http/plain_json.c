#include "http/plain_json.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

enum { SAFE_DIGITS = 18 };

/* After the opening quote. */
static bool read_string(il_json_input *input, char *text) {
    size_t room = (size_t)(input->end - input->next);
    const char *end =
        memchr(input->next, '"', room < IL_LONGEST_PLAIN_TEXT ? room : IL_LONGEST_PLAIN_TEXT);
    if (!end) return false;
    size_t length = (size_t)(end - input->next);
    memcpy(text, input->next, length);
    text[length] = '\0';
    input->next = end + 1;
    for (size_t at = 0, step; at < length; at += step) {
        uint32_t code = (uint8_t)text[at];
        step = code < 0x80 ? 1 : il_utf8_decode(text + at, &code);
        if (!step || code < ' ' || code == '\\') return false;
    }
    return true;
}

static bool take_word(il_json_input *input, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(input->end - input->next) < length || memcmp(input->next, word, length) != 0)
        return false;
    input->next += length;
    return true;
}

static bool take_digits(il_json_input *input) {
    const char *start = input->next;
    while (input->next < input->end && *input->next >= '0' && *input->next <= '9') input->next++;
    return input->next > start && input->next - start <= SAFE_DIGITS;
}

static bool read_number(il_json_input *input, il_plain_member *member) {
    const char *start = input->next;
    take_word(input, "-");
    if (!take_word(input, "0") && !take_digits(input)) return false;
    member->field.type = take_word(input, ".") ? IL_FIELD_DOUBLE : IL_FIELD_INTEGER;
    if (member->field.type == IL_FIELD_DOUBLE && !take_digits(input)) return false;
    size_t length = (size_t)(input->next - start);
    memcpy(member->text, start, length);
    member->text[length] = '\0';
    if (member->field.type == IL_FIELD_DOUBLE)
        member->field.real = strtod(member->text, NULL);
    else
        member->field.integer = strtoll(member->text, NULL, 10);
    return true;
}

bool il_plain_member_read(il_json_input *input, il_plain_member *member) {
    if (!il_json_input_take(input, '"') || !read_string(input, member->name) ||
        !il_json_input_take(input, ':'))
        return false;
    member->field = (il_event_field){member->name, IL_FIELD_STRING, .text = member->text};
    member->is_null = false;
    if (il_json_input_take(input, '"')) return read_string(input, member->text);
    member->is_null = take_word(input, "null");
    member->field.type = IL_FIELD_BOOLEAN;
    member->field.integer = !member->is_null && take_word(input, "true");
    return member->is_null || member->field.integer || take_word(input, "false") ||
           read_number(input, member);
}
