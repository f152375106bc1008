/* Where the page is served, and by which names it may be asked for. */
#pragma once

#include "common/error.h"
#include "daemon/base/settings.h"

typedef struct {
    char *host; /* as `listen` gives it, without brackets */
    int port;   /* the one that was bound */
    bool beyond_loopback;
    GUri *public_url; /* NULL if there is no proxy */
} Address;

/* Returns a bound socket, or -1. */
int address_bind(Address *address, const Settings *settings, GError **error);
void address_clear(Address *address);

/* What links start with; no slash at its end. */
char *address_url(const Address *address);

/* Whether a Host header is one of ours. A page on another site can make its own name lead here. */
bool address_has_host(const Address *address, const char *host_header);

/* Whether an Origin header is that of our own page. */
bool address_has_origin(const Address *address, const char *origin, const char *host_header);
