"""The molecular dynamics of OpenMM, whose OpenCL is stored in its plugins."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from corpus.builder import Unit
from corpus.science.frontend import opencl
from tools import packages

# What OpenMM's host code defines in mixed precision, for a rectangular periodic box.
PREAMBLE = (
    "".join(
        f"typedef {scalar}{n} {name}{n};\n#define make_{name}{n} make_{scalar}{n}\n"
        for name, scalar in (("real", "float"), ("mixed", "double"))
        for n in ("", 2, 3, 4)
    )
    + """
    #define APPLY_PERIODIC_TO_DELTA(d) \\
        d.xyz -= floor(d.xyz*invPeriodicBoxSize.xyz+0.5f)*periodicBoxSize.xyz;
    #define APPLY_PERIODIC_TO_POS(p) \\
        p.xyz -= floor(p.xyz*invPeriodicBoxSize.xyz)*periodicBoxSize.xyz;
    #define WRAP(p, c, x) \
        p.x -= floor((p.x-c.x)*invPeriodicBoxSize.x+0.5f)*periodicBoxSize.x;
    #define APPLY_PERIODIC_TO_POS_WITH_CENTER(p, c) \
        { WRAP(p, c, x) WRAP(p, c, y) WRAP(p, c, z) }
    // libclc has no 64-bit atomics for NVPTX.
    #define atom_add(p, value) \
        __scoped_atomic_fetch_add(p, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
    #define SYNC_WARPS mem_fence(CLK_LOCAL_MEM_FENCE)
    #undef __CUDA_ARCH__  // clang defines it for OpenCL too
"""
)
# The sizes are those of the DHFR benchmark.
MACROS = """
    USE_MIXED_PRECISION SUPPORTS_64_BIT_ATOMICS SUPPORTS_DOUBLE_PRECISION
    convert_real4=convert_float4 convert_mixed4=convert_double4
    SQRT=native_sqrt RSQRT=native_rsqrt RECIP=native_recip EXP=exp
    LOG=log POW=pow COS=cos SIN=sin ACOS=acos ASIN=asin ERF=erf ERFC=erfc
    NUM_ATOMS=23558 PADDED_NUM_ATOMS=23584 NUM_BLOCKS=737 TILE_SIZE=32
    THREAD_BLOCK_SIZE=128 FORCE_WORK_GROUP_SIZE=256 NUM_TILES_WITH_EXCLUSIONS=2100
    FIRST_EXCLUSION_TILE=0 LAST_EXCLUSION_TILE=2100 USE_CUTOFF USE_PERIODIC
    CUTOFF=0.9f CUTOFF_SQUARED=0.81f EWALD_ALPHA=2.92f SQRT_PI=1.7724539f
    GRID_SIZE_X=56 GRID_SIZE_Y=56 GRID_SIZE_Z=56 PME_ORDER=5 EPSILON_FACTOR=11.787f
    ENERGY_SCALE_FACTOR=138.935f USE_FIXED_POINT_CHARGE_SPREADING
"""
AMOEBA_MACROS = "USE_EWALD MUTUAL_POLARIZATION INCLUDE_QUADRUPOLES"
# Unit: (a text that identifies the source, the kernels to take, further macros).
KERNELS = {
    "pme": (
        "void gridInterpolateForce",
        "gridSpread|reciprocal|Interpolate",
        "CHARGE=pos.w RECIP_EXP_FACTOR=1.157f",
    ),
    "ewald": (
        "void calculateEwaldForces",
        "Forces",
        "KMAX_X=11 KMAX_Y=11 KMAX_Z=11 EXP_COEFFICIENT=-0.029f ONE_4PI_EPS0=138.935f",
    ),
    "neighbors": (
        "SIMD_WIDTH <= 32",
        "findBlock",
        (
            "SIMD_WIDTH=32 GROUP_SIZE=256 BUFFER_GROUPS=2 MAX_EXCLUSIONS=12 "
            "PADDING=0.09f PADDED_CUTOFF=0.99f PADDED_CUTOFF_SQUARED=0.98f"
        ),
    ),
    "gbsa": ("void computeGBSAForce1", "", "PREFACTOR=-137.16f"),
    "gay_berne": ("void computeEllipsoidFrames", "computeForce|applyTorques", ""),
    "constraints": (
        "void applySettleToPositions",
        "ToPositions|multiplyByCCMA.*Kernel|computeVirtualSites",
        (
            "NUM_CCMA_ATOMS=2489 NUM_CCMA_CONSTRAINTS=2523 NUM_2_AVERAGE=120 "
            "NUM_3_AVERAGE=7023 NUM_OUT_OF_PLANE=80 NUM_LOCAL_COORDS=200"
        ),
    ),
    "langevin": ("void integrateLangevinMiddlePart1", "Part2", ""),
    "drude": (
        "void integrateDrudeLangevinPart1",
        "Part1",
        "NUM_NORMAL_PARTICLES=14000 NUM_PAIRS=4779",
    ),
    "amoeba_pme": (
        "void gridSpreadFixedMultipoles",
        "SpreadFixed|(Fixed|Induced)PotentialFromGrid|InducedDipoleForce",
        AMOEBA_MACROS,
    ),
    "amoeba_frames": ("void computePotentialAtPoints", "LabFrame|mapTorque", ""),
    "amoeba_field": ("void computeFixedField", "", AMOEBA_MACROS),
    "amoeba_force": ("void computeElectrostatics(|EWALD_ALPHA", "", AMOEBA_MACROS),
}


def embedded_source(libraries: Sequence[Path]) -> Callable[..., str]:
    """Return a look-up of the shortest string in the libraries with all given texts."""
    contents = b"\0".join(library.read_bytes() for library in libraries)
    strings = [s for s in contents.decode("latin-1").split("\0") if len(s) > 200]

    def find(*texts: str) -> str:
        return min((s for s in strings if all(t in s for t in texts)), key=len)

    return find


def units() -> Iterator[Unit]:
    root = packages.debian_package("libopenmm-plugins", "7.7.0+dfsg")
    find = embedded_source(sorted(root.rglob("libOpenMM*OpenCL.so")))
    common = find("#define KERNEL")
    common = common[common.index("/**") :]
    for name, (texts, select, macros) in KERNELS.items():
        helpers = find("void buildQIRotationMatrix") if name == "amoeba_force" else ""
        source = "\n".join([PREAMBLE, common, helpers, find(*texts.split("|"))])
        options = ["-cl-mad-enable", "-cl-no-signed-zeros"]
        yield Unit(name, opencl(source, f"{MACROS} {macros}", *options), select)
