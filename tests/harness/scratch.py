"""Where tests keep their files."""

from __future__ import annotations

import os
import shutil

MEMORY = "/dev/shm"


def in_memory(room: int = 0) -> str | None:
    """A folder with that many bytes free in which a sync costs nothing, if programs run there."""
    usable = os.access(MEMORY, os.W_OK) and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    return MEMORY if usable and shutil.disk_usage(MEMORY).free >= room else None
