"""Shows box64 0.3.4 finding that 2 equals 1. Run it with Windows' Python.

It loses the result of a comparison that ends a page, if code on the next page has often been
rewritten. LuaJIT writes such code, so on an ARM64 host a test that runs Lua now and then fails.
"""

import ctypes
from ctypes import byref, c_double, c_int, c_size_t, c_void_p

PAGE, COMMIT_AND_RESERVE, WRITABLE, EXECUTABLE = 0x1000, 0x3000, 0x04, 0x20
# xor eax, eax; ucomisd xmm0, xmm1; jp +2; je +1; ret; inc eax; ret
IS_EQUAL = bytes.fromhex("31c0 660f2ec1 7a02 7401 c3 ffc0 c3")

kernel = ctypes.WinDLL("kernel32")
kernel.VirtualAlloc.restype = c_void_p


def two_equals_one(pages, offset):
    """Write the comparison as a JIT compiler would, and call it."""
    kernel.VirtualProtect(c_void_p(pages), c_size_t(2 * PAGE), WRITABLE, byref(c_int()))
    ctypes.memmove(pages + offset, IS_EQUAL, len(IS_EQUAL))
    kernel.VirtualProtect(c_void_p(pages), c_size_t(2 * PAGE), EXECUTABLE, byref(c_int()))
    return ctypes.CFUNCTYPE(c_int, c_double, c_double)(pages + offset)(2, 1)


if __name__ == "__main__":
    wrong = []
    for offset in range(PAGE - len(IS_EQUAL), PAGE + 1):
        pages = kernel.VirtualAlloc(None, c_size_t(2 * PAGE), COMMIT_AND_RESERVE, WRITABLE)
        for number in range(1, 21):
            assert not two_equals_one(pages, PAGE + 64 * number)
        if two_equals_one(pages, offset):
            wrong.append(offset)
    print("2 equals 1 at these offsets:", wrong)
