"""Which modules are worth importing before the fork."""

import re
import sys
from collections import Counter

# Only libraries known to start no threads and to read no settings that a notebook may set first.
SAFE = {
    *("IPython", "PIL", "ipywidgets", "matplotlib", "mpl_toolkits", "mpmath", "networkx", "nose"),
    *("numpy", "pandas", "pytest", "scipy", "seaborn", "sklearn", "statsmodels", "sympy"),
    *(sys.stdlib_module_names - {"antigravity", "idlelib", "this", "tkinter", "turtle"}),
}
# Slow to import, and loaded on first use by their packages, so that no notebook can tell.
SLOW = {
    *(f"scipy.{name}" for name in ("integrate", "interpolate", "optimize", "signal", "stats")),
    *(
        f"sklearn.{name}"
        for name in ("cluster", "decomposition", "linear_model", "metrics", "tree")
    ),
}
WORTHWHILE_SHARE = 0.02  # of a class: such an import takes a second, and slows every fork a little
IMPORT = re.compile(r"(?:from ([\w.]{1,99}) )?import \(?([\w., ]{1,500})")


def imported_modules(text: str) -> list[str]:
    """The safe modules that a piece of code, or a notebook's JSON, seems to import."""
    found = set()
    for package, names in IMPORT.findall(text):
        for name in names.split(","):
            first_word = name.strip().partition(" ")[0]
            found.add(f"{package}.{first_word}" if package else first_word)
    return sorted(name for name in found if name.partition(".")[0] in SAFE and "._" not in name)


class Demand:
    """Tells when so many students import a slow library that it is better imported once."""

    def __init__(self) -> None:
        self._notebooks = 0
        self._users: Counter[str] = Counter()
        self._met: set[str] = set()

    def newly_common(self, code: str) -> list[str]:
        self._notebooks += 1
        wanted = SLOW & {".".join(name.split(".")[:2]) for name in imported_modules(code)}
        self._users.update(wanted)
        enough = max(2, WORTHWHILE_SHARE * self._notebooks)
        due = sorted(name for name in wanted - self._met if self._users[name] >= enough)
        self._met.update(due)
        return due
