"""A system-call filter for all that Landlock leaves open."""

import ctypes
import errno
import os
import platform
import socket
import struct
from collections.abc import Iterable, Iterator

from autograder.sandbox import landlock
from autograder.sandbox.linux import syscall

# Each machine's audit code, and its column in NUMBERS.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217), "bpf": (321, 280), "chmod": (90, None), "chown": (92, None),
    "clone": (56, 220), "clone3": (435, 435), "connect": (42, 203), "fallocate": (285, 47),
    "fanotify_init": (300, 262), "fchmod": (91, 52), "fchmodat": (268, 53), "fchown": (93, 55),
    "fchownat": (260, 54), "fcntl": (72, 25), "fremovexattr": (199, 16), "fsetxattr": (190, 7),
    "futimesat": (261, None), "getxattr": (191, 8), "inotify_add_watch": (254, 27),
    "io_uring_setup": (425, 425), "ioctl": (16, 29), "ioprio_set": (251, 30), "kcmp": (312, 272),
    "keyctl": (250, 219), "kill": (62, 129), "lchown": (94, None), "lgetxattr": (192, 9),
    "listxattr": (194, 11), "llistxattr": (195, 12), "lremovexattr": (198, 15),
    "lsetxattr": (189, 6), "memfd_create": (319, 279), "memfd_secret": (447, 447),
    "migrate_pages": (256, 238), "move_pages": (279, 239), "mq_open": (240, 180),
    "mq_unlink": (241, 181), "msgctl": (71, 187), "msgget": (68, 186), "msgrcv": (70, 188),
    "msgsnd": (69, 189), "open": (2, None), "openat": (257, 56), "openat2": (437, 437),
    "perf_event_open": (298, 241), "pidfd_getfd": (438, 438), "pidfd_send_signal": (424, 424),
    "prctl": (157, 167), "prlimit": (302, 261), "process_madvise": (440, 440),
    "process_vm_readv": (310, 270), "process_vm_writev": (311, 271), "ptrace": (101, 117),
    "removexattr": (197, 14), "request_key": (249, 218), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240), "sched_setaffinity": (203, 122), "sched_setattr": (314, 274),
    "sched_setparam": (142, 118), "sched_setscheduler": (144, 119), "seccomp": (317, 277),
    "semctl": (66, 191), "semget": (64, 190), "semop": (65, 193), "semtimedop": (220, 192),
    "setns": (308, 268), "setpgid": (109, 154), "setpriority": (141, 140), "setsid": (112, 157),
    "setxattr": (188, 5), "shmat": (30, 196), "shmctl": (31, 195), "shmget": (29, 194),
    "socket": (41, 198), "socketpair": (53, 199), "syslog": (103, 116), "tgkill": (234, 131),
    "tkill": (200, 130), "truncate": (76, 45), "unshare": (272, 97), "userfaultfd": (323, 282),
    "utime": (132, None), "utimensat": (280, 88), "utimes": (235, None),
}  # fmt: skip
FIRST_UNREVIEWED = 451  # newer calls, and the x32 range, are reported as absent

FORBIDDEN = (
    "connect io_uring_setup "  # the network, and a way round this filter
    "ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp "  # other processes
    "ioprio_set migrate_pages move_pages "
    "add_key keyctl request_key mq_open mq_unlink msgctl msgget msgrcv msgsnd "  # shared stores
    "semctl semget semop semtimedop shmat shmctl shmget "
    "inotify_add_watch fanotify_init syslog perf_event_open "  # watching the machine
    "bpf setns unshare userfaultfd"
)
# Libraries fall back from these. The first two hide arguments; the others hide memory or disk.
ABSENT = "clone3 openat2 memfd_create memfd_secret"
UNSUPPORTED = "fallocate getxattr lgetxattr listxattr llistxattr"
# These succeed without effect. Landlock does not cover a file's attributes, yet shutil.copy must
# set them; a process that cannot leave its group cannot outlive it; and ZeroMQ aborts unless it
# may set its threads' scheduling.
IGNORED = (
    "chmod fchmod fchmodat chown fchown fchownat lchown utime utimes utimensat futimesat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setsid setpgid "
    "sched_setattr sched_setparam sched_setscheduler"
)
OWN_PROCESS_ONLY = "prlimit sched_setaffinity"
SIGNAL_SENDERS = "tkill pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo"
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
HARMLESS_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
SIGNAL_OWNER_COMMANDS = (8, 15, 1024)  # F_SETOWN, F_SETOWN_EX, F_SETLEASE
SET_DUMPABLE, NEW_NAMESPACES = 4, 0x7E020000

LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
ALLOW, FAIL, KILL = 0x7FFF0000, 0x00050000, 0x80000000
EVERY_BIT = 0xFFFFFFFF
Code = list[tuple[int, int, int, int]]


def is_supported() -> bool:
    return platform.machine() in MACHINES and struct.calcsize("P") == 8


def _fail(error: int = errno.EPERM) -> Code:
    return [(RETURN, 0, 0, FAIL | error)]


def _when(argument: int, values: Iterable[int], then: Code, mask: int = EVERY_BIT) -> Code:
    """Run `then` if the argument's low word, masked, is one of the values; else go on."""
    *others, last = (value & EVERY_BIT for value in values)
    return [
        (LOAD, 0, 0, 16 + 8 * argument),
        (AND, 0, 0, mask),
        *((IF_EQUAL, len(others) - index, 0, value) for index, value in enumerate(others)),
        (IF_EQUAL, 0, len(then), last),
        *then,
    ]


def _rules(level: int, may_listen: bool) -> Iterator[tuple[str, Code]]:
    allow, deny = [(RETURN, 0, 0, ALLOW)], _fail()
    yield FORBIDDEN, deny
    yield ABSENT, _fail(errno.ENOSYS)
    yield UNSUPPORTED, _fail(errno.EOPNOTSUPP)
    yield IGNORED, _fail(0)
    yield OWN_PROCESS_ONLY, _when(0, [0], allow) + deny
    yield "setpriority", _when(0, [os.PRIO_PROCESS], _when(1, [0], allow)) + deny
    yield "ioctl", _when(1, HARMLESS_IOCTLS, allow) + _fail(errno.ENOTTY)
    yield "fcntl", _when(1, SIGNAL_OWNER_COMMANDS, deny) + allow
    yield "prctl", _when(0, [SET_DUMPABLE], deny) + allow  # it would blind the warden
    yield "clone", _when(0, [0], allow, NEW_NAMESPACES) + deny
    # Streams only: a datagram socket can send to any address without connecting.
    local_stream = _when(0, [socket.AF_UNIX], _when(1, [socket.SOCK_STREAM], allow, 0xF)) + deny
    yield "socketpair", local_stream
    yield "socket", local_stream if may_listen else deny
    for name, flags in (("open", 1), ("openat", 2)):
        # Landlock lets a file be opened with neither right, and at first let a reader truncate.
        no_rights = _when(flags, [os.O_ACCMODE], deny, os.O_ACCMODE)
        yield name, no_rights + _when(flags, [os.O_TRUNC], deny, os.O_ACCMODE | os.O_TRUNC) + allow
    if level < landlock.TRUNCATION:
        yield "truncate", deny
    if level < landlock.SIGNALS:
        yield SIGNAL_SENDERS, deny
        yield "kill tgkill", _when(0, [0, os.getpid(), -os.getpid()], allow) + deny


def build(level: int, may_listen: bool = False) -> bytes:
    """Below `landlock.SIGNALS` the filter names this process, so build it where it will apply."""
    machine, column = MACHINES[platform.machine()]
    code: Code = [(LOAD, 0, 0, 4), (IF_EQUAL, 1, 0, machine), (RETURN, 0, 0, KILL), (LOAD, 0, 0, 0)]
    code += [(IF_AT_LEAST, 0, 1, FIRST_UNREVIEWED), *_fail(errno.ENOSYS)]
    for names, action in _rules(level, may_listen):
        known = [n for name in names.split() if (n := NUMBERS[name][column]) is not None]
        if known:
            *others, last = known
            code += [(IF_EQUAL, len(others) - at, 0, number) for at, number in enumerate(others)]
            code += [(IF_EQUAL, 0, len(action), last), *action]
    return b"".join(struct.pack("HBBI", *step) for step in [*code, (RETURN, 0, 0, ALLOW)])


def install(program: bytes) -> None:
    buffer = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    set_filter, all_threads = 1, 1
    number = NUMBERS["seccomp"][MACHINES[platform.machine()][1]]
    if syscall(number, set_filter, all_threads, description):
        raise OSError("a thread refused the system-call filter")
