/* A file built into the program by scripts/generate. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    size_t size;
    const unsigned char *data; /* followed by a NUL */
} Asset;
