/* Error and warning codes, and the GError domain that carries them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Declared in common/codes/, one file for each area. */
typedef enum {
    CODE_NONE,
#define CODE(name, meaning, hint) CODE_##name,
#include "codes.inc"
#undef CODE
    CODE_COUNT
} Code;

#define HOIST_ERROR (hoist_error_quark())
GQuark hoist_error_quark(void);

const char *code_name(Code code);
const char *code_meaning(Code code);
const char *code_hint(Code code);

/* In any letter case. CODE_NONE if there is no such code. */
Code code_parse(const char *name);

/* CODE_SYSTEM for an error of another domain. */
Code error_code(const GError *error);

/* Sets `error` and returns false. */
bool error_set(GError **error, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
