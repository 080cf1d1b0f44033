"""Compile a kernel twice with hipRTC, as a program would.

Usage: hip_rtc.py LIBHIPRTC OBJECT OPTION...
"""

import ctypes
import sys
from pathlib import Path

SOURCE = b"""
extern "C" __global__ void swizzle(float *data) {
  size_t lane = threadIdx.x & 15;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 20; ++i)
    sum += data[3 * (lane ^ (12 + 16 * i))];
  data[lane] = sum;
}
"""

rtc = ctypes.CDLL(sys.argv[1])
options = [b"--offload-arch=gfx942", b"-O3", *map(str.encode, sys.argv[3:])]


def fetch(program, what):
    size = ctypes.c_size_t()
    getattr(rtc, f"hiprtcGet{what}Size")(program, ctypes.byref(size))
    data = ctypes.create_string_buffer(size.value + 1)
    getattr(rtc, f"hiprtcGet{what}")(program, data)
    return data.raw


for _ in range(2):
    program = ctypes.c_void_p()
    rtc.hiprtcCreateProgram(ctypes.byref(program), SOURCE, b"k.hip", 0, None, None)
    array = (ctypes.c_char_p * len(options))(*options)
    status = rtc.hiprtcCompileProgram(program, len(options), array)
    print(fetch(program, "ProgramLog").decode(errors="replace"), file=sys.stderr)
    if not status:
        Path(sys.argv[2]).write_bytes(fetch(program, "Code"))
sys.exit(status)
