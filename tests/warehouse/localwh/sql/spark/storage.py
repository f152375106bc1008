"""Cloud storage as folders: dbfs:/x is DIR/dbfs/x, and s3://lake/x is DIR/s3/lake/x."""

import re
from pathlib import Path
from urllib.parse import urlsplit

SCHEMES = ("dbfs", "s3", "s3a", "s3n", "abfss", "wasbs", "adl", "gs")
_BUCKET = re.compile(rf"\b(?:{'|'.join(SCHEMES[1:])})://(?:[\w-]+@)?[a-zA-Z0-9][a-zA-Z0-9.-]*")


class Storage:
    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def local(self, location: str) -> Path:
        scheme, _, rest = location.partition(":")
        if scheme not in SCHEMES:
            return Path("/" + (rest if scheme == "file" else location).lstrip("/"))
        folder = "s3" if scheme.startswith("s3") else scheme
        return self.directory / folder / rest.lstrip("/")

    def mount(self, root: str) -> tuple[str, str]:
        """Makes a bucket, and gives the Hadoop setting that leads to it."""
        folder = self.local(root)
        folder.mkdir(parents=True, exist_ok=True)
        host = urlsplit(root).netloc or "default"
        return f"fs.viewfs.mounttable.{host}.linkFallback", folder.as_uri()

    def roots(self) -> list[str]:
        """Those that always exist, and those of an earlier run."""
        found = [path for scheme in SCHEMES[1:] for path in self.directory.glob(f"{scheme}/*")]
        return [
            "dbfs:/",
            "s3://lake",
            "s3://unity",
            *(f"{p.parent.name}://{p.name}" for p in found),
        ]


def buckets_in(sql: str) -> set[str]:
    return set(_BUCKET.findall(sql))
