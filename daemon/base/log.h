/* To the journal under systemd, else to standard error. */
#pragma once

#include <glib.h>

typedef enum { LOG_LEVEL_ERROR, LOG_LEVEL_WARNING, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG } LogLevel;

/* What a message is about; any field may be NULL. */
typedef struct {
    const char *database, *table, *step, *statement_id, *code;
} LogFields;

/* Until this is called, all but debug messages go to standard error. */
void log_open(LogLevel most_detailed);

/* One message for each line of `text`, such as the complaints about a file. */
void log_lines(LogLevel level, const char *text);

/* Control characters are escaped, and the object's name is put first. */
void log_message(LogLevel level, const LogFields *fields, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#define log_error(...) log_message(LOG_LEVEL_ERROR, NULL, __VA_ARGS__)
#define log_warning(...) log_message(LOG_LEVEL_WARNING, NULL, __VA_ARGS__)
#define log_info(...) log_message(LOG_LEVEL_INFO, NULL, __VA_ARGS__)
#define log_debug(...) log_message(LOG_LEVEL_DEBUG, NULL, __VA_ARGS__)
