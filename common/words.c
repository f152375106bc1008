#include "common/words.h"

#include <glib.h>
#include <string.h>

bool words_contain(const char *words, const char *text, size_t length, bool any_case)
{
    for (const char *word = words; *word;) {
        size_t size = strcspn(word, " ");
        if (size == length &&
            (any_case ? g_ascii_strncasecmp(text, word, size) : memcmp(text, word, size)) == 0)
            return true;
        word += size + (word[size] == ' ');
    }
    return false;
}
