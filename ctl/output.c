#include "ctl/output.h"

#include <inttypes.h>
#include <libsmartcols.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/text.h"
#include "common/units.h"

enum { EFFECTS_SHOWN = 20 };

static bool all_aside;

void say_all_aside(bool aside)
{
    all_aside = aside;
}

G_GNUC_PRINTF(2, 0) static void say_to(FILE *stream, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    if (stream == stderr)
        fflush(stdout);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_printable(*line);
        fprintf(stream, "%s%s\n", line == lines ? "" : "    ", safe);
    }
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_to(all_aside ? stderr : stdout, format, args);
    va_end(args);
}

void say_aside(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_to(stderr, format, args);
    va_end(args);
}

void say_nothing(void)
{
    fputc('\n', all_aside ? stderr : stdout);
}

bool print_document(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    bool escaped = false;
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        bool is_layout = *c == '\t' || *c == '\n' || (*c == '\r' && c[1] == '\n');
        bool escapes = !is_layout && character_is_control(g_utf8_get_char(c));
        if (escapes)
            printf("\\u%04x", g_utf8_get_char(c));
        else
            fwrite(c, 1, g_utf8_next_char(c) - c, stdout);
        escaped |= escapes;
    }
    return escaped;
}

void print_exact(const char *text)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(text, stdout);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_printable(g_strdelimit(*line, "\t\r", ' '));
        printf("%s%s", safe, line[1] ? "\n" : "");
    }
}

/* cJSON escapes only the ASCII controls, and a terminal obeys more than those. It also passes on
 * bytes that are not UTF-8, as a file's name may have. */
char *json_format(const cJSON *value)
{
    g_autofree char *printed = json_print(value);
    g_autofree char *text = g_utf8_make_valid(printed, -1);
    GString *out = g_string_new(NULL);
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar u = g_utf8_get_char(c);
        if (g_unichar_iscntrl(u) || (u <= 0xffff && g_unichar_type(u) == G_UNICODE_FORMAT))
            g_string_append_printf(out, "\\u%04x", u);
        else
            g_string_append_unichar(out, u);
    }
    return g_string_free(out, false);
}

void print_json(const cJSON *value)
{
    g_autofree char *text = json_format(value);
    puts(text);
}

void print_problem(const char *subject, const cJSON *problem)
{
    const char *code = json_text(problem, "code"), *message = json_text(problem, "message");
    const char *step = json_text(problem, "step"), *hint = json_text(problem, "hint");
    say("%s: %s%s%s%s%s", subject, code ? code : "", code && step ? " at " : "", step ? step : "",
        code || step ? ": " : "", message ? message : "");
    if (!text_empty(hint))
        say("    Next: %s", hint);
}

char *row_name(const cJSON *row)
{
    return g_strjoin(".", json_text(row, "database"), json_text(row, "name"), NULL);
}

static char *number_format(int64_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, number);
    for (gssize at = (gssize)text->len - 3; at > (number < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

char *count_format(int64_t count, const char *noun)
{
    g_autofree char *number = number_format(count);
    if (!noun)
        return g_steal_pointer(&number);
    return g_strconcat(number, " ", noun, count == 1 ? "" : "s", NULL);
}

char *value_format(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return g_strdup("");
    if (cJSON_IsString(value))
        return g_strdup(value->valuestring);
    if (cJSON_IsBool(value))
        return g_strdup(cJSON_IsTrue(value) ? "yes" : "no");
    if (json_text(value, "code"))
        return g_strdup(json_text(value, "code"));
    if (!cJSON_IsArray(value))
        return json_print(value);

    GString *list = g_string_new(NULL);
    const cJSON *item;
    cJSON_ArrayForEach (item, value) {
        g_autofree char *text = value_format(item);
        text_join(list, ", ", text);
    }
    return g_string_free(list, false);
}

char *cell_format(const Column *column, const cJSON *row)
{
    if (column->kind == CELL_NAME)
        return row_name(row);
    int64_t number = column->kind == CELL_TEXT ? -1 : json_int(row, column->key, -1);
    if (number < 0)
        return value_format(json_get(row, column->key));
    return column->kind == CELL_SIZE ? size_format(number) : number_format(number);
}

static bool is_shown(const Column *column, const cJSON *rows)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        g_autofree char *text = cell_format(column, row);
        if (*text)
            return true;
    }
    return !column->optional;
}

void print_table(const Column *columns, const cJSON *rows)
{
    struct libscols_table *table = scols_new_table();
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER); /* never cut a name short */
    scols_table_set_stream(table, all_aside ? stderr : stdout);
    scols_table_enable_noencoding(table, true);
    scols_table_set_column_separator(table, "  ");

    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (const Column *column = columns; column->heading; column++) {
        if (!is_shown(column, rows))
            continue;
        bool right = column->kind == CELL_NUMBER || column->kind == CELL_SIZE;
        scols_table_new_column(table, column->heading, 0, right ? SCOLS_FL_RIGHT : 0);
        g_ptr_array_add(shown, (void *)column);
    }
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        struct libscols_line *line = scols_table_new_line(table, NULL);
        for (guint i = 0; i < shown->len; i++) {
            g_autofree char *text = cell_format(shown->pdata[i], row);
            scols_line_refer_data(line, i, text_printable(*text ? text : "-"));
        }
    }
    scols_print_table(table);
    scols_unref_table(table);
}

char *csv_format(const Column *columns, const cJSON *rows)
{
    GString *out = g_string_new(NULL);
    for (const Column *column = columns; column->heading; column++)
        text_join(out, ",", column->key);
    g_string_append_c(out, '\n');

    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        for (const Column *column = columns; column->heading; column++) {
            g_autofree char *text = column->kind == CELL_NAME
                                        ? row_name(row)
                                        : value_format(json_get(row, column->key));
            g_autofree char *safe = text_printable(text);
            if (column != columns)
                g_string_append_c(out, ',');
            csv_append_cell(out, safe);
        }
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

void print_csv(const Column *columns, const cJSON *rows)
{
    g_autofree char *text = csv_format(columns, rows);
    fputs(text, stdout);
}

void print_mapping_findings(const cJSON *result, const char *list, const char *count,
                            const char *label, int limit)
{
    int shown = 0;
    const cJSON *finding;
    cJSON_ArrayForEach (finding, json_get(result, list)) {
        if (shown == limit)
            break;
        shown++;
        int line = (int)json_int(finding, "line", 0);
        if (!label)
            say("  %s", json_text(finding, "message"));
        else if (line)
            say("%s, line %d: %s", label, line, json_text(finding, "message"));
        else
            say("%s: %s", label, json_text(finding, "message"));
    }
    if (json_int(result, count, 0) > shown)
        say("  and %d more", (int)json_int(result, count, 0) - shown);
}

static void print_effect(const cJSON *result, const char *list, const char *count, const char *verb,
                         const char *noun)
{
    if (json_int(result, count, 0) == 0)
        return;
    g_autofree char *amount = count_format(json_int(result, count, 0), noun);
    say("%s %s:", verb, amount);
    print_mapping_findings(result, list, count, NULL, EFFECTS_SHOWN);
}

void print_mapping_effects(const cJSON *result, bool done)
{
    print_effect(result, "lost", "lost_count",
                 done ? "Dropped or changed" : "It would drop or change", "line");
    print_effect(result, "moves", "move_count", done ? "Redirected" : "It would redirect",
                 "object");
}
