"""Memory access that numba has no syntax for. Every value is a signed 64-bit integer."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from workbench.kernels import Pointer, helper


def word_pointer(context: Any, builder: Any, memory: Any, address: Any) -> Any:
    word = context.get_value_type(types.int64)
    return builder.bitcast(builder.gep(memory, [address]), word.as_pointer())


def define_load_word(_typing: Any, memory: Any, _address: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(word_pointer(context, builder, *values), align=1)

    return types.int64(memory, types.int64), emit


def define_store_word(_typing: Any, memory: Any, _address: Any, _word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[2], word_pointer(context, builder, *values[:2]), align=1)
        return context.get_dummy_value()

    return types.void(memory, types.int64, types.int64), emit


def define_move_bytes(_typing: Any, memory: Any, _target: Any, _source: Any, _count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        target, source = (builder.gep(values[0], [address]) for address in values[1:3])
        cgutils.raw_memmove(builder, target, source, values[3], 1)
        return context.get_dummy_value()

    return types.void(memory, types.int64, types.int64, types.int64), emit


# load_word(memory, address) and store_word(memory, address, word): eight bytes, unaligned.
load_word = intrinsic(define_load_word)
store_word = intrinsic(define_store_word)
# move_bytes(memory, target, source, count): the ranges may overlap.
move_bytes = intrinsic(define_move_bytes)

# Numba makes the sum of two bytes unsigned, and its sum with a signed number a float.
signed: Any = np.int64


@helper
def fill_bytes(memory: Pointer, start: int, count: int, value: int) -> None:
    for address in range(start, start + count):
        memory[address] = value


@helper
def whole(number: float) -> int:
    """Round a cart's number down."""
    return int(signed(np.int32(np.floor(number))))


@helper
def raw(number: float) -> int:
    """Return the 16.16 bits of a cart's number."""
    return int(number * 65536.0)
