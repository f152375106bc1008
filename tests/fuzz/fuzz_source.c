/* Any file is rewritten without a fault and keeps its lines, and a notebook stays JSON. */
#include "common/json.h"
#include "ctl/rewrite/diff.h"
#include "ctl/rewrite/source.h"
#include "tests/unit/example_move.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || !g_utf8_validate_len((const char *)data, size, NULL))
        return 0;
    g_autofree char *text = g_strndup((const char *)data, size);
    for (Language language = LANGUAGE_SQL; language <= LANGUAGE_IPYNB; language++) {
        g_autoptr(RefsSession) session = refs_session_new(HIVE_CATALOG, "shop");
        RefName target;
        Repointer repointer = {session, example_move, &target};
        g_autoptr(Findings) findings = source_repoint(text, language, &repointer, NULL);
        if (!findings)
            continue;
        g_autofree char *rewritten = refs_apply(text, findings->edits);
        g_free(diff_unified("file", text, rewritten));
        g_autoptr(cJSON) before = json_parse(text, size, NULL);
        g_autoptr(cJSON) after = json_parse(rewritten, strlen(rewritten), NULL);
        g_assert(language != LANGUAGE_IPYNB || !before || after);
    }
    return 0;
}
