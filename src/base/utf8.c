#include "base/utf8.h"

size_t il_utf8_decode(const char *text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xE0) + (size_t)(bytes[0] >= 0xF0);
    uint32_t decoded = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        decoded = decoded << 6 | (bytes[i] & 0x3FU);
    }
    if (decoded < smallest[length] || decoded > 0x10FFFF) return 0;
    if (decoded >= 0xD800 && decoded <= 0xDFFF) return 0;
    *code_point = decoded;
    return length;
}

char *il_utf8_mend(char *text) {
    uint32_t code = 0;
    for (char *at = text; *at; at += il_utf8_decode(at, &code))
        if (!il_utf8_decode(at, &code)) *at = '?';
    return text;
}
