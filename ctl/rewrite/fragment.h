/* Text inside other text: SQL in a string, in a notebook's cell, in JSON. A fragment is the inner
 * text with the place that each of its bytes came from. */
#pragma once

#include "ctl/rewrite/findings.h"

typedef struct {
    const char *outer;
    GString *text;
    GArray *origins; /* of size_t, one for each byte of `text` */
} Fragment;

Fragment *fragment_new(const char *outer);
void fragment_free(Fragment *fragment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fragment, fragment_free)

/* Appends the outer text's own bytes; or other text, which stands for what is at `origin`. */
void fragment_copy(Fragment *fragment, size_t start, size_t end);
void fragment_put(Fragment *fragment, const char *text, size_t origin);

/* Appends what the backslash escape at `at` means, and returns where it ends. */
size_t fragment_unescape(Fragment *fragment, size_t at, size_t end);

/* Adds what was found in the fragment to the findings of the outer text. */
void fragment_lift(const Fragment *fragment, const Findings *inner, Findings *outer);
