"""Putting files into a build folder, all or none."""

import signal
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

_ENDINGS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


def publish(folder: Path, files: Mapping[str, bytes], stale: Iterable[Path] = ()) -> None:
    """Once all files are on the disk, move them into place and remove the stale ones.

    An interrupt waits for the end of that.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".building-") as staging:
        drafts = {folder / name: Path(staging, str(k)) for k, name in enumerate(files)}
        for (path, draft), content in zip(drafts.items(), files.values(), strict=True):
            draft.write_bytes(content)
            path.parent.mkdir(parents=True, exist_ok=True)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)
        try:
            for path, draft in drafts.items():
                draft.replace(path)
            for path in stale:
                path.unlink()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
