/* What hoistd can be asked to do. Each function returns the exit code. */
#pragma once

#define SYSTEM_SETTINGS "/etc/hoist/hoistd.conf"

enum {
    EXIT_USAGE = 2,
    EXIT_SETTINGS = 78, /* the settings or the mapping are bad, so systemd does not try again */
};

/* Serves until SIGTERM or SIGINT. */
int daemon_run(const char *config_path);

/* Any field may be NULL. */
typedef struct {
    char *host, *warehouse_id, *token_file, *profile;
} InitOptions;

int init_run(const char *config_path, const InitOptions *options);
