#include "common/error.h"

static const struct {
    const char *name, *meaning, *hint;
} codes[CODE_COUNT] = {
#define CODE(name, meaning, hint) [CODE_##name] = {#name, meaning, hint},
#include "codes.inc"
#undef CODE
};

G_DEFINE_QUARK(hoist, hoist_error)

const char *code_name(Code code)
{
    return codes[code].name;
}

const char *code_meaning(Code code)
{
    return codes[code].meaning;
}

const char *code_hint(Code code)
{
    return codes[code].hint;
}

Code code_parse(const char *name)
{
    for (Code code = CODE_NONE + 1; name && code < CODE_COUNT; code++)
        if (g_ascii_strcasecmp(codes[code].name, name) == 0)
            return code;
    return CODE_NONE;
}

Code error_code(const GError *error)
{
    return error->domain == HOIST_ERROR ? (Code)error->code : CODE_SYSTEM;
}

bool error_set(GError **error, Code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(HOIST_ERROR, (int)code, format, args));
    va_end(args);
    return false;
}
