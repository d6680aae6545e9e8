"""Finding a Jupyter kernel on this machine."""

import shutil
import sys

from jupyter_client.kernelspec import KernelSpec

from autograder.sandbox.policy import Kernel


def kernel_of(spec: KernelSpec) -> Kernel:
    program, *arguments = spec.argv
    program = sys.executable if program.startswith("python") else shutil.which(program) or program
    return Kernel((program, *arguments), spec.resource_dir, spec.env)
