/* What the daemon and systemd tell each other. All of it is harmless without systemd. */
#pragma once

#include "daemon/control/control.h"

typedef struct Service Service;

/* The listening socket that systemd passed, or -1. */
int service_take_socket(void);

/* Says that the daemon is ready, then feeds the watchdog and keeps the status line current. */
Service *service_new(Control *control);

/* Says that the daemon is stopping. */
void service_free(Service *service);

/* Around a reload. Each takes NULL. */
void service_reloading(Service *service);
void service_ready(Service *service);

/* Leaves the reason why the daemon could not start as its status line. */
void service_failed(const char *reason);
