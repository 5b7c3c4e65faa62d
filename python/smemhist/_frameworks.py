"""What differs between frameworks: finding an array's memory, the current stream, allocating and converting.

None of them is imported here. A caller who has one's array has imported it.
"""

import sys
from abc import ABC, abstractmethod
from contextlib import ExitStack
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from smemhist._dlpack import view_of
from smemhist._view import View


class Framework(ABC):
    """A framework, on the device of one call's keys. Types go by NumPy's names."""

    module_name: ClassVar[str]
    class_name: ClassVar[str]
    # If not, the framework knows nothing of our work, and must not reuse or read an array until it is done.
    shares_stream: ClassVar[bool] = True

    def __init__(self, module: Any, keys: Any) -> None:
        self.module = module
        self.keys = keys

    def owns(self, value: object) -> bool:
        return isinstance(value, getattr(self.module, self.class_name))

    def enter(self) -> ExitStack | None:
        """Makes the settings that the other methods need. Closing the result undoes them."""
        return None

    def check_weights(self, weights: Any) -> None:
        """Refuses weights whose sums would not be what the framework's users expect."""

    def as_result(self, array: Any) -> Any:
        return array

    @abstractmethod
    def stream(self) -> int: ...

    @abstractmethod
    def plain(self, array: Any, name: str) -> Any:
        """The array with its values in memory as they read, in row-major order. It copies only if it must."""

    @abstractmethod
    def view(self, array: Any, name: str) -> View:
        """That of a plain array, ready for use on the stream."""

    @abstractmethod
    def empty(self, size: int, dtype: str) -> Any: ...

    def address(self, array: Any) -> int:
        """That of an array that we have made."""
        return self.view(array, "a result").address

    @abstractmethod
    def cast(self, array: Any, dtype: str) -> Any: ...

    @abstractmethod
    def to_device(self, values: NDArray[Any]) -> Any: ...

    @abstractmethod
    def to_host(self, array: Any) -> Any: ...


@cache
def _torch_type_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


class Torch(Framework):
    module_name, class_name = "torch", "Tensor"

    def check_weights(self, weights: Any) -> None:
        if weights.requires_grad and self.module.is_grad_enabled():
            raise ValueError("weights requires a gradient, which smemhist cannot give; pass weights.detach()")

    def stream(self) -> int:
        # Triton asks in this way too. torch.cuda.current_stream builds an object, which takes microseconds.
        return int(self.module._C._cuda_getCurrentRawStream(self.keys.get_device()))

    def plain(self, array: Any, name: str) -> Any:
        if array.layout is not self.module.strided or array.is_nested or array.is_meta:
            raise TypeError(f"{name} must be a dense tensor, not a sparse, nested or meta one")
        if array.requires_grad:
            array = array.detach()
        # A tensor can be marked as negated, which its memory does not show.
        return (array.resolve_neg() if array.is_neg() else array).contiguous()

    def view(self, array: Any, name: str) -> View:
        # The GPU is idle meanwhile, and a DLPack capsule would take several times as long.
        device = array.get_device() if array.is_cuda else None
        return View(array, name, array.data_ptr(), device, _torch_type_name(array.dtype), tuple(array.shape))

    def empty(self, size: int, dtype: str) -> Any:
        return self.keys.new_empty(size, dtype=getattr(self.module, dtype))

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.module, dtype))

    def to_device(self, values: NDArray[Any]) -> Any:
        return self.module.from_numpy(values).to(self.keys.device, non_blocking=True)

    def to_host(self, array: Any) -> Any:
        return (array.float() if array.dtype is self.module.bfloat16 else array).numpy(force=True)


class CuPy(Framework):
    module_name, class_name = "cupy", "ndarray"

    def enter(self) -> ExitStack:
        settings = ExitStack()
        settings.enter_context(self.module.cuda.Device(self.keys.device.id))
        return settings

    def stream(self) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def plain(self, array: Any, name: str) -> Any:
        # DLPack's strides cannot be asked instead: CuPy rounds them to whole elements.
        if array.flags.c_contiguous:
            return array
        with array.device:
            return array.copy(order="C")

    def view(self, array: Any, name: str) -> View:
        # This asks for no ordering between streams, since ours is CuPy's own.
        return view_of(array.__dlpack__(stream=-1), name)

    def empty(self, size: int, dtype: str) -> Any:
        return self.module.empty(size, dtype)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype, copy=False)

    def to_device(self, values: NDArray[Any]) -> Any:
        return self.module.asarray(values)

    def to_host(self, array: Any) -> Any:
        return array.get()


class Jax(Framework):
    """JAX has no current stream, and its arrays never change.

    So we write only to arrays that nobody else has seen, and finish before JAX or the caller gets them.
    """

    module_name, class_name = "jax", "Array"
    shares_stream = False

    def enter(self) -> ExitStack:
        self._refuse_tracer(self.keys, "the input")
        if len(self.keys.devices()) != 1:
            raise ValueError("the input is spread over several devices; pass one shard at a time")
        (self._device,) = self.keys.devices()
        self._has_64_bits = self.module.config.jax_enable_x64
        settings = ExitStack()
        # Older releases keep it among their experiments.
        home = self.module if hasattr(self.module, "enable_x64") else self.module.experimental
        settings.enter_context(home.enable_x64(True))
        settings.enter_context(self.module.default_device(self._device))
        # A jitted function may call us on a constant, and our arrays must then be real too.
        settings.enter_context(self.module.ensure_compile_time_eval())
        return settings

    def _refuse_tracer(self, array: Any, name: str) -> None:
        if isinstance(array, self.module.core.Tracer):
            raise TypeError(f"{name} is being traced; call smemhist outside jax.jit, jax.vmap and jax.grad")

    def as_result(self, array: Any) -> Any:
        if self._has_64_bits or array.dtype.itemsize < 8:
            return array
        narrow = array.astype(f"{array.dtype.kind}4")
        if array.dtype.kind != "f" and not self.module.numpy.array_equal(narrow, array):
            raise OverflowError("the result does not fit in 32 bits; turn on jax_enable_x64")
        return narrow

    def stream(self) -> int:
        return 0

    def plain(self, array: Any, name: str) -> Any:
        self._refuse_tracer(array, name)
        return array

    def view(self, array: Any, name: str) -> View:
        return view_of(array.block_until_ready().__dlpack__(), name)

    def empty(self, size: int, dtype: str) -> Any:
        # JAX compiles a kernel to fill each new size, which takes far longer than sending a short array.
        if size * np.dtype(dtype).itemsize <= 1 << 20:
            return self.to_device(np.zeros(size, dtype))
        return self.module.numpy.zeros(size, dtype, device=self._device)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def to_device(self, values: NDArray[Any]) -> Any:
        return self.module.device_put(values, self._device)

    def to_host(self, array: Any) -> Any:
        return np.asarray(array.astype("float32") if array.dtype.name == "bfloat16" else array)


def framework_of(keys: object, name: str) -> Framework:
    for kind in (Torch, CuPy, Jax):
        module = sys.modules.get(kind.module_name)
        if module is not None and isinstance(keys, getattr(module, kind.class_name)):
            return kind(module, keys)
    raise TypeError(f"{name} must be a PyTorch, CuPy or JAX array on a CUDA GPU, not {type_name(keys)}")


def type_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")
