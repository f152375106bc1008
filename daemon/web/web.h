/* The web page, its API and the metrics. */
#pragma once

#include "daemon/control/control.h"

typedef struct Web Web;

/* Listens where the `listen` setting says, which must be set. Free it before the control. */
Web *web_start(Control *control, GError **error);
void web_free(Web *web);
