/* Applies a project to the sandbox `dev`, and prints its progress:
 *
 *   cc apply.c $(pkg-config --cflags --libs interlace) -o apply
 *   ./apply path/to/project */
#include <interlace.h>
#include <stdio.h>

static void print_event(void *context, const char *event) { (void)fprintf(context, "%s\n", event); }

static void print_errors(const interlace_error *error) {
    for (; error; error = error->next) {
        if (error->file) (void)fprintf(stderr, "%s:%d: ", error->file, error->line);
        (void)fprintf(stderr, "%s\n", error->message);
        if (error->hint) (void)fprintf(stderr, "hint: %s\n", error->hint);
    }
}

int main(int argc, char **argv) {
    interlace_error *error = NULL;
    interlace_workspace *workspace = interlace_open(argc > 1 ? argv[1] : NULL, &error);
    if (!workspace) {
        print_errors(error);
        interlace_error_free(error);
        return 1;
    }
    interlace_call *call = interlace_call_new(workspace, "apply", "{\"environment\": \"dev\"}");
    interlace_on_event(call, print_event, stderr);
    const bool succeeded = interlace_perform(call);
    if (succeeded) puts(interlace_result(call));
    print_errors(interlace_failure(call));
    interlace_call_free(call);
    interlace_close(workspace);
    return succeeded ? 0 : 1;
}
