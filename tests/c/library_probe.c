/* usage: library_probe FOLDER OPERATION REQUEST
 * One call through interlace.h, in the user's locale. Prints the result, or the error. */
#include <interlace.h>
#include <locale.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 4 || !setlocale(LC_ALL, "")) return 2;
    interlace_workspace *workspace = interlace_open(argv[1], NULL);
    if (!workspace) return 2;
    interlace_call *call = interlace_call_new(workspace, argv[2], argv[3]);
    const bool succeeded = interlace_perform(call);
    const interlace_error *error = interlace_failure(call);
    if (succeeded)
        puts(interlace_result(call));
    else
        (void)fprintf(stderr, "%s:%d: %s\n", error->file ? error->file : "", error->line,
                      error->message);
    interlace_call_free(call);
    interlace_close(workspace);
    return succeeded ? 0 : 1;
}
