"""Reads 64-bit, little-endian ELF files, such as cubins and AMDGPU code objects."""

import struct

# e_shoff, e_shentsize and e_shnum.
_FILE_HEADER = struct.Struct("<40xQ10xHH")
# sh_flags, sh_offset and sh_size.
_SECTION_HEADER = struct.Struct("<8xQ8xQQ")
_EXECUTABLE = 0x4


def machine_code(elf: bytes) -> bytes:
    """The executable sections. The rest has debug data, which can differ on its own."""
    table, step, count = _FILE_HEADER.unpack_from(elf)
    sections = (
        _SECTION_HEADER.unpack_from(elf, table + step * n) for n in range(count)
    )
    return b"".join(
        elf[start : start + size]
        for flags, start, size in sections
        if flags & _EXECUTABLE
    )
