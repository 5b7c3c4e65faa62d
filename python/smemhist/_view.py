"""Where an array lies, and what it holds."""

import math

_ITEM_BYTES = {"bool": 1, "bfloat16": 2} | {
    f"{kind}{bits}": bits // 8
    for kind, sizes in (("int", (8, 16, 32, 64)), ("uint", (8, 16, 32, 64)), ("float", (16, 32, 64)))
    for bits in sizes
}


class View:
    """A row-major array on a GPU. Its memory lasts as long as its owner, which the view keeps."""

    __slots__ = ("_owner", "address", "device", "dtype", "itemsize", "shape", "size")

    def __init__(
        self, owner: object, name: str, address: int, device: int | None, dtype: str, shape: tuple[int, ...]
    ) -> None:
        """The device is None unless it is a CUDA GPU."""
        if device is None:
            raise ValueError(f"{name} is not on a CUDA GPU; move it to one, or use NumPy")
        if dtype not in _ITEM_BYTES:
            raise TypeError(f"{name} must hold booleans, integers, or real floats of 16 to 64 bits")
        self._owner = owner
        self.address = address
        self.device = device
        self.dtype = dtype
        self.itemsize = _ITEM_BYTES[dtype]
        self.shape = shape
        self.size = math.prod(shape)
