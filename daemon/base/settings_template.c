/* Writes the table of settings out as a commented file. */
#include <string.h>

#include "common/text.h"
#include "daemon/base/setting.h"

static const char preamble[] =
    "# Settings for hoistd: see hoistd.conf(5). `hoistctl reload` applies a change.\n"
    "# A setting that is commented out shows its default or, where it has none, an example.\n"
    "# Relative paths start from this file's folder.\n";

static const char principals[] =
    "\n[" PRINCIPALS "]\n\n"
    "# Each line gives a Hive principal its name in Unity Catalog. <Skip> leaves its grants out.\n"
    "#users = account users\n"
    "#old-team = <Skip>\n";

static const char *value_for(const char *const values[][2], const char *key)
{
    for (size_t i = 0; values && values[i][0]; i++)
        if (text_equal(values[i][0], key))
            return values[i][1];
    return NULL;
}

static void write_setting(GString *out, const Setting *setting, const char *value)
{
    g_string_append_printf(out, "\n# %s\n", setting->help);
    if (setting->fallback)
        g_string_append_printf(out, "# Default: %s.", setting->fallback);
    else
        g_string_append(out, "# No default.");
    g_string_append(out, setting->fixed ? " A change needs a restart.\n" : "\n");
    const char *shown = setting->fallback ? setting->fallback : setting->example;
    g_autofree char *one_line = value ? text_printable(value) : NULL;
    const char *quote = value && strchr(value, ' ') ? "\"" : "";
    g_string_append_printf(out, "%s%s = %s%s%s\n", value ? "" : "#", setting->key, quote,
                           value ? one_line : shown, quote);
}

char *settings_template(const char *const values[][2])
{
    GString *out = g_string_new(preamble);
    for (const Setting *setting = settings_table; setting->key; setting++) {
        if (setting == settings_table || !text_equal(setting->section, setting[-1].section))
            g_string_append_printf(out, "\n[%s]\n", setting->section);
        write_setting(out, setting, value_for(values, setting->key));
    }
    g_string_append(out, principals);
    return g_string_free(out, false);
}
