#include <string.h>

#include "ctl/catalog.h"

typedef struct {
    gboolean given;
    GStrv values;
} Parsed;

static bool keep(const Option *option, const Parsed *parsed, cJSON *values, GError **error)
{
    g_autofree char *key = g_strdelimit(g_strdup(option->name), "-", '_');
    bool is_path = text_any(option->value, text_equal, TEXT_LIST("PATH", "FILE"));
    if (parsed->given)
        json_set_flag(values, key, true);
    for (char **value = parsed->values; value && *value; value++) {
        if (!is_path && !g_utf8_validate(*value, -1, NULL))
            return error_set(error, CODE_USAGE, "--%s must be UTF-8 text", option->name);
        if (option->repeats)
            json_append_text(json_array_at(values, key), *value);
        else if (json_get(values, key))
            return error_set(error, CODE_USAGE, "--%s is given twice", option->name);
        else
            json_set_text(values, key, *value);
    }
    return true;
}

/* GLib's message for an unknown option ends with it. */
static bool explain(const GPtrArray *options, const GError *cause, GError **error)
{
    const char *written = strstr(cause->message, " --");
    if (cause->code != G_OPTION_ERROR_UNKNOWN_OPTION || !written)
        return error_set(error, CODE_USAGE, "%s", cause->message);
    g_auto(Nearest) nearest = {written + 3};
    for (guint i = 0; i < options->len; i++)
        nearest_offer(&nearest, ((const Option *)options->pdata[i])->name);
    if (!nearest.best || text_equal(nearest.best, nearest.wanted))
        return error_set(error, CODE_USAGE, "unknown option%s", written);
    return error_set(error, CODE_USAGE, "unknown option%s; did you mean --%s?", written,
                     nearest.best);
}

static void drop_word(GStrv words, guint at)
{
    g_free(words[at]);
    memmove(words + at, words + at + 1,
            g_strv_length(words + at + 1) * sizeof *words + sizeof *words);
}

bool options_parse(const GPtrArray *options, bool leading, GStrv *words, cJSON *values,
                   GError **error)
{
    g_autofree Parsed *parsed = g_new0(Parsed, options->len);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, options->len + 1);
    for (guint i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        entries[i] = (GOptionEntry){
            .long_name = option->name,
            .short_name = text_equal(option->name, "help") ? 'h' : 0,
            .arg = option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
            .arg_data = option->value ? (void *)&parsed[i].values : (void *)&parsed[i].given,
        };
    }

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_strict_posix(context, leading);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) cause = NULL;
    bool sound =
        g_option_context_parse_strv(context, words, &cause) || explain(options, cause, error);
    for (guint i = 0; i < options->len; i++) {
        sound = sound && keep(options->pdata[i], &parsed[i], values, error);
        g_strfreev(parsed[i].values);
    }
    for (guint i = 0; sound && !leading && (*words)[i]; i++) {
        if (text_equal((*words)[i], "--")) {
            drop_word(*words, i);
            break;
        }
    }
    return sound;
}
