/* The cases in which a code's general hint, in common/codes/, would not work. */
#include "common/hint.h"
#include "common/text.h"
#include "daemon/base/hints.h"

#define RUN(command, options) "`hoistctl " command " DB.TABLE " options "--wait`"
#define ADOPT "`hoistctl adopt DB.TABLE CATALOG.SCHEMA.TABLE`"
#define REVERT RUN("revert", "")
#define ROLLBACK RUN("rollback", "")
#define VERIFY RUN("verify", "")
#define DISCARD RUN("refresh", "--discard-target-writes ")
#define CUT_OVER_AGAIN "run the same `cutover` command again"
#define NOTHING "Nothing needs doing."

/* ---- Once the object is cut over, and nothing is copied or granted any more ---- */

#define UNTIL_PURGE(code, advice) [CODE_##code] = (advice " Its purge needs --accept " #code ".")
#define GRANT_BY_HAND "Grant on the target by hand what is still needed."

static const char *const after_cutover[CODE_COUNT] = {
    UNTIL_PURGE(DENY_NOT_PORTABLE, GRANT_BY_HAND),
    UNTIL_PURGE(GRANT_NOT_CARRIED, GRANT_BY_HAND),
    UNTIL_PURGE(PRINCIPAL_UNMAPPED, GRANT_BY_HAND),
    UNTIL_PURGE(SCHEMA_SHARED, GRANT_BY_HAND),
    UNTIL_PURGE(NOT_OWN, "Check that what has the target's name holds all the rows that you need."),
    UNTIL_PURGE(NOT_VERIFIED, "The target is in use, so only you can tell that it is complete."),
    UNTIL_PURGE(PARTITION_FILES_MISSING, "Add to the target any lost rows that you can restore."),
    UNTIL_PURGE(UNREGISTERED_FILES, "Add those files' rows to the target, if they are wanted."),
    UNTIL_PURGE(SCHEMA_MISMATCH, "Check that the target has all the columns that you need."),
    UNTIL_PURGE(VERIFY_MISMATCH, "Add to the target the rows that it lacks, with the statement "
                                 "that `hoistctl diff DB.TABLE --sql` prints."),
    UNTIL_PURGE(SOURCE_CHANGED, "Carry the source's change to the target by hand."),
    UNTIL_PURGE(SOURCE_WRITTEN, "Stop the writer, which `hoistctl refs DB.TABLE` helps to find. "
                                "Add its rows to the target, with the statement that "
                                "`hoistctl diff DB.TABLE --sql` prints."),
    UNTIL_PURGE(VIEW_MEANING_DIFFERS, "Check that the new view gives the rows that you expect."),
    UNTIL_PURGE(VIEW_ROWS_DIFFER, "Check that the new view gives the rows that you expect."),
    [CODE_FENCE_MISMATCH] =
        "Have an admin run what the message gives, then run " VERIFY
        ". If the source is to stay open, its purge needs --accept FENCE_MISMATCH.",
    [CODE_NO_OWNER] = "Have a metastore admin hand CATALOG.SCHEMA.TABLE to its owner, and see that "
                      "Hoist's principal keeps MANAGE and SELECT on it. Then run " VERIFY ". If it "
                      "is to stay with Hoist, its purge needs --accept NO_OWNER.",
    [CODE_TARGET_GONE] = "Bring the target back with UNDROP TABLE, and run the command again. Or "
                         "go back to the source with " ROLLBACK ".",
};

const char *hint_after_cutover(Code code)
{
    return after_cutover[code];
}

/* ---- Other cases ---- */

static bool is_adopted(const Object *object)
{
    return object->state == STATE_ADOPTED;
}

static bool is_published(const Object *object)
{
    return object->proof.published;
}

static bool has_no_target(const Object *object)
{
    return !is_published(object) && !is_adopted(object);
}

static bool is_no_table(const Object *object)
{
    return object->kind != KIND_TABLE;
}

static bool is_held(const Object *object)
{
    return object->cutover == CUTOVER_HELD;
}

static bool is_in_cutover(const Object *object)
{
    return object->cutover == CUTOVER_RUNNING;
}

static bool is_purged(const Object *object)
{
    return object->cutover == CUTOVER_PURGED;
}

#define MEND_ADOPTED "Mend the adopted target by hand, then run " VERIFY "."
#define COPY_AGAIN                                                                          \
    "To try once more, run " HINT_RETRY ". If it differs again, make CATALOG.SCHEMA.TABLE " \
    "by hand, and record that with " ADOPT "."
#define WHEN_HELD "Finish the cutover with " RUN("commit", "") ", or undo it with " ROLLBACK "."
#define NARROW_GRANTS "In Hive, replace the DENY with narrower grants. To lose the DENY instead, "

/* The first row that fits is taken. A row with no `command` or no `when` fits any. */
static const struct {
    Code code;
    const char *command;
    bool (*when)(const Object *object);
    const char *hint;
} cases[] = {
    {CODE_BUSY, NULL, is_held, WHEN_HELD},
    {CODE_BUSY, NULL, is_in_cutover,
     "Wait for the cutover to end, or undo it with " ROLLBACK ". Then run the command again."},
    {CODE_BUSY, "adopt", is_published, "Run " REVERT ", then adopt it again."},
    {CODE_BUSY, "purge", NULL, "Wait for that to end, then purge again if it is still cut over."},
    {CODE_CANCELLED, "cutover", is_published, "Run " HINT_RETRY "."},
    {CODE_CUT_OVER, "refresh", NULL, NOTHING},
    {CODE_CUT_OVER, NULL, is_purged, "Its source is purged, so go on with the target."},
    {CODE_DENY_NOT_PORTABLE, "plan", NULL,
     NARROW_GRANTS "and so give those people the right, enqueue with --ignore-deny."},
    {CODE_DENY_NOT_PORTABLE, NULL, is_held,
     "Undo the cutover with " ROLLBACK ". Then replace the DENY with narrower grants, and cut "
     "over again."},
    {CODE_DENY_NOT_PORTABLE, "cutover", is_published,
     NARROW_GRANTS "run " RUN("refresh", "--ignore-deny ") ". Then " CUT_OVER_AGAIN "."},
    {CODE_DENY_NOT_PORTABLE, "cutover", NULL,
     NARROW_GRANTS "run " RUN("enqueue", "--ignore-deny ") ". Then " CUT_OVER_AGAIN "."},
    {CODE_JOB_NOT_GIVEN, "commit", NULL,
     "Repoint the job yourself, and commit again. Or run " ROLLBACK ", and cut over again with "
     "that job. If it is retired, add --accept JOB_NOT_GIVEN."},
    {CODE_MANUAL, NULL, is_adopted, "Compare the two by hand."},
    {CODE_NOT_CUT_OVER, NULL, is_held, "Finish its cutover first, with " RUN("commit", "") "."},
    {CODE_NOT_CUT_OVER, NULL, is_in_cutover, "Wait for its cutover to end."},
    {CODE_NOT_FOUND, "adopt", NULL, "Create the target, or correct its name. Then adopt it again."},
    {CODE_NOT_OWN, "refresh", is_adopted,
     "If the source has changed, bring the target up to date by hand. " VERIFY " compares them."},
    {CODE_NOT_OWN, "revert", NULL, "If that object should go, drop or rename it yourself."},
    {CODE_NOT_OWN, NULL, is_adopted, "Run " VERIFY ", then " CUT_OVER_AGAIN "."},
    {CODE_SCHEMA_MISMATCH, "cutover", is_adopted, MEND_ADOPTED " Or add --accept SCHEMA_MISMATCH."},
    {CODE_SCHEMA_MISMATCH, NULL, is_adopted, MEND_ADOPTED},
    {CODE_SCHEMA_MISMATCH, NULL, has_no_target, COPY_AGAIN},
    {CODE_SOURCE_CHANGED, NULL, is_adopted,
     "Bring the adopted target up to date by hand, then run " VERIFY "."},
    {CODE_SOURCE_MISSING, NULL, is_purged, NOTHING},
    {CODE_SOURCE_MISSING, "revert", NULL,
     "The target may be all that is left, so Hoist keeps it. Bring the source back, and run the "
     "command again."},
    {CODE_SOURCE_WRITTEN, NULL, is_held,
     "Undo the cutover with " ROLLBACK ". Stop the writer, which `hoistctl refs DB.TABLE` helps to "
     "find, and cut over again."},
    {CODE_SOURCE_WRITTEN, NULL, is_adopted,
     "Stop the writer, which `hoistctl refs DB.TABLE` helps to find. Bring the adopted target up "
     "to date by hand, run " VERIFY ", and " CUT_OVER_AGAIN "."},
    {CODE_TARGET_EXISTS, "plan", NULL,
     "Drop or rename that object, or change the mapping. If it is a copy of this source, record "
     "that with " ADOPT "."},
    {CODE_TARGET_GONE, NULL, is_adopted,
     "Bring the target back with UNDROP TABLE, or make it anew by hand. Then run " VERIFY "."},
    {CODE_TARGET_GONE, "diff", NULL, "Run " VERIFY ", which says how to go on."},
    {CODE_TARGET_WRITTEN, NULL, is_adopted,
     "Stop whatever writes to the adopted target, run " VERIFY ", and " CUT_OVER_AGAIN "."},
    {CODE_TARGET_WRITTEN, NULL, is_no_table,
     "Save their change, if it is wanted. Then replace the target with " DISCARD "."},
    {CODE_VERIFY_MISMATCH, "cutover", is_adopted, MEND_ADOPTED " Or add --accept VERIFY_MISMATCH."},
    {CODE_VERIFY_MISMATCH, NULL, is_adopted,
     "`hoistctl diff DB.TABLE` shows where they differ. " MEND_ADOPTED},
    {CODE_VERIFY_MISMATCH, NULL, has_no_target, COPY_AGAIN},
    {CODE_VIEW_MEANING_DIFFERS, NULL, is_adopted,
     "Create the view again after SET TIME ZONE or SET ANSI_MODE as the message says, then "
     "run " VERIFY ". Or cut over with --accept VIEW_MEANING_DIFFERS."},
    {CODE_VIEW_WAITING, "cutover", NULL,
     "Migrate what the message names, or select it too. Then " CUT_OVER_AGAIN "."},
};

const char *hint_for_case(Code code, const Object *object, const char *command)
{
    /* Those hints lead to the purge, which is not where a revert is going. */
    if (object->cutover >= CUTOVER_COMMITTED && after_cutover[code] &&
        !text_equal(command, "revert"))
        return after_cutover[code];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (cases[i].code == code && (!cases[i].command || text_equal(cases[i].command, command)) &&
            (!cases[i].when || cases[i].when(object)))
            return cases[i].hint;
    return NULL;
}
