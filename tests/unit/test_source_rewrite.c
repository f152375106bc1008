#include "ctl/rewrite/diff.h"
#include "ctl/rewrite/source.h"
#include "tests/unit/example_move.h"

/* In `marked`, each ^ stands where "uc." must appear. Notes are joined by "; ". */
static void check(Language language, const char *marked, const char *notes)
{
    g_autoptr(GString) before = g_string_new(marked);
    g_autoptr(GString) expected = g_string_new(marked);
    g_string_replace(before, "^", "", 0);
    g_string_replace(expected, "^", "uc.", 0);
    g_autoptr(RefsSession) session = refs_session_new(HIVE_CATALOG, "default");
    RefName target;
    Repointer repointer = {session, example_move, &target};
    g_autoptr(Findings) findings = source_repoint(before->str, language, &repointer, NULL);
    g_autofree char *after = refs_apply(before->str, findings->edits);
    g_assert_cmpstr(after, ==, expected->str);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < findings->notes->len; i++)
        g_string_append_printf(found, "%s%s", i ? "; " : "",
                               g_array_index(findings->notes, SourceNote, i).message);
    g_assert_cmpstr(found->str, ==, notes);
}

static void test_python_literals(void)
{
    check(
        LANGUAGE_PYTHON,
        "# spark.table('arch.a')\n"
        "print('spark.table(\"arch.a\")', 'arch.a', pa.table(x))\n"
        "def sql(text): pass\n"
        "spark.read.table('^arch.a').write.saveAsTable(mode='append', name=\"^arch.b\")\n"
        "DeltaTable.forName(spark, r'^arch.a')\n"
        "spark.sql('SELECT \\'FROM arch.a\\' -- x\\nFROM ^arch.a ' # it's\n 'JOIN ^arch.b')\n"
        "spark.sql(textwrap.dedent(\"\"\"\r\n  SELECT \"a\" FROM \\\r\n ^arch.a\"\"\").strip())\n",
        "");
}

static void test_python_names_built_at_run_time(void)
{
    check(LANGUAGE_PYTHON, "spark.sql(f\"TABLE ^arch.a WHERE d = '{row['d']}' AND {x}\")", "");
    check(LANGUAGE_PYTHON, "spark.sql(f'SELECT 1 FROM {db}.a JOIN ^arch.b')",
          "built at run time: {db}.a");
    check(LANGUAGE_PYTHON, "spark.sql('TABLE arch.a' + suffix)",
          "built at run time: arch.a{suffix}");
    check(LANGUAGE_PYTHON, "spark.sql('TABLE arch.a%s' % n)", "built at run time: arch.a{}");
    check(LANGUAGE_PYTHON, "spark.table('arch.{}'.format(n))", "built at run time: arch.{}");
    check(LANGUAGE_PYTHON, "spark.sql(query)", "built at run time: {query}");
    check(LANGUAGE_PYTHON, "sql('TABLE arch.a'.replace(a))",
          "built at run time: {_TABLE arch.a_.replace(a)}");
    check(LANGUAGE_PYTHON, "spark.table('arch.' + 'a')",
          "a name is split, or needs escapes, so this string or cell was left alone");
}

static void test_session_carries_across_calls(void)
{
    check(LANGUAGE_PYTHON,
          "spark.catalog.setCurrentDatabase('arch')\ndf.createOrReplaceTempView('a')\n"
          "spark.table('a')\nspark.catalog.setCurrentCatalog('main')\nspark.table('arch.a')",
          "");
}

static void test_keyword_arguments(void)
{
    check(LANGUAGE_PYTHON,
          "spark.sql('TABLE ^arch.a WHERE n = {name}', name='arch.b')\n"
          "spark.sql(name='arch.b', sqlQuery='TABLE ^arch.a')\n"
          "spark.catalog.tableExists(tableName='^arch.a')",
          "");
    check(LANGUAGE_PYTHON, "spark.catalog.tableExists(dbName='x', tableName='arch.a')",
          "the database and the table are given apart");
}

static void test_code_in_strings(void)
{
    check(LANGUAGE_PYTHON,
          "print(f\"{{spark.table('arch.a')}} {spark.table('^arch.a').count():>9}\")\n"
          "spark.sql(f\"SELECT {spark.table('^arch.a').count()} FROM ^arch.b\")\n"
          "p = rf\"\\{{\" + f'\\{{'\nspark.table('^arch.a')",
          "");
    check(LANGUAGE_PYTHON, "f\"{a.split('{')}\"\nspark.table('arch.a')",
          "cannot follow the code in this string");
    check(LANGUAGE_SCALA, "println(s\"$${a} ${spark.table(\"^arch.a\").count}\")", "");
}

static void test_line_magics(void)
{
    check(LANGUAGE_IPYNB,
          "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\"%load_ext autoreload\\n\",\n"
          "  \"spark.table('^arch.a')\\n\", \"%sql TABLE arch.a\"]},\n"
          " {\"cell_type\": \"code\", \"source\": \"%%writefile a.py\\nspark.table('arch.a')\"},\n"
          " {\"cell_type\": \"code\", \"source\": \"%md\\nspark.table('arch.a')\"}]}",
          "%sql is read only at the start of a cell");
    check(LANGUAGE_PYTHON, "# MAGIC %pip install a\n# MAGIC spark.table('^arch.a')\n", "");
}

static void test_scala(void)
{
    check(LANGUAGE_SCALA,
          "/* /* */ spark.table(\"arch.a\") */ val q = '\"'; df.select('id) // sql(\"TABLE "
          "arch.a\")\n"
          "spark.sql(s\"\"\"SELECT '${f(\"x\")}'\n  |FROM ^arch.a\n  |JOIN "
          "arch.$t\"\"\".stripMargin)\n"
          "df.writeTo(\"^arch.b\").append()",
          "built at run time: arch.$t");
    check(LANGUAGE_SCALA, "DeltaTable.forName(\"^arch.a\"); Class.forName(\"arch.a\")", "");
}

static void test_exported_notebook(void)
{
    check(LANGUAGE_PYTHON,
          "\xEF\xBB\xBF# Databricks notebook source\r\n# MAGIC %md TABLE arch.a\r\n"
          "# COMMAND ----------\r\n# DBTITLE 1,Load\r\n# MAGIC %sql\r\n# MAGIC SELECT 1\r\n"
          "# MAGIC FROM ^arch.a\r\n# COMMAND ----------\r\nspark.table('^arch.a')",
          "");
    check(LANGUAGE_SQL,
          "TABLE ^arch.a\n-- COMMAND ----------\n-- MAGIC %python spark.table('^arch.a')\n"
          "-- COMMAND ----------\nDROP TABLE ^arch.b\n-- COMMAND ----------\n-- MAGIC %r\n",
          "R is not read");
}

static void test_jupyter_notebook(void)
{
    check(LANGUAGE_IPYNB,
          "{\"cells\": [{\"source\": [\"TABLE arch.a\"], \"cell_type\": \"markdown\"},\n"
          " {\"source\": [\"%sql\\n\", \"SELECT '\\u00e9\\ud83d\\ude00' FROM\\n\", \"^arch.a\"],\n"
          "  \"cell_type\": \"code\", \"outputs\": [{\"source\": \"spark.table('arch.a')\"}]},\n"
          " {\"cell_type\": \"code\", \"source\": \"spark.sql(\\\"SELECT 1\\\\nFROM "
          "^arch.a\\\")\"}]}",
          "");
    check(LANGUAGE_IPYNB,
          "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\"TABLE ^arch.a\"]}], \"metadata\":"
          " {\"application/vnd.databricks.v1+notebook\": {\"language\": \"sql\"}}}",
          "");
}

static void test_diff(void)
{
    g_autofree char *diff =
        diff_unified("a b.sql", "a\nb\n3\n4\n5\n6\n7\n8\n9\nc", "A\nB\n3\n4\n5\n6\n7\n8\n9\nC");
    g_assert_cmpstr(diff, ==,
                    "--- a b.sql\t\n+++ a b.sql\t\n@@ -1,5 +1,5 @@\n-a\n-b\n+A\n+B\n 3\n 4\n 5\n"
                    "@@ -7,4 +7,4 @@\n 7\n 8\n 9\n-c\n\\ No newline at end of file\n"
                    "+C\n\\ No newline at end of file\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/source/python-literals", test_python_literals);
    g_test_add_func("/source/python-run-time", test_python_names_built_at_run_time);
    g_test_add_func("/source/session", test_session_carries_across_calls);
    g_test_add_func("/source/keyword-arguments", test_keyword_arguments);
    g_test_add_func("/source/code-in-strings", test_code_in_strings);
    g_test_add_func("/source/line-magics", test_line_magics);
    g_test_add_func("/source/scala", test_scala);
    g_test_add_func("/source/exported-notebook", test_exported_notebook);
    g_test_add_func("/source/jupyter-notebook", test_jupyter_notebook);
    g_test_add_func("/source/diff", test_diff);
    return g_test_run();
}
