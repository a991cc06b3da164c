"""A bundle's folder as one file, of the kind that its system opens unaided."""

import tarfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from bundle.systems import WINDOWS, System


def pack(system: System, folder: Path, output: Path, compression: int) -> Path:
    suffix = "zip" if system is WINDOWS else "tar.gz"
    path = output / f"{folder.name}-{system.name}.{suffix}"
    partial = path.with_suffix(".partial")  # so that a build that is cut short leaves nothing that looks whole
    output.mkdir(parents=True, exist_ok=True)
    if system is WINDOWS:
        with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=compression, strict_timestamps=False) as archive:
            for file in sorted(folder.rglob("*")):
                archive.write(file, file.relative_to(folder.parent))
    else:
        with tarfile.open(partial, "w:gz", compresslevel=compression) as archive:
            archive.add(folder, folder.name, filter=_for_any_user)
    return partial.replace(path)


def _for_any_user(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member
