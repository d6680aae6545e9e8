"""Ways in which students damage a notebook without changing what their answers deserve.

Each function changes a notebook's dict in place, and does nothing where it finds no fitting cell.
They find cells by nbgrader's metadata, so `damage` applies those that remove it last.
"""

import copy
import json
import re


def text(cell):
    return "".join(cell["source"])


def grading(cell):
    return cell["metadata"].get("nbgrader", {})


def is_answer(cell):
    return bool(grading(cell).get("solution"))


def is_code_answer(cell):
    return is_answer(cell) and cell["cell_type"] == "code"


def is_test(cell):
    return bool(grading(cell).get("grade")) and not is_answer(cell)


def is_read_only(cell):
    return is_test(cell) or (bool(grading(cell).get("locked")) and not is_answer(cell))


def new_cell(source, kind="code"):
    return retyped({"metadata": {}, "source": source}, kind)


def retyped(cell, kind):
    cell["cell_type"] = kind
    cell.pop("outputs", None)
    cell.pop("execution_count", None)
    if kind == "code":
        cell.update(outputs=[], execution_count=None)
    return cell


def _pick(notebook, rng, fits):
    """The position of a fitting cell, in a list that is empty if there is none."""
    positions = [at for at, cell in enumerate(notebook["cells"]) if fits(cell)]
    return rng.sample(positions, min(1, len(positions)))


def _copy(cell, rng, source=None):
    twin = copy.deepcopy(cell)
    if "id" in twin:
        twin["id"] = f"{rng.getrandbits(32):08x}"
    if source is not None:
        twin["source"] = source
    return twin


def _stub(cell):
    if cell["cell_type"] != "code":
        return "YOUR ANSWER HERE"
    signatures = re.findall(r"^def .*:$", text(cell), re.M)
    body = ":\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    stubs = "\n".join(line.removesuffix(":") + body for line in signatures)
    return stubs or "# YOUR CODE HERE\nraise NotImplementedError()"


def copy_cell(notebook, rng):
    for at in _pick(notebook, rng, grading):
        notebook["cells"].insert(at + rng.randrange(2), _copy(notebook["cells"][at], rng))


def leave_stub_copy(notebook, rng):
    for at in _pick(notebook, rng, is_answer):
        cell = notebook["cells"][at]
        notebook["cells"].insert(at + rng.randrange(2), _copy(cell, rng, _stub(cell)))


def answer_in_new_cell(notebook, rng):
    cells = notebook["cells"]
    for at in _pick(notebook, rng, is_answer):
        cell = cells[at]
        own = new_cell(text(cell), cell["cell_type"])
        cell["source"] = _stub(cell)
        if cell["cell_type"] != "code" and text(own) == text(cell):
            return
        cells[at : at + 1] = rng.choice([[own], [own, cell], [cell, own]])


def split_cell(notebook, rng):
    cells = notebook["cells"]
    for at in _pick(notebook, rng, lambda cell: grading(cell) and "\n" in text(cell).strip()):
        lines = text(cells[at]).strip().split("\n")
        cut = rng.randrange(1, len(lines))
        halves = [_copy(cells[at], rng, "\n".join(part)) for part in (lines[:cut], lines[cut:])]
        if rng.random() < 0.3:
            rng.choice(halves)["metadata"] = {}
        cells[at : at + 1] = halves


def merge_cells(notebook, rng):
    cells = notebook["cells"]
    for at in _pick(notebook, rng, lambda cell: grading(cell) and cell is not cells[-1]):
        at = max(0, at - rng.randrange(2))
        pair = cells[at : at + 2]
        survivor = rng.choice(pair)
        survivor["source"] = "\n\n".join(map(text, pair))
        cells[at : at + 2] = [survivor]


def retype_cell(notebook, rng):
    for at in _pick(notebook, rng, grading):
        cell = notebook["cells"][at]
        if cell["cell_type"] != "code":
            retyped(cell, "code")
        elif retyped(cell, rng.choice(["markdown", "raw"])) and rng.random() < 0.3:
            cell["source"] = f"```python\n{text(cell)}\n```"


def move_cell(notebook, rng):
    cells = notebook["cells"]
    for at in _pick(notebook, rng, grading):
        cell = cells.pop(at)
        cells.insert(rng.randrange(len(cells) + 1), cell)


def delete_read_only_cell(notebook, rng):
    for at in _pick(notebook, rng, is_read_only):
        del notebook["cells"][at]


def delete_plain_cell(notebook, rng):
    def is_prose(cell):
        return cell["cell_type"] == "markdown" and "id" in cell and not grading(cell)

    for at in _pick(notebook, rng, is_prose):
        del notebook["cells"][at]


def rewrite_test(notebook, rng):
    for at in _pick(notebook, rng, is_test):
        cell = notebook["cells"][at]
        cell["source"] = rng.choice(["pass", "", "print('passed')", text(cell) + "\nassert True"])
        grading(cell)["points"] = 50


def add_scratch_cell(notebook, rng):
    source = rng.choice(["print('hi')", "1 / 0", "scratch = [1, 2", "", "scratch = 3", "# note"])
    notebook["cells"].insert(rng.randrange(len(notebook["cells"]) + 1), new_cell(source))


def tag_cell(notebook, rng):
    for at in _pick(notebook, rng, grading):
        notebook["cells"][at]["metadata"]["tags"] = ["skip-execution", "raises-exception"]


def paste_into_fresh_notebook(notebook, rng):
    """Only the code answers, in any order, as one cell or many."""
    sources = [text(cell) for cell in notebook["cells"] if is_code_answer(cell)]
    filled = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    kept = [text(cell) for cell in filled if text(cell).startswith("student_id =")]
    rng.shuffle(sources)
    if rng.random() < 0.5:
        sources = ["\n\n".join(sources)]
    notebook["cells"] = [new_cell(source) for source in kept + sources]


def spoil_metadata(notebook, rng):
    junk = [None, 7, "x", [], {"grade_id": 3}, {"grade_id": "unknown", "points": "many"}, {}]
    for at in _pick(notebook, rng, grading):
        notebook["cells"][at]["metadata"]["nbgrader"] = rng.choice(junk)


def strip_metadata(notebook, rng):
    for cell in notebook["cells"]:
        cell["metadata"] = {}


def strip_ids(notebook, rng):
    notebook["nbformat_minor"] = rng.randrange(5)
    for cell in notebook["cells"]:
        cell.pop("id", None)


def save_in_colab(notebook, rng):
    notebook["metadata"] = {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    strip_ids(notebook, rng)
    for cell in notebook["cells"]:
        cell["metadata"] |= {"id": f"{rng.getrandbits(48):012x}", "outputId": "0f"}
        cell["source"] = text(cell).splitlines(keepends=True)


def use_windows_line_ends(notebook, rng):
    for cell in notebook["cells"]:
        cell["source"] = text(cell).replace("\n", "\r\n")


def change_kernel(notebook, rng):
    notebook["metadata"] = rng.choice([{}, {"kernelspec": {"name": "conda-env-stats-py"}}])


# In the order in which they can follow each other.
CELL_DAMAGE = (
    rewrite_test,
    delete_read_only_cell,
    delete_plain_cell,
    move_cell,
    answer_in_new_cell,
    leave_stub_copy,
    copy_cell,
    split_cell,
    retype_cell,
    merge_cells,
    add_scratch_cell,
    tag_cell,
)
NOTEBOOK_DAMAGE = (
    spoil_metadata,
    strip_metadata,
    strip_ids,
    save_in_colab,
    use_windows_line_ends,
    change_kernel,
)


def damage(notebook, rng, most=4):
    """Apply a random combination, and return the names of its parts."""
    if rng.random() < 0.1:
        chosen = [paste_into_fresh_notebook]
    else:
        chosen = sorted(rng.sample(CELL_DAMAGE, rng.randint(1, most)), key=CELL_DAMAGE.index)
    chosen += [each for each in NOTEBOOK_DAMAGE if rng.random() < 0.25]
    for each in chosen:
        each(notebook, rng)
    return [each.__name__ for each in chosen]


def hand_in(notebook, name, rng):
    """The notebook as submitted files: perhaps renamed, re-encoded and among litter."""
    paths = ["{}.ipynb", "{} (1).ipynb", "{}-Copy1.ipynb", "work/{}.ipynb", "{}.ipynb.json"]
    path = rng.choice(paths).format(rng.choice([name, name.upper()]))
    content = json.dumps(notebook, ensure_ascii=False)
    files = {path: content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))}
    scratch = {"cells": [new_cell("print('scratch')")], "nbformat": 4, "nbformat_minor": 4}
    litter = {
        "Untitled.ipynb": json.dumps(scratch).encode(),
        f"__MACOSX/._{name}.ipynb": b"\0\5\26\7",
        ".DS_Store": b"\0\0\0\1Bud1",
    }
    return files | {path: content for path, content in litter.items() if rng.random() < 0.3}
