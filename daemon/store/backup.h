/* A consistent copy of the store, made a few pages at a time while work goes on. */
#pragma once

#include "daemon/store/store.h"

typedef struct Backup Backup;

/* The copy is a file in `directory` that has no name, so a crash leaves nothing behind. */
Backup *backup_start(Store *store, const char *directory, GError **error);
void backup_free(Backup *backup);

/* Copies some more. The store must be committed. */
bool backup_step(Backup *backup, bool *finished, GError **error);

/* The finished copy; borrowed. */
int backup_fd(const Backup *backup);
