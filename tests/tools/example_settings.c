/* Prints conf/hoistd.conf, for `make docs`. */
#include <stdio.h>

#include "daemon/base/settings.h"

int main(void)
{
    g_autofree char *text = settings_template(NULL);
    return fputs(text, stdout) < 0;
}
