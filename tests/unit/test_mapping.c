#include "common/csv.h"
#include "common/text.h"
#include "daemon/plan/mapping_entries.h"
#include "daemon/plan/mapping_writer.h"

#define HEADER "Element,Target,Notes\n"
#define UCX_HEADER "workspace_name,catalog_name,src_schema,dst_schema,src_table,dst_table\n"

static Mapping *parse(const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return mapping_parse("m.csv", bytes, error);
}

static Mapping *parse_good(const char *text)
{
    g_autoptr(GError) error = NULL;
    Mapping *mapping = parse(text, &error);
    g_assert_no_error(error);
    return mapping;
}

static void assert_target(const Mapping *mapping, const char *database, const char *table,
                          const char *expected)
{
    g_autofree char *target = mapping_target_text(mapping, "42", database, table);
    g_assert_cmpstr(target, ==, expected);
}

static void assert_written(MappingWriter *taken, const char *expected)
{
    g_autoptr(MappingWriter) writer = taken;
    while (mapping_writer_step(writer))
        continue;
    g_autoptr(GBytes) bytes = mapping_writer_result(writer);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_assert_cmpstr(text, ==, expected);
}

static void test_most_specific_line_wins(void)
{
    g_autoptr(Mapping) mapping = parse_good(HEADER "<Root>,Dev\n"
                                                   "Yield,Prod.Y\n"
                                                   "Yield.YOY_Yield,Prod.Y.YOY\n"
                                                   "yield.other,Fin\n"
                                                   "Play,<Skip>\n"
                                                   "play.keep,Fin\n");
    assert_target(mapping, "hr", NULL, "dev.hr");
    assert_target(mapping, "hr", "people", "dev.hr.people");
    assert_target(mapping, "yield", "a", "prod.y.a");
    assert_target(mapping, "YIELD", "yoy_yield", "prod.y.yoy");
    assert_target(mapping, "yield", "other", "fin.y.other");
    assert_target(mapping, "play", "toy", NULL);
    assert_target(mapping, "play", "keep", "fin.play.keep");

    g_auto(TableName) target = {0};
    int line;
    g_assert_false(mapping_resolve(mapping, "42", "play", "toy", &target, &line));
    g_assert_cmpint(line, ==, 6);
}

static void test_accents_are_composed(void)
{
    g_autoptr(Mapping) mapping = parse_good(HEADER "hr,Cafe\u0301\n");
    assert_target(mapping, "hr", "people", "caf\u00e9.hr.people");
}

static void test_root_is_optional_or_skipped(void)
{
    g_autoptr(Mapping) empty = parse_good(HEADER);
    assert_target(empty, "hr", "people", "ucx_42.hr.people");
    g_autoptr(Mapping) chosen = parse_good(HEADER "<root>,<SKIP>\nhr,main\n");
    assert_target(chosen, "sales", "orders", NULL);
    assert_target(chosen, "hr", "people", "main.hr.people");
}

static void test_spreadsheet_forms_read_alike(void)
{
    static const char *const forms[] = {
        HEADER "sales.007,main.s.t,\n",
        HEADER "sales.007,main.s.t",
        "\xef\xbb\xbf" HEADER "sales.007,main.s.t,\r\n",
        "Element,Target\rsales.007,main.s.t\r",
        "Element;Target;Notes\r\nsales.007;main.s.t;a, b\r\n",
        "Element;Target;Notes\nsales.007;main.s.t;was,Element,Target\n",
        "Element\tTarget\tNotes\nsales.007\tmain.s.t\t\n",
        "Notes\tElement\tTarget\n\tsales.007\tmain.s.t\n",
        "sep=;\nElement;Target\nsales.007;main.s.t\n",
        "\xef\xbb\xbf\"sep=,\"\r\n" HEADER "sales.007,main.s.t\n",
        "Our mapping,,\nExported,2024-05-01,\n,,\n\n" HEADER ",,\nsales.007,main.s.t,\n,,\n",
        "Version,1.2\nMade,1-May-24\nAt,2024-05-01T10:00Z\n" HEADER "sales.007,main.s.t\n",
        ",Owner, TARGET ,element\n,Finance,main.s.t,sales.007\n",
        HEADER "\xc2\xa0sales . 007\xe2\x80\x8b, \" main.s.t\xc2\xa0\" ,\n",
        HEADER "`hive_metastore`.`Sales`.`007`,`MAIN`.s.`t`\n",
        HEADER "'sales.007,=\"main.s.t\"\n",
        HEADER "# a comment\n,,only a note\nsales.007,main.s.t,a 5\" disk\n" HEADER,
        HEADER "sales.007,main.s.t,\"two\nlines\"\nSALES.007,Main.S.T\n",
        UCX_HEADER "w,main,sales,s,007,t\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_test_message("form %zu", i);
        g_autoptr(Mapping) mapping = parse_good(forms[i]);
        g_assert_cmpint(g_hash_table_size(mapping->index), ==, 1);
        assert_target(mapping, "sales", "007", "main.s.t");
    }
}

static void test_refusals_name_line_and_cause(void)
{
    static const char *const cases[][2] = {
        {"", "line 1: there is no header"},
        {"sales,main\n", "line 1: there is no header"},
        {"Element,Destination\n", "line 1: the header has no column named 'target'"},
        {"Element,Target,Target\n", "more than one column named 'target'"},
        {"catalog_name,src_schema,dst_schema,src_table\n", "no column named 'dst_table'"},
        {"\xff\xfe"
         "E",
         "line 1: this is not UTF-8 text; save the file as \"CSV UTF-8\""},
        {HEADER "a,b\nc,d,caf\xe9\n", "line 3: this is not UTF-8"},
        {"<Root>,main\n" HEADER, "line 1: this looks like an entry"},
        {HEADER "a,b,\"open\nc,d,\n", "line 2: a quotation mark"},
        {HEADER "a,b,\"open", "line 2: a quotation mark"},
        {HEADER "a,b,\"open\nc,<Skip>,\ne,f,\"x\"\n", "line 2: a quotation mark"},
        {HEADER "a,b,\"1\n2\"\nc\n", "line 4: the target is empty"},
        {HEADER ",main\n", "line 2: the element is empty"},
        {HEADER "a.b.c,main\n", "too many parts"},
        {HEADER "a,b.c.d\n", "a database takes"},
        {HEADER "<Root>,b.c\n", "<Root> takes a catalog"},
        {HEADER "a,b..c\n", "empty name"},
        {HEADER "a,my catalog\n", "space"},
        {HEADER "a,`b.c`\n", "dot"},
        {HEADER "a,b/c\n", "slash"},
        {HEADER "a,`b\n", "backtick"},
        {HEADER "a,<Skpi>\n", "only a target <Skip>"},
        {HEADER "a,skip\n", "write <Skip>"},
        {HEADER "a.tmp_*,<Skip>\n", "pattern"},
        {HEADER "#REF!,main\n", "punctuation"},
        {HEADER "a;main\n", "punctuation"},
        {HEADER "a,hive_metastore.b\n", "is the source"},
        {HEADER "a,\x1b[2J\n", "'\\x1b[2J'"},
        {HEADER "a,b\nA,c\n", "line 3: a already goes to b, on line 2"},
        {HEADER "a.t,c.s\nb,c.s\nb.u,c.s.T\n", "line 4: b.u collides with a.t (line 2)"},
        {UCX_HEADER "w,main,a.b,s,t,t\n", "the src_schema 'a.b' has a dot"},
        {HEADER "a,\nb,ok\nc,\n", "line 2: the target is empty\nm.csv, line 4:"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_test_message("expecting %s", cases[i][1]);
        g_assert_null(parse(cases[i][0], &error));
        g_test_message("got %s", error->message);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void test_line_limit_is_exact(void)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        char *text = g_strjoin(ends[i], "a", "b", "c", "", NULL);
        g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
        g_assert_false(sheet_exceeds(bytes, 3));
        g_assert_true(sheet_exceeds(bytes, 2));
    }
}

static void assert_edit(const char *before, const char *changes, const char *after)
{
    g_autoptr(Mapping) mapping = parse_good(before);
    g_autoptr(cJSON) json = json_parse(changes, strlen(changes), NULL);
    assert_written(mapping_writer_edit(mapping, json, NULL), after);
}

static void test_edit_touches_only_its_rows(void)
{
    assert_edit("Title\r\nOwner;Element;Target;Notes\r\nFin;A;x;\"a;b\"\r\n# c\r\n;b ; y;\r\n;c;z",
                "[{\"element\":\"a\",\"target\":\"N.m\"},{\"element\":\"c\",\"target\":null},"
                "{\"element\":\"d\",\"target\":\"<skip>\",\"notes\":\"=1\"}]",
                "Title\r\nOwner;Element;Target;Notes\r\nFin;A;N.m;\"a;b\"\r\n# c\r\n;b ; y;\r\n"
                ";d;<Skip>;'=1\r\n");
    assert_edit("Element,Target\na,x", "[{\"element\":\"b\",\"target\":\"y\",\"notes\":\"n\"}]",
                "Element,Target,Notes\na,x\nb,y,n\n");
    assert_edit(HEADER "a,x,1\nA,X,2\n", "[{\"element\":\"a\",\"target\":\"y\"}]",
                HEADER "a,y,1\n");
}

static void test_ucx_reduces_to_overrides(void)
{
    g_autoptr(Mapping) current = parse_good(HEADER "<Root>,main,Ours\nold,x\n");
    g_autoptr(Mapping) ucx = parse_good(UCX_HEADER "w,fin,shop,books,fees,fees\n"
                                                   "w,main,shop,retail,items,items\n"
                                                   "w,main,shop,retail,orders,sales\n"
                                                   "w,main,shop,retail,carts,carts\n"
                                                   "w,main,hr,hr,people,people\n");
    assert_written(mapping_writer_reduce(ucx, current, "42"),
                   HEADER "<Root>,main,Ours\n"
                          "shop,main.retail,From UCX\n"
                          "shop.fees,fin.books.fees,From UCX\n"
                          "shop.orders,main.retail.sales,From UCX\n");
}

static void test_no_cell_becomes_a_formula(void)
{
    static const char *const cases[][2] = {
        {"=1+1", "'=1+1"}, {"+1", "'+1"},   {"-x", "'-x"},    {"@a", "'@a"},
        {" =1", "' =1"},   {"'=1", "''=1"}, {"'tis", "'tis"}, {"a=1", "a=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        csv_append_cell(out, cases[i][0]);
        g_assert_cmpstr(out->str, ==, cases[i][1]);
        g_assert_cmpstr(csv_unguard(out->str), ==, cases[i][0]);
    }
    g_autoptr(Mapping) mapping = parse_good("Element;Target;Notes\n-a;@b;=SUM(1,2)\n`#x`;`skip`\n");
    assert_written(mapping_writer_export(mapping), HEADER "'-a,'@b,\"'=SUM(1,2)\"\n`#x`,`skip`,\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mapping/accents", test_accents_are_composed);
    g_test_add_func("/mapping/most-specific-line-wins", test_most_specific_line_wins);
    g_test_add_func("/mapping/root-is-optional-or-skipped", test_root_is_optional_or_skipped);
    g_test_add_func("/mapping/spreadsheet-forms-read-alike", test_spreadsheet_forms_read_alike);
    g_test_add_func("/mapping/refusals-name-line-and-cause", test_refusals_name_line_and_cause);
    g_test_add_func("/mapping/line-limit-is-exact", test_line_limit_is_exact);
    g_test_add_func("/mapping/edit-touches-only-its-rows", test_edit_touches_only_its_rows);
    g_test_add_func("/mapping/ucx-reduces-to-overrides", test_ucx_reduces_to_overrides);
    g_test_add_func("/mapping/no-cell-becomes-a-formula", test_no_cell_becomes_a_formula);
    return g_test_run();
}
