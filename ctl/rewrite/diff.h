#pragma once

/* A unified diff, as `patch -p0` takes it, of two texts with the same number of lines. */
char *diff_unified(const char *path, const char *before, const char *after);
