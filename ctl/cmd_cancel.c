#include "ctl/queue.h"

static ExitCode run(Invocation *call)
{
    static const Queueing how = {.done = "stopped"};
    return queue_run(call, &how);
}

const Command cmd_cancel = {
    .name = "cancel",
    .usage = "SEL",
    .summary = "Stop queued and running work",
    .details = "A target that is already published is finished rather than left half done.",
    .selects = SELECTS_ALWAYS,
    .group = GROUP_MIGRATE,
    .queues = true,
    .run = run,
};
