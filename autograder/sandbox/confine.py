"""The steps that turn a fresh fork into a sandbox."""

import os
import resource
import signal
from collections.abc import Collection

from autograder.sandbox import landlock, linux, seccomp
from autograder.sandbox.policy import Kernel, Policy, readable_paths

OWN_PROC_FILES = tuple(f"/proc/self/{name}" for name in ("maps", "stat", "statm", "status"))
MAX_OPEN_FILES = 1024


def obstacle() -> str:
    """Why this machine cannot confine code, or an empty string."""
    if not linux.IS_LINUX:
        return "the sandbox needs Linux"
    if not seccomp.is_supported():
        return "the sandbox needs 64-bit x86 or Arm"
    if not landlock.version():
        return "this kernel has no Landlock (it needs Linux 5.13, with Landlock switched on)"
    return ""


class Confinement:
    """Prepared once in a warden, and entered by each of its forks."""

    def __init__(self, policy: Policy, kernel: Kernel | None) -> None:
        self.policy = policy
        self.level = (policy.landlock_version or landlock.version()) if policy.confined else 0
        self.can_signal_children = not policy.confined or self.level >= landlock.SIGNALS
        if policy.confined:
            self._rules = landlock.Rules(readable_paths(policy, kernel), self.level)
            self._filter = seccomp.build(self.level)

    def enter(self, folder: str, keep: Collection[int]) -> None:
        """All but the system-call filter, which a real kernel's client needs to connect first."""
        os.setpgid(0, 0)  # one signal to the group ends everything
        os.nice(5)  # so that the warden outruns a flood of processes
        for limit, value in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_FSIZE, self.policy.disk_bytes),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        ):
            ceiling = resource.getrlimit(limit)[1]
            value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
            resource.setrlimit(limit, (value, value))
        if self.policy.confined:
            linux.prctl(linux.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
            linux.prctl(linux.SET_NO_NEW_PRIVILEGES, 1)  # nothing regained through exec
            self._rules.apply(readable=OWN_PROC_FILES, writable=[folder])
            linux.drop_capabilities()  # root becomes an ordinary owner of files
        linux.close_descriptors(keep)

    def filter_calls(self, may_listen: bool = False) -> None:
        if self.policy.confined:
            prepared = self.can_signal_children and not may_listen
            seccomp.install(self._filter if prepared else seccomp.build(self.level, may_listen))
