#include "daemon/base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "common/text.h"
#include "common/units.h"

static const struct {
    const char *name;
    int priority;
} levels[] = {
    [LOG_LEVEL_ERROR] = {"error", LOG_ERR},
    [LOG_LEVEL_WARNING] = {"warning", LOG_WARNING},
    [LOG_LEVEL_INFO] = {"info", LOG_INFO},
    [LOG_LEVEL_DEBUG] = {"debug", LOG_DEBUG},
};

static LogLevel threshold = LOG_LEVEL_INFO;
static bool to_journal;

/* The variable alone may be inherited from a service whose output was since redirected. */
static bool stderr_is_journal(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0)
        return false;
    g_autofree char *stream =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return text_equal(stream, g_getenv("JOURNAL_STREAM"));
}

void log_open(LogLevel most_detailed)
{
    threshold = most_detailed;
    to_journal = stderr_is_journal();
}

static bool send_to_journal(LogLevel level, const LogFields *fields, const char *line)
{
    g_autofree char *priority = g_strdup_printf("%d", levels[level].priority);
    const char *pairs[][2] = {
        {"MESSAGE", line},
        {"PRIORITY", priority},
        {"SYSLOG_IDENTIFIER", "hoistd"},
        {"HOIST_DATABASE", fields->database},
        {"HOIST_TABLE", fields->table},
        {"HOIST_STEP", fields->step},
        {"HOIST_STATEMENT_ID", fields->statement_id},
        {"HOIST_CODE", fields->code},
    };
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    struct iovec entries[G_N_ELEMENTS(pairs)];
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (!pairs[i][1])
            continue;
        char *entry = g_strconcat(pairs[i][0], "=", pairs[i][1], NULL);
        entries[owned->len] = (struct iovec){entry, strlen(entry)};
        g_ptr_array_add(owned, entry);
    }
    return sd_journal_sendv(entries, (int)owned->len) >= 0;
}

/* "sales.orders: text", unless the text names the object by itself. */
static char *with_subject(const LogFields *fields, const char *text)
{
    if (!fields->database)
        return text_printable(text);
    g_autofree char *subject = g_strjoin(".", fields->database, fields->table, NULL);
    g_autofree char *line = g_strconcat(subject, ": ", text, NULL);
    return text_printable(text_starts(text, subject) ? text : line);
}

void log_message(LogLevel level, const LogFields *fields, const char *format, ...)
{
    static const LogFields none;
    if (level > threshold)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    fields = fields ? fields : &none;
    g_autofree char *line = with_subject(fields, text);
    if (to_journal && send_to_journal(level, fields, line))
        return;
    g_autofree char *now = time_now();
    fprintf(stderr, "%s %s: %s\n", now, levels[level].name, line);
}

void log_lines(LogLevel level, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        log_message(level, NULL, "%s", *line);
}
