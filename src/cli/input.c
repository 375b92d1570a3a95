#include "cli/input.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

enum { POLL_MILLISECONDS = 100, LARGEST_INPUT = 16 << 20 };

static il_status read_input(il_cli *cli, bool one_line, il_buf *text, il_error *err) {
    while (!one_line || !il_ends_with(text->text, "\n")) {
        IL_TRY(il_cancel_check(cli->cancel, err));
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        char bytes[4096];
        ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
        if (got < 0) return il_fail_errno(err, "read", "standard input");
        if (got == 0) break;
        if (memchr(bytes, '\0', (size_t)got))
            return il_fail(err, IL_EIO, "standard input is not UTF-8 text");
        il_buf_add(text, bytes, (size_t)got);
        if (text->length > LARGEST_INPUT)
            return il_fail(err, IL_EIO, "standard input is larger than the limit of %d MiB",
                           LARGEST_INPUT >> 20);
    }
    return IL_OK;
}

il_status il_input_read(il_cli *cli, const char **text, il_error *err) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    il_buf input = il_buf_new(cli->arena);
    IL_TRY(read_input(cli, false, &input, err));
    *text =
        input.text + (il_starts_with(input.text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    return IL_OK;
}

bool il_can_ask(const il_cli *cli) { return cli->log->terminal && isatty(STDIN_FILENO); }

bool il_ask_yes(il_cli *cli, const char *question) {
    il_print(cli->log, IL_BOLD, "%s [y/N] ", question);
    il_output_flush(cli->log);
    il_buf line = il_buf_new(cli->arena);
    il_error unread = {0};
    bool answered = read_input(cli, true, &line, &unread) == IL_OK && il_ends_with(line.text, "\n");
    il_error_clear(&unread);
    if (!answered) il_print(cli->log, IL_PLAIN, "\n");
    il_output_flush(cli->log);
    il_strings words = il_split(cli->arena, line.text, " \t\r\n");
    return answered && words.count == 1 &&
           (il_strings_have(words, "y") || il_strings_have(words, "yes"));
}
