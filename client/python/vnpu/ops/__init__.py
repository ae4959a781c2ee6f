"""Runs an operator that is written as op_host and op_kernel. See docs/operators.md."""
from ._host import Tiling
from ._operator import Operator, load_op

__all__ = ["Operator", "Tiling", "load_op"]
