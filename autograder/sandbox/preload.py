"""Which modules are worth importing before the fork."""

import re
import sys

# Only libraries known to start no threads and to read no settings that a notebook may set first.
SAFE = {
    *("IPython", "PIL", "ipywidgets", "matplotlib", "mpl_toolkits", "mpmath", "networkx", "nose"),
    *("numpy", "pandas", "pytest", "scipy", "seaborn", "sklearn", "statsmodels", "sympy"),
    *(sys.stdlib_module_names - {"antigravity", "idlelib", "this", "tkinter", "turtle"}),
}
IMPORT = re.compile(r"(?:from ([\w.]{1,99}) )?import \(?([\w., ]{1,500})")


def imported_modules(text: str) -> list[str]:
    """The safe modules that a piece of code, or a notebook's JSON, seems to import."""
    found = set()
    for package, names in IMPORT.findall(text):
        for name in names.split(","):
            first_word = name.strip().partition(" ")[0]
            found.add(f"{package}.{first_word}" if package else first_word)
    return sorted(name for name in found if name.partition(".")[0] in SAFE and "._" not in name)
