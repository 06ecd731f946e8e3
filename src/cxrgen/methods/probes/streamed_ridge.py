"""Ridge regression on any number of studies, in memory that grows only in step with it.

The weights lie in the span of a `basis` of studies (Nystrom's method). With every study in the
basis, that is kernel ridge regression exactly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from cxrgen.errors import CxrgenError

_JITTER = 1e-4  # Studies can be alike or even equal, and the basis must still have an inverse.
_ROWS_AT_ONCE = 1024


class StreamedRidge:
    def __init__(self, basis: Tensor, blocks: Iterable[Tensor] | None = None) -> None:
        """`blocks` has the directions of all the studies, if the basis does not."""
        kernel = basis @ basis.T
        if not kernel.isfinite().all():
            raise CxrgenError("The films' features are not finite. Check the backbones' weights.")
        self._basis = basis
        self._factor = cholesky(kernel.double() + _JITTER * torch.eye(len(basis))).float()
        kernels = kernel.split(_ROWS_AT_ONCE) if blocks is None else (b @ basis.T for b in blocks)
        self._blocks = [solve_triangular(self._factor, own.T, upper=False).T for own in kernels]
        self._gram = torch.zeros(len(basis), len(basis), dtype=torch.float64)
        for block in self._blocks:
            self._gram += block.T @ block

    def solve(self, targets: Tensor, ridge: float) -> tuple[Tensor, Tensor]:
        """For targets less their means: weights on a direction, and each study's held-out values.

        Those are what a regression on all the other studies would give, with no refitting.
        """
        inverse = torch.inverse(self._gram + ridge * torch.eye(len(self._gram))).float()
        centred = targets - targets.mean(dim=0)
        pairs = list(zip(self._blocks, centred.split(list(map(len, self._blocks))), strict=True))
        weights = inverse @ sum(block.T @ own for block, own in pairs)
        held_out = [
            own - (own - block @ weights) / (1 - (block @ inverse * block).sum(1, keepdim=True))
            for block, own in pairs
        ]
        on_basis = solve_triangular(self._factor.T, weights, upper=True)
        return self._basis.T @ on_basis, torch.cat(held_out)
