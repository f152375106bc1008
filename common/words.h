/* Lists of keywords or symbols, written as one string with spaces between them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether `length` bytes of `text` are one of the words. `any_case` is for ASCII letters. */
bool words_contain(const char *words, const char *text, size_t length, bool any_case);
