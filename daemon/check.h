/* `hoistd --check`: the settings, the mapping, the credentials, the warehouse and the rights. */
#pragma once

/* Returns the exit code. */
int check_run(const char *config_path);
