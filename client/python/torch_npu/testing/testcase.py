"""The base class of tests that were written for torch_npu."""
from __future__ import annotations

import unittest
from typing import Any

import torch


def _on_cpu(value: Any) -> torch.Tensor:
    return torch.as_tensor(value).detach().cpu()


class TestCase(unittest.TestCase):
    precision = 1e-5

    def assertEqual(self, first: Any, second: Any, msg: Any = None, *,
                    prec: float | None = None) -> None:
        """Also compares tensors, on any devices, to within `prec` or else `precision`."""
        if not (torch.is_tensor(first) or torch.is_tensor(second)):
            return super().assertEqual(first, second, msg)
        torch.testing.assert_close(
            _on_cpu(first), _on_cpu(second), rtol=0, atol=self.precision if prec is None else prec,
            check_dtype=False, equal_nan=True, msg=msg)

    def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3) -> None:
        """Passes if few elements differ by more than the precision, absolutely or relatively.

        The precision is also the share that counts as few. Integers must be equal.
        """
        if isinstance(x, (list, tuple)) and isinstance(y, (list, tuple)):
            self.assertEqual(len(x), len(y))
            for pair in zip(x, y):
                self.assertRtolEqual(*pair, prec=prec, prec16=prec16)
            return
        x, y = _on_cpu(x), _on_cpu(y)
        self.assertEqual((x.shape, x.dtype), (y.shape, y.dtype))
        if not x.is_floating_point():
            torch.testing.assert_close(x, y)
            return
        precision = prec16 if x.element_size() == 2 else prec
        x, y = x.double(), y.double()
        same = (x == y) | (x.isnan() & y.isnan())
        absolute = (x - y).abs()
        relative = absolute / torch.maximum(x.abs(), y.abs())
        wrong = min(int((~(same | (error <= precision))).sum()) for error in (absolute, relative))
        if wrong > precision * x.numel():
            self.fail(f"{wrong} of {x.numel()} elements differ by more than {precision}")


def run_tests() -> None:
    unittest.main()
