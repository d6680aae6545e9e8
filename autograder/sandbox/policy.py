"""What student code may read and use."""

import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

SYSTEM_PATHS = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/timezone"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/os-release", "/etc/mime.types"),
    *("/etc/fonts", "/var/cache/fontconfig", "/etc/matplotlibrc", "/etc/R", "/etc/ssl/openssl.cnf"),
    *("/dev/zero", "/dev/random", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    *("/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu"),  # joblib counts cores by these
)
SYSTEM_SECRETS = ("/usr/local/etc", "/usr/etc", "/usr/src", "/usr/local/share/nbgrader")
# Not the whole prefix: its etc/ holds config, and people make environments in any folder.
PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "share", "include", "fonts", "pyvenv.cfg")


@dataclass(frozen=True)
class Kernel:
    """A real Jupyter kernel, as its kernelspec describes it."""

    command: tuple[str, ...]
    folder: str
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Policy:
    memory_bytes: int = 2 * 2**30
    disk_bytes: int = 500 * 2**20
    max_tasks: int = 256
    secrets: tuple[str, ...] = ()  # hidden even where they lie inside a system folder
    readable: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    confined: bool = True
    landlock_version: int | None = None  # tests use it to act as an older kernel


def personal_folders() -> list[Path]:
    """Secrets on any machine that grades."""
    return [Path.home(), Path.home() / ".local/share", Path(tempfile.gettempdir())]


def is_library(entry: str, secrets: Iterable[str] = ()) -> bool:
    """Whether an entry of sys.path holds libraries, rather than a course or a checkout of one."""
    path = Path(entry).resolve()
    installed = (Path(prefix).resolve() / "lib" for prefix in (sys.prefix, sys.base_prefix))
    if path.name in ("site-packages", "dist-packages") or any(map(path.is_relative_to, installed)):
        return True
    if any((folder / "nbgrader_config.py").exists() for folder in (path, *path.parents)):
        return False
    hidden = (Path(secret).resolve() for secret in secrets)
    return not any(path.is_relative_to(each) or each.is_relative_to(path) for each in hidden)


def readable_paths(policy: Policy, kernel: Kernel | None = None) -> list[str]:
    prefixes = {sys.prefix, sys.base_prefix}
    paths = [*SYSTEM_PATHS, *sys.path, *policy.readable]
    paths.append(f"{sysconfig.get_path('stdlib')}/sitecustomize.py")  # Debian links it into /etc
    if kernel:
        program = Path(kernel.command[0])
        prefixes |= {str(program.parent.parent), str(program.resolve().parent.parent)}
        paths.append(kernel.folder)
    paths += [f"{prefix}/{part}" for prefix in prefixes for part in PREFIX_PARTS]
    secrets = {Path(secret).resolve() for secret in (*policy.secrets, *SYSTEM_SECRETS)}
    roots = {Path(path).resolve() for path in paths if os.access(path, os.F_OK)}
    return sorted({str(part) for root in roots for part in _without(root, secrets)})


def _without(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Landlock can only grant, so a folder that holds a secret is granted piece by piece."""
    if path in secrets or path.is_symlink():
        return
    if path.is_dir() and any(secret.is_relative_to(path) for secret in secrets):
        for child in path.iterdir():
            yield from _without(child, secrets)
    else:
        yield path
