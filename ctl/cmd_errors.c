#include "ctl/command.h"
#include "ctl/output.h"

enum { EXAMPLES = 5 };

static void print_cause(const char *code, const GPtrArray *errors)
{
    g_autofree char *count = count_format(errors->len, "object");
    say("%s (%s): %s", code, count, code_meaning(code_parse(code)));
    for (guint i = 0; i < MIN(errors->len, EXAMPLES); i++) {
        g_autofree char *name = row_name(errors->pdata[i]);
        say("  %s, at %s: %s", name, json_text(errors->pdata[i], "step"),
            json_text(errors->pdata[i], "message"));
    }
    if (errors->len > EXAMPLES)
        say("  and %u more: see `hoistctl status --code %s`", errors->len - EXAMPLES, code);
    say("  Next: %s", json_text(errors->pdata[0], "hint"));
}

static int by_size(const void *a, const void *b)
{
    return (int)(*(GPtrArray *const *)b)->len - (int)(*(GPtrArray *const *)a)->len;
}

static void print(const cJSON *result)
{
    GPtrArray *by_code[CODE_COUNT] = {0};
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    cJSON *error;
    cJSON_ArrayForEach (error, json_get(result, "errors")) {
        Code code = code_parse(json_text(error, "code"));
        if (!by_code[code])
            g_ptr_array_add(causes, by_code[code] = g_ptr_array_new());
        g_ptr_array_add(by_code[code], error);
    }
    g_ptr_array_sort(causes, by_size);
    for (guint i = 0; i < causes->len; i++) {
        const GPtrArray *errors = causes->pdata[i];
        if (i > 0)
            say_nothing();
        print_cause(json_text(errors->pdata[0], "code"), errors);
    }
    if (!causes->len)
        say("No errors.");
}

static ExitCode run(Invocation *call)
{
    return command_show(call, "errors", print);
}

const Command cmd_errors = {
    .name = "errors",
    .usage = "[SEL]",
    .summary = "List current errors, grouped by cause",
    .group = GROUP_LOOK,
    .selects = SELECTS_OPTIONALLY,
    .run = run,
};
