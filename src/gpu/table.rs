//! The table of processors. No register count, granule or wave limit stands anywhere else.

use super::{Processor, Vendor};

const KIB: u32 = 1024;

pub const OTHER_AMD: Processor = Processor {
    names: &[],
    vendor: Vendor::Amd,
    is_checked: false,
    has_unsigned_lane_offset: false,
    simds: 4,
    lanes: 64,
    waves: 16,
    blocks: u32::MAX,
    threads: 1024,
    usual_threads: 256,
    registers: 512,
    register_granule: 8,
    wave_registers: 512,
    few_registers: 32,
    many_registers: 100,
    shared_bytes: 128 * KIB,
    reserved_shared_bytes: 0,
    has_plain_buffers: false,
    has_wide_write_hazard: false,
};

/// Two rules were checked in LLVM's AMDGPU sources, and hold from gfx6 to gfx1201 but not on gfx125x.
/// The lane offset beside a scalar base is unsigned (`GCNSubtarget::hasSignedGVSOffset`), and a
/// buffer's lane offset and instruction offset add as 32 bits (`splitBufferOffsets`).
const CHECKED_AMD: Processor =
    Processor { is_checked: true, has_unsigned_lane_offset: true, ..OTHER_AMD };
const GFX9: Processor =
    Processor { shared_bytes: 64 * KIB, has_plain_buffers: true, ..CHECKED_AMD };
const GFX942: Processor = Processor { has_wide_write_hazard: true, ..GFX9 };

pub const OTHER_NVIDIA: Processor = Processor {
    vendor: Vendor::Nvidia,
    lanes: 32,
    waves: 12,
    blocks: 16,
    wave_registers: 255,
    shared_bytes: 100 * KIB,
    reserved_shared_bytes: KIB,
    ..OTHER_AMD
};

/// PTX has one way to form an address, whatever the processor.
const CHECKED_NVIDIA: Processor =
    Processor { is_checked: true, has_unsigned_lane_offset: true, ..OTHER_NVIDIA };
const SM_80: Processor = Processor { waves: 16, blocks: 32, ..CHECKED_NVIDIA };

pub const PROCESSORS: &[Processor] = &[
    Processor {
        names: &[
            "gfx900",
            "gfx902",
            "gfx904",
            "gfx906",
            "gfx908",
            "gfx909",
            "gfx90a",
            "gfx90c",
            "gfx9-generic",
        ],
        ..GFX9
    },
    Processor { names: &["gfx940", "gfx941", "gfx942", "gfx9-4-generic"], ..GFX942 },
    Processor { names: &["gfx950"], shared_bytes: 160 * KIB, ..GFX942 },
    Processor {
        names: &[
            "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032", "gfx1033",
            "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150",
            "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201",
        ],
        ..CHECKED_AMD
    },
    Processor { names: &["gfx1250", "gfx1251"], shared_bytes: 320 * KIB, ..OTHER_AMD },
    Processor { names: &["", "sm_86", "sm_89", "sm_120", "sm_121"], ..CHECKED_NVIDIA },
    Processor { names: &["sm_70"], shared_bytes: 96 * KIB, ..SM_80 },
    Processor { names: &["sm_75"], waves: 8, shared_bytes: 64 * KIB, ..CHECKED_NVIDIA },
    Processor { names: &["sm_80"], shared_bytes: 164 * KIB, ..SM_80 },
    Processor { names: &["sm_90", "sm_100", "sm_103"], shared_bytes: 228 * KIB, ..SM_80 },
];
