import io
from base64 import b64decode

import pytest
from PIL import Image

from autograder.sandbox.client import Sandboxes
from autograder.sandbox.policy import Policy

COMPARISON = """
import matplotlib.pyplot as plt
plt.plot([1, 2], label="a line")
{}
plt.savefig("tight.png", bbox_inches="tight")
plt.show()
"""


@pytest.mark.parametrize(
    "extra",
    [
        "plt.xlabel('x')",
        "plt.gcf().set_size_inches(4, 2)\nplt.xlabel('below the canvas')",
        "plt.gcf().set_facecolor('yellow')",
        "plt.colorbar(plt.imshow([[1, 2]]), label='beside')",
        "plt.imshow([[1], [2]])",
        "plt.gcf().set_layout_engine('constrained')",
        "plt.legend(loc='upper left', bbox_to_anchor=(1.02, 1))",
        "plt.legend(loc='upper left', bbox_to_anchor=(1.5, 1))",
        "plt.suptitle('above the canvas', y=1.2)",
        "plt.xticks([0], ['a long label ' * 4], rotation=90)",
    ],
)
def test_a_figure_shows_all_that_matplotlibs_tight_box_does(parent, extra):
    parent.preload(["matplotlib.pyplot"])
    with Sandboxes(parent, Policy()) as sandboxes, sandboxes.start({}) as sandbox:
        (output,) = sandbox.main.ask(("run", COMPARISON.format(extra), None), 60).outputs
        pictures = b64decode(output["data"]["image/png"]), sandbox.files(2**20)["tight.png"]
    ours, tight = (Image.open(io.BytesIO(each)).size for each in pictures)
    assert ours == pytest.approx(tight, abs=12)
