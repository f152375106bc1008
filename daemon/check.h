/* `hoistd --check`. It changes nothing, here or in the workspace, and may run beside the daemon. */
#pragma once

/* Prints a line for each thing checked, and the mend for each fault. Returns the exit code. */
int check_run(const char *config_path);
