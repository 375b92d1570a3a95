/* What every libFuzzer target defines. fuzz_NAME.c starts from the files in NAME/. */
#ifndef IL_TESTS_FUZZ_H
#define IL_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
