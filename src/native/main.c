/* The executable that runs SQL-only projects with no Python. */
#include "cli/main.h"

int main(int argc, char **argv) { return il_main(argc, argv, &(il_host){0}); }
