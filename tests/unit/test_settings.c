#include <string.h>
#include <unistd.h>

#include "common/quantity.h"
#include "common/units.h"
#include "daemon/base/setting.h"

static char *folder, *path;

static Settings *load_bytes(const char *text, gssize length, GError **error)
{
    g_assert_true(g_file_set_contents(path, text, length, NULL));
    return settings_load(path, error);
}

static Settings *load(const char *text)
{
    g_autoptr(GError) error = NULL;
    Settings *settings = load_bytes(text, -1, &error);
    g_assert_no_error(error);
    return settings;
}

static char *refusal(const char *text, gssize length)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(load_bytes(text, length, &error));
    return g_strdup(error->message);
}

static void assert_mentions(const char *text, const char *part)
{
    if (!strstr(text, part))
        g_error("no \"%s\" in \"%s\"", part, text);
}

static void test_defaults(void)
{
    g_autoptr(Settings) settings = load("");
    g_assert_null(settings->host);
    g_assert_cmpstr(settings->socket, ==, "/run/hoist/hoistd.sock");
    g_assert_cmpstr(settings->mapping, ==, "/var/lib/hoist/mapping.csv");
    g_assert_cmpint(settings->concurrency, ==, 8);
    g_assert_cmpint(settings->max_attempts, ==, 5);
    g_assert_cmpint(settings->retry_delay, ==, 10 * SECOND);
    g_assert_cmpint(settings->settle_time, ==, 2 * MINUTE);
    g_assert_cmpint(settings->metadata, ==, METADATA_AUTO);
    g_assert_cmpint(settings->mark_sources, ==, AT_COPY);
    g_assert_cmpint(settings->write_grants, ==, AT_CUTOVER);
    g_assert_cmpint(settings->schema_grants, ==, SCHEMA_GRANTS_TABLES);
    g_assert_cmpint(settings->window.start, ==, settings->window.end);
    g_assert_cmpint(settings->max_table_size, <, 0);
    g_assert_null(settings->skip[0]);
    g_assert_cmpint(settings->retention, ==, INT64_C(30) * DAY);
    g_assert_cmpint(settings->max_freeze, ==, 30 * MINUTE);
    g_assert_cmpint(settings->hook_timeout, ==, 10 * MINUTE);
    g_assert_cmpint(settings->watch_interval, ==, DAY);
}

static void test_as_people_save_it(void)
{
    static const char *const files[] = {
        "[migrate]\nconcurrency = 3\nmax_attempts = 2\n",
        "\xef\xbb\xbf[migrate]\r\nconcurrency=3\r\nmax_attempts=2",
        "[migrate]\rconcurrency = 3\rmax_attempts = 2\r",
        "; note\n [ Migrate ] # note\n\tConcurrency : 3 ; note\n  max-attempts = \"2\" #note\n",
        "[migrate]\nconcurrency\u00a0=\u00a03\u200b\n[cutover]\n[migrate]\nMax Attempts = “2”\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Settings) settings = load(files[i]);
        g_assert_cmpint(settings->concurrency, ==, 3);
        g_assert_cmpint(settings->max_attempts, ==, 2);
    }
}

static void test_values(void)
{
    g_autoptr(Settings) settings =
        load("[warehouse]\ncluster_id =\ntoken_file = keys/my token # x\n"
             "[daemon]\nstate_dir = /a/b/\nstatus_schema = `Main`.Ops\n"
             "[migrate]\nwindow = 20:00 – 6:30\nwrite_grants = Copy\n"
             "skip = Sales.tmp_*, ,hive_metastore.scratch\nskip = `x`.`y`\n"
             "[principals]\nTeam #1 = New #1 # x\nold = <skip>\n");
    g_autofree char *token_file = g_build_filename(folder, "keys/my token", NULL);
    g_assert_cmpstr(settings->token_file, ==, token_file);
    g_assert_null(settings->cluster_id);
    g_assert_cmpstr(settings->mapping, ==, "/a/b/mapping.csv");
    g_assert_cmpstr(settings->status_schema, ==, "main.ops");
    g_assert_cmpint(settings->window.start, ==, 20 * 60);
    g_assert_cmpint(settings->window.end, ==, 6 * 60 + 30);
    g_assert_cmpint(settings->write_grants, ==, AT_COPY);
    g_assert_cmpstrv(settings->skip, ((const char *[]){"sales.tmp_*", "scratch", "x.y", NULL}));
    g_assert_cmpstr(g_hash_table_lookup(settings->principals, "team #1"), ==, "New #1");
    g_assert_cmpstr(g_hash_table_lookup(settings->principals, "old"), ==, "");
}

static void test_principals_may_have_separators_in_their_names(void)
{
    static const char *const cases[][3] = {
        {"okta:temps = <Skip>", "okta:temps", ""},
        {"okta:temps=<Skip>", "okta:temps", ""},
        {"CN=temps,DC=x = CN=new # a = b", "cn=temps,dc=x", "CN=new"},
        {"Team: Data = data", "team: data", "data"},
        {"\"a = b # c\"=\"d = e\"", "a = b # c", "d = e"},
        {"CN=temps=<skip>", "cn=temps", ""},
        {"old=CN=new", "old", "CN=new"},
        {"ops=\"CN = ops\"", "ops", "CN = ops"},
        {"old=okta:new", "old", "okta:new"},
        {"old: new ; a=b", "old", "new"},
        {"old:new", "old", "new"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *file = g_strconcat("[principals]\n#a = b\n;c = d\n", cases[i][0], NULL);
        g_autoptr(Settings) settings = load(file);
        g_assert_cmpint(g_hash_table_size(settings->principals), ==, 1);
        g_assert_cmpstr(g_hash_table_lookup(settings->principals, cases[i][1]), ==, cases[i][2]);
    }
}

static void test_every_bad_line_is_named(void)
{
    static const char *const lines[][2] = {
        {"host = x", "belongs under [warehouse]"},
        {"[migrat]", "did you mean [migrate]?"},
        {"[migrate] x", "a section alone"},
        {"[migrate]"},
        {"concurency = 2", "did you mean concurrency?"},
        {"concurrency = 0", "from 1 to"},
        {"concurrency = 2", "on line 6 already"},
        {"max_attempts =", "has no value"},
        {"retry_delay = 10", "with its unit"},
        {"max_table_size = 1,5GB", "a size such as"},
        {"window = 8pm-6am", "two times of day"},
        {"metadata = ctas", "auto or like"},
        {"skip = a ; b", "with commas"},
        {"skip = a b", "with commas"},
        {"dapiSECRET", "expected `key = value`"},
        {"[warehouse]"},
        {"token = dapiSECRET", "token_file"},
        {"proxy = http://me:SECRET @proxy", "an address"},
        {"host = ftp://example.com", "an address"},
        {"[daemon]"},
        {"listen = 8642", "and a port"},
        {"public_url = hoist.example.com:https", "such as https://"},
        {"status_schema = hoist", "main.hoist"},
        {"[principals]"},
        {"users =", "<Skip>"},
        {"temps", "expected `old name = new name`"},
    };
    g_autoptr(GString) file = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(file, "%s\r\n", lines[i][0]);
    g_autofree char *message = refusal(file->str, -1);
    g_assert_null(strstr(message, "SECRET"));
    g_auto(GStrv) complaints = g_strsplit(message, "\n", -1);
    char **complaint = complaints;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (!lines[i][1])
            continue;
        g_autofree char *place = g_strdup_printf("%s:%zu: ", path, i + 1);
        assert_mentions(*complaint, place);
        assert_mentions(*complaint++, lines[i][1]);
    }
    g_assert_null(*complaint);
}

static void test_other_encodings_are_refused(void)
{
    g_autofree char *latin = refusal("[migrate]\n# caf\xe9\n", -1);
    assert_mentions(latin, ":2: this is not UTF-8");
    g_autofree char *wide = refusal("[\0m\0]\0", 6);
    assert_mentions(wide, ":1: this is not UTF-8");
}

static void test_long_lines_are_read_whole_or_refused(void)
{
    g_autoptr(GString) file = g_string_new("[migrate]\nskip = first");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(file, ",db%d", i);
    g_autoptr(Settings) settings = load(file->str);
    g_assert_cmpstr(settings->skip[5000], ==, "db4999");
    while (file->len < 70000)
        g_string_append(file, ",more");
    g_autofree char *message = refusal(file->str, -1);
    assert_mentions(message, ":2: the line is longer");
}

static void test_reload_keeps_fixed_settings(void)
{
    g_autoptr(Settings) running = load("[warehouse]\nhost = a\n");
    g_autoptr(Settings) fresh = load("[warehouse]\nhost = b\n[migrate]\nconcurrency = 2\n"
                                     "[daemon]\nlisten_beyond_loopback = yes\n");
    g_auto(GStrv) names = settings_keep_fixed(fresh, running);
    g_assert_cmpstrv(names, ((const char *[]){"host", "listen_beyond_loopback", NULL}));
    g_assert_cmpstr(fresh->host, ==, "a");
    g_assert_false(fresh->listen_beyond_loopback);
    g_assert_cmpint(fresh->concurrency, ==, 2);
}

/* `make docs` writes the file anew. */
static void test_example_file_is_the_table(void)
{
    g_autofree char *template = settings_template(NULL), *committed = NULL;
    g_assert_true(g_file_get_contents("conf/hoistd.conf", &committed, NULL, NULL));
    g_assert_cmpstr(committed, ==, template);

    g_autoptr(GRegex) disabled = g_regex_new("^#(?=\\w)", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *enabled = g_regex_replace_literal(disabled, template, -1, 0, "", 0, NULL);
    g_autoptr(Settings) settings = load(enabled);
    g_assert_cmpint(settings->max_table_size, ==, 500000000000);
}

static void test_quantities(void)
{
    typedef struct {
        const char *text;
        int64_t value;
    } Case;
    static const Case durations[] = {{"0", 0},
                                     {"20ms", 20},
                                     {"1h 30m", 5400000},
                                     {"1.5 Days", 129600000},
                                     {"10", -1},
                                     {"-1s", -1},
                                     {"1,5h", -1},
                                     {"1h30", -1},
                                     {"1 month", -1},
                                     {"", -1},
                                     {"99999999999999999999d", -1}};
    static const Case sizes[] = {{"500GB", 500000000000},
                                 {"1.5 gib", 1610612736},
                                 {"12", 12},
                                 {"5G", -1},
                                 {"1.000.000", -1},
                                 {"1e3", -1}};
    for (const Case *c = durations; c < durations + G_N_ELEMENTS(durations); c++) {
        int64_t value = -1;
        g_assert_cmpint(duration_parse(c->text, &value), ==, c->value >= 0);
        g_assert_cmpint(value, ==, c->value);
    }
    for (const Case *c = sizes; c < sizes + G_N_ELEMENTS(sizes); c++) {
        int64_t value = -1;
        g_assert_cmpint(size_parse(c->text, &value), ==, c->value >= 0);
        g_assert_cmpint(value, ==, c->value);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("hoist-XXXXXX", NULL);
    path = g_build_filename(folder, "hoistd.conf", NULL);
    g_test_add_func("/settings/defaults", test_defaults);
    g_test_add_func("/settings/as-people-save-it", test_as_people_save_it);
    g_test_add_func("/settings/values", test_values);
    g_test_add_func("/settings/principals", test_principals_may_have_separators_in_their_names);
    g_test_add_func("/settings/bad-lines", test_every_bad_line_is_named);
    g_test_add_func("/settings/encodings", test_other_encodings_are_refused);
    g_test_add_func("/settings/long-lines", test_long_lines_are_read_whole_or_refused);
    g_test_add_func("/settings/reload", test_reload_keeps_fixed_settings);
    g_test_add_func("/settings/example-file", test_example_file_is_the_table);
    g_test_add_func("/settings/quantities", test_quantities);
    int status = g_test_run();
    unlink(path);
    rmdir(folder);
    return status;
}
