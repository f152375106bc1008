/* `hoistd --init`: the first settings and the first mapping. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "daemon/daemon.h"
#include "daemon/plan/mapping.h"
#include "daemon/warehouse/blocking.h"

/* Under sudo, the mapping must still be the daemon's to read. */
static void give_to_folders_owner(FILE *file, const char *path, const char *folder)
{
    struct stat info;
    if (geteuid() == 0 && stat(folder, &info) == 0 &&
        fchown(fileno(file), info.st_uid, info.st_gid) != 0)
        fprintf(stderr, "hoistd: %s stays root's: %s\n", path, g_strerror(errno));
}

static bool create_file(const char *path, const char *text, int folder_mode, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(folder, folder_mode) == 0 ? fopen(path, "wxe") : NULL;
    if (!file)
        return error_set(error, CODE_SYSTEM, "cannot create %s: %s%s", path, g_strerror(errno),
                         errno == EACCES ? "; use sudo, or name another file with --config" : "");
    give_to_folders_owner(file, path, folder);
    bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    error_set(error, CODE_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    unlink(path);
    return false;
}

/* The system's settings use the system's folders. Any others keep everything beside them. */
static char *settings_text(const char *path, const InitOptions *options)
{
    bool system = text_equal(path, SYSTEM_SETTINGS);
    g_autofree char *token_file = NULL;
    if (options->token_file)
        token_file = g_canonicalize_filename(options->token_file, NULL);
    else if (system && !options->profile)
        token_file = g_strdup("/etc/hoist/token");
    const char *const values[][2] = {
        {"host", options->host},
        {"warehouse_id", options->warehouse_id},
        {"token_file", token_file},
        {"profile", options->profile},
        {"state_dir", system ? NULL : "state"},
        {"socket", system ? NULL : "hoistd.sock"},
        {"mapping", system ? NULL : "mapping.csv"},
        {0},
    };
    return settings_template(values);
}

static Settings *make_settings(const char *path, const InitOptions *options, GError **error)
{
    if (access(path, F_OK) == 0) {
        error_set(error, CODE_SYSTEM,
                  "%s exists, and is left as it is; edit it, or name another "
                  "file with --config",
                  path);
        return NULL;
    }
    g_autofree char *text = settings_text(path, options);
    if (!create_file(path, text, 0755, error))
        return NULL;
    Settings *settings = settings_load(path, error);
    if (!settings) {
        unlink(path);
        g_prefix_error(error, "nothing was written, as the settings would be bad:\n");
    }
    return settings;
}

static char *ask_workspace_id(const Settings *settings, GError **error)
{
    Warehouse *warehouse = warehouse_open(settings, error);
    if (!warehouse)
        return NULL;
    char *id =
        warehouse_connect(warehouse, error) ? g_strdup(warehouse_workspace_id(warehouse)) : NULL;
    warehouse_free(warehouse);
    return id;
}

/* Its one entry holds the workspace's id, which only the workspace knows. */
static bool make_mapping(const Settings *settings, GError **error)
{
    if (access(settings->mapping, F_OK) == 0) {
        printf("Kept  %s\n", settings->mapping);
        return true;
    }
    g_autoptr(GError) trouble = NULL;
    g_autofree char *id = ask_workspace_id(settings, &trouble);
    if (!id) {
        g_autofree char *why = text_printable(trouble->message);
        printf("Could not sign in yet: %s\nhoistd writes %s once it can.\n", why,
               settings->mapping);
        return true;
    }
    g_autofree char *text = mapping_default_text(id);
    if (!create_file(settings->mapping, text, 0750, error))
        return false;
    printf("Wrote %s, which sends everything to the catalog ucx_%s\n", settings->mapping, id);
    return true;
}

static void print_next_steps(const Settings *settings)
{
    puts("\nNext:");
    if (text_equal(settings->path, SYSTEM_SETTINGS)) {
        if (settings->token_file && access(settings->token_file, F_OK) != 0)
            printf("  sudo install -o hoist -m 600 YOUR_TOKEN_FILE %s\n", settings->token_file);
        puts("  sudo -u hoist hoistd --check\n"
             "  sudo systemctl enable --now hoistd");
    } else {
        g_autofree char *config = g_shell_quote(settings->path);
        g_autofree char *socket = g_shell_quote(settings->socket);
        printf("  hoistd --config %s --check\n  hoistd --config %s &\n  export HOIST_SOCKET=%s\n",
               config, config, socket);
    }
    puts("  hoistctl plan --all");
}

int init_run(const char *config_path, const InitOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_canonicalize_filename(config_path, NULL);
    g_autoptr(Settings) settings = make_settings(path, options, &error);
    if (settings)
        printf("Wrote %s\n", path);
    if (!settings || !make_mapping(settings, &error)) {
        fprintf(stderr, "hoistd: %s\n", error->message);
        return error_code(error) == CODE_BAD_INPUT ? EXIT_USAGE : EXIT_FAILURE;
    }
    print_next_steps(settings);
    return EXIT_SUCCESS;
}
