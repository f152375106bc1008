#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "common/wire.h"
#include "ctl/catalog.h"
#include "ctl/output.h"
#include "ctl/selectors.h"

static const char *default_socket(void)
{
    const char *path = g_getenv("HOIST_SOCKET");
    return text_empty(path) ? DEFAULT_SOCKET : path;
}

static bool take_flag(cJSON *args, const char *key)
{
    bool given = json_flag(args, key);
    json_unset(args, key);
    return given;
}

static ExitCode refuse_unknown(const Invocation *call, char **words)
{
    g_autofree char *two = g_strjoin(" ", words[0], words[1], NULL);
    g_autofree char *family = g_strconcat(words[0], " ", NULL);
    g_autoptr(GString) members = g_string_new(NULL);
    g_auto(Nearest) nearest = {words[0]};
    for (const Command *const *command = commands; *command; command++) {
        g_autofree char *first = g_strndup((*command)->name, strcspn((*command)->name, " "));
        nearest_offer(&nearest, first);
        if (g_str_has_prefix((*command)->name, family))
            text_join(members, ", ", (*command)->name + strlen(family));
    }
    if (members->len)
        return command_refuse(call, CODE_USAGE, "unknown command '%s'; after '%s' comes one of: %s",
                              two, words[0], members->str);
    if (nearest.best)
        return command_refuse(call, CODE_USAGE, "unknown command '%s'; did you mean '%s'?",
                              words[0], nearest.best);
    return command_refuse(call, CODE_USAGE, "unknown command '%s'", words[0]);
}

static ExitCode help(const Invocation *call, char **words)
{
    int length;
    const Command *command = command_find(words, &length);
    if (call->json) {
        g_autoptr(cJSON) table = help_describe();
        print_json(table);
    } else if (command) {
        help_command(command);
    } else if (!help_list(words[0])) {
        return refuse_unknown(call, words);
    }
    return EXIT_OK;
}

static bool take_selectors(Invocation *call, GError **error)
{
    bool all = json_flag(call->args, "all");
    if (all && call->count)
        return error_set(error, CODE_USAGE, "give --all or selectors, not both");
    if (!all && !call->count && call->command->selects == SELECTS_ALWAYS)
        return error_set(error, CODE_USAGE, "%s needs --all, or names of databases or tables",
                         call->command->name);
    for (; call->count; call->words++, call->count--)
        if (!selectors_add(json_array_at(call->args, "select"), *call->words, error))
            return false;
    return true;
}

static bool take_words(Invocation *call, GError **error)
{
    const Command *command = call->command;
    if (command->selects)
        return take_selectors(call, error);
    if (call->count >= command->min_words &&
        (command->max_words < 0 || call->count <= command->max_words))
        return true;
    g_autofree char *synopsis = command_synopsis(command);
    return error_set(error, CODE_USAGE, "usage: hoistctl %s", synopsis);
}

static bool parse(Invocation *call, GStrv *line, GError **error)
{
    g_autoptr(GPtrArray) options = command_options(call->command);
    bool parsed = options_parse(options, !call->command, line, call->args, error);
    call->json = take_flag(call->args, "json") || call->json;
    return parsed;
}

/* `*line` is the program's name and its arguments. */
static ExitCode dispatch(Invocation *call, GStrv *line)
{
    g_autoptr(GError) error = NULL;
    int length = 0;
    call->json = g_strv_contains((const char *const *)*line, "--json"); /* for a bad line too */
    if (!parse(call, line, &error))
        return command_fail(call, error);
    call->command = command_find(*line + 1, &length);
    if (call->command && !parse(call, line, &error))
        return command_fail(call, error);

    char **words = *line + 1;
    if (json_flag(call->args, "version") || text_equal(words[0], "version")) {
        say("hoistctl %s", HOIST_VERSION);
        return EXIT_OK;
    }
    if (text_equal(words[0], "help"))
        return help(call, words + 1);
    if (json_flag(call->args, "help") || g_strv_contains((const char *const *)words, "--help"))
        return help(call, words);
    if (!words[0])
        return help_list(NULL), EXIT_USAGE;
    if (!call->command)
        return refuse_unknown(call, words);

    const char *socket = json_text(call->args, "socket");
    call->client = client_new(socket ? socket : default_socket());
    json_unset(call->args, "socket");
    call->wait = take_flag(call->args, "wait");
    call->yes = take_flag(call->args, "yes");
    call->words = words + length;
    call->count = (int)g_strv_length(call->words);
    return take_words(call, &error) ? call->command->run(call) : command_fail(call, error);
}

int main(int argc, char **argv)
{
    /* Names are UTF-8 whatever the locale, and libsmartcols must know their widths. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc > 1 && text_equal(argv[1], "--complete")) {
        complete(argv + 2, default_socket());
        return EXIT_OK;
    }

    g_auto(GStrv) line = g_strdupv(argv);
    g_autoptr(cJSON) args = cJSON_CreateObject();
    Invocation call = {.args = args};
    ExitCode code = dispatch(&call, &line);
    g_clear_pointer(&call.client, client_free);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say_aside("hoistctl: cannot write the output: %s", g_strerror(errno));
        return code == EXIT_OK ? EXIT_REFUSED : code;
    }
    return code;
}
