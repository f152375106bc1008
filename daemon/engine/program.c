#include "daemon/engine/program.h"

#include <glib-unix.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"
#include "common/units.h"

enum { POLL_INTERVAL = 20, OUTPUT_TAIL = 1500 };

struct Program {
    GPid pid; /* 0 once it is reaped, or if it never started */
    int output_fd;
    GString *output;
    struct event *readable, *tick;
    int64_t deadline;
    char *path, *problem;
    FlightEvents events;
};

static void on_readable(evutil_socket_t fd, short what, void *data)
{
    Program *program = data;
    char buffer[1 << 16];
    ssize_t length = read(fd, buffer, sizeof buffer);
    if (length == 0)
        event_del(program->readable);
    if (length > 0)
        g_string_append_len(program->output, buffer, length);
    if (program->output->len > OUTPUT_TAIL)
        g_string_erase(program->output, 0, (gssize)program->output->len - OUTPUT_TAIL);
}

static void stop(Program *program, const char *why)
{
    if (!program->problem)
        program->problem = g_strdup(why);
    if (program->pid)
        kill(-program->pid, SIGKILL);
}

static void report(Program *program, int status)
{
    if (program->readable)
        on_readable(program->output_fd, EV_READ, program);
    if (!program->problem && WIFSIGNALED(status))
        program->problem = g_strdup_printf("died of signal %d", WTERMSIG(status));
    if (!program->problem && WEXITSTATUS(status))
        program->problem = g_strdup_printf("exited with %d", WEXITSTATUS(status));

    Outcome *outcome = g_new0(Outcome, 1);
    outcome->status = program->problem ? OUTCOME_FAILED : OUTCOME_SUCCEEDED;
    outcome->output = g_strstrip(g_utf8_make_valid(program->output->str, -1));
    if (program->problem)
        outcome->message = g_strdup_printf("%s %s%s%s", program->path, program->problem,
                                           *outcome->output ? ": " : "", outcome->output);
    event_del(program->tick);
    program->events.finished(program->events.data, outcome);
}

static void on_tick(evutil_socket_t fd, short what, void *data)
{
    Program *program = data;
    int status = 0;
    if (program->pid && waitpid(program->pid, &status, WNOHANG) == 0) {
        if (clock_monotonic() > program->deadline)
            stop(program, "ran out of time, and was killed");
        return;
    }
    program->pid = 0;
    report(program, status);
}

static void in_child(void *data)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
}

/* The input is a file in memory, so that a program that does not read it holds nothing up. */
static bool spawn(Program *program, const Action *action, int output, GError **error)
{
    const char *text = action->body ? action->body : "";
    int input = memfd_create("input", MFD_CLOEXEC);
    bool written = pwrite(input, text, strlen(text), 0) == (ssize_t)strlen(text);
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "NOTIFY_SOCKET");
    char *argv[] = {action->text, action->argument, NULL};
    bool spawned = written ? g_spawn_async_with_fds(NULL, argv, environment,
                                                    G_SPAWN_DO_NOT_REAP_CHILD, in_child, NULL,
                                                    &program->pid, input, output, output, error)
                           : error_set(error, CODE_SYSTEM, "no memory for its input");
    close(input);
    return spawned;
}

Program *program_start(struct event_base *base, const Action *action, FlightEvents events)
{
    Program *program = g_new0(Program, 1);
    program->output = g_string_new(NULL);
    program->path = g_strdup(action->text);
    program->deadline = clock_monotonic() + action->timeout;
    program->events = events;
    program->tick = event_new(base, -1, EV_PERSIST, on_tick, program);
    event_add(program->tick, &(struct timeval){0, POLL_INTERVAL * 1000});

    g_autoptr(GError) error = NULL;
    int ends[2];
    if (g_unix_open_pipe(ends, FD_CLOEXEC, &error)) {
        program->output_fd = ends[0];
        evutil_make_socket_nonblocking(ends[0]);
        program->readable = event_new(base, ends[0], EV_READ | EV_PERSIST, on_readable, program);
        event_add(program->readable, NULL);
        spawn(program, action, ends[1], &error);
        close(ends[1]);
    }
    if (error)
        program->problem = g_strdup_printf("could not be started (%s)", error->message);
    return program;
}

void program_kill(Program *program)
{
    stop(program, "was cancelled");
}

void program_free(Program *program)
{
    program_kill(program);
    if (program->pid)
        waitpid(program->pid, NULL, 0);
    if (program->readable) {
        event_free(program->readable);
        close(program->output_fd);
    }
    event_free(program->tick);
    g_string_free(program->output, true);
    g_free(program->path);
    g_free(program->problem);
    g_free(program);
}
