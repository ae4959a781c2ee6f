"""Builds the extension in the current folder."""
import subprocess
from pathlib import Path

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension

from torch_npu.utils.cpp_extension import NpuExtension

HERE = Path(__file__).parent

subprocess.run(["bisheng", "-fPIC", "--launch-headers=.", "-c", HERE / "kernels.asc",
                "-o", "kernels.o"], check=True)
setup(name="sample",
      ext_modules=[NpuExtension("sample", [str(HERE / "host.cc")], include_dirs=[str(Path.cwd())],
                                extra_objects=["kernels.o"], extra_compile_args=["-O0", "-g0"])],
      cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False,
                                                         no_python_abi_suffix=True)})
