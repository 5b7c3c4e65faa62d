"""A Triton kernel and PyTorch's sort, softmax and cumsum, each called once.

With the argument "matmul" it multiplies halves instead, which on Hopper has no rule.
"""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def transpose_and_sum(source, target, sums, N: tl.constexpr, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)
    tile = tl.load(source + rows[:, None] * N + cols[None, :])
    tl.store(target + cols[:, None] * N + rows[None, :], tl.trans(tile))
    tl.store(sums + tl.program_id(0) * N + cols, tl.sum(tile, axis=0))


def main() -> None:
    torch.manual_seed(1)
    host = torch.rand(1024, 1024)
    matrix = host.cuda()
    target = torch.empty_like(matrix)
    sums = torch.empty(16, 1024, device="cuda")
    transpose_and_sum[(16, 16)](matrix, target, sums, N=1024, TILE=64)
    assert torch.equal(target.cpu(), host.T)
    assert torch.equal(matrix.sort(dim=1).values.cpu(), host.sort(dim=1).values)
    assert torch.allclose(
        matrix.view(128, -1).softmax(dim=1).cpu(), host.view(128, -1).softmax(dim=1)
    )
    assert torch.allclose(matrix.cumsum(dim=1).cpu(), host.cumsum(dim=1), rtol=1e-4)
    if sys.argv[1:] == ["matmul"]:
        halves = matrix.half()
        for _ in range(6):
            product = halves @ halves
        assert torch.allclose(product.float().cpu(), host @ host, rtol=1e-2)


main()
