"""OpenMM 7.7's OpenCL platform, at the sizes that its kernels are compiled for."""

import math

from launches.contents import Values
from launches.description import Argument, Buffer, Launch, Role, Struct
from launches.problems import water
from launches.problems.water import ATOMS, BLOCKS, BOX, MOLECULES, PADDED, TILE
from launches.shorthand import (
    computed,
    f32,
    f64,
    i32,
    integers,
    listed,
    numbers,
    output,
    struct,
    updated,
    zeros,
)
from launches.sources import COMPUTE_UNITS

# The most blocks that any launch gets for each compute unit, and those of the kernels
# that walk the neighbour list.
MOST_BLOCKS, FORCE_BLOCKS = {"gfx942": 16, "sm_90": 6}, 4
MAX_TILES, CELLS = 24000, water.PME_SIDE**3


def table(
    element: str, count: int, name: str, *sizes: int, role: Role = "input"
) -> Buffer:
    return computed(element, count, f"water.{name}", *sizes, role=role)


def each(count: int, *values: float) -> Buffer:
    """The same parameters for so many items."""
    return Buffer("fp32", count * len(values), "input", Values(values))


def float4(x: float, y: float, z: float) -> Struct:
    return struct(f32(x), f32(y), f32(z), f32(0))


def axes(name: str, length: float) -> dict[str, Struct]:
    return {
        f"{name}BoxVec{axis}": float4(*(length * (axis == other) for other in "XYZ"))
        for axis in "XYZ"
    }


def moments(*names: str, size: int) -> dict[str, Buffer]:
    return dict.fromkeys(names, numbers("fp32", size * PADDED, -0.01, 0.01))


POSQ = table("fp32", 4 * PADDED, "positions")
CORRECTION = numbers("fp32", 4 * PADDED, -1e-7, 1e-7)
# Forces are summed in fixed point, so their order does not matter.
SUMS = zeros("i64", 3 * PADDED, "updated")
FORCES = numbers("i64", 3 * PADDED, -(2**40), 2**40)
# The fourth number of a velocity is the inverse of the mass.
VELOCITIES = updated("fp64", 4 * PADDED, 0.06, 1)
STEPS = updated("fp64", 4 * PADDED, -0.001, 0.001)
SIZE = float4(BOX, BOX, BOX)
VECTORS, RECIPROCAL = axes("periodic", BOX), axes("recip", 1 / BOX)
PERIODIC = {
    "periodicBoxSize": SIZE,
    "invPeriodicBoxSize": float4(1 / BOX, 1 / BOX, 1 / BOX),
    **VECTORS,
}
TILES: dict[str, Argument] = {
    "tiles": table("i32", MAX_TILES, "interacting_tiles"),
    "interactionCount": table("u32", 1, "interaction_count"),
    **PERIODIC,
    "maxTiles": i32(MAX_TILES),
    "blockCenter": table("fp32", 4 * BLOCKS, "centers"),
}
NEIGHBORS = table("i32", TILE * MAX_TILES, "interacting_atoms")
EXCLUSIONS = table("i32", 2 * water.EXCLUSION_TILES, "exclusion_tiles")


class Device:
    def __init__(self, target: str) -> None:
        self.most_blocks = MOST_BLOCKS[target] * COMPUTE_UNITS[target]
        self.force_blocks = FORCE_BLOCKS * COMPUTE_UNITS[target]
        self.energy = zeros("fp64", 256 * self.force_blocks, "updated")

    def execute(self, work: int, threads: int = 64, /, **arguments: Argument) -> Launch:
        blocks = min(math.ceil(work / threads), self.most_blocks)
        return Launch((blocks, 1, 1), (threads, 1, 1), arguments)

    def on_tiles(self, threads: int, /, **arguments: Argument) -> Launch:
        return self.execute(self.force_blocks * threads, threads, **arguments)


def long_range(device: Device) -> dict[str, Launch]:
    side = water.PME_SIDE
    atoms: dict[str, Argument] = {
        **PERIODIC,
        **RECIPROCAL,
        "pmeAtomGridIndex": table("i32", 2 * ATOMS, "grid_order"),
        "charges": numbers("fp32", PADDED),
    }
    # Charges are spread onto a grid whose last axis is a multiple of the order, 5.
    spread = zeros("i64", side * side * math.ceil(side / 5) * 5, "updated")
    moduli = {f"pmeBsplineModuli{a}": numbers("fp32", side, 0.1, 1) for a in "XYZ"}
    return {
        "pme.gridSpreadCharge": device.execute(
            ATOMS, posq=POSQ, pmeGrid=spread, **atoms
        ),
        "pme.reciprocalConvolution": device.execute(
            CELLS, pmeGrid=updated("fp32", 2 * CELLS), **moduli, **RECIPROCAL
        ),
        "pme.gridInterpolateForce": device.execute(
            ATOMS, posq=POSQ, forceBuffers=SUMS, pmeGrid=numbers("fp32", CELLS), **atoms
        ),
        "ewald.calculateEwaldForces": device.execute(
            ATOMS, forceBuffers=SUMS, posq=POSQ,
            cosSinSum=numbers("fp32", 2 * 21**3), periodicBoxSize=SIZE,
        ),
    }  # fmt: skip


def short_range(device: Device) -> dict[str, Launch]:
    box, charges = output("fp32", 4 * BLOCKS), numbers("fp32", PADDED)
    tiles = TILES | {
        "blockSize": table("fp32", 4 * BLOCKS, "half_sizes"),
        "interactingAtoms": NEIGHBORS,
        "exclusionTiles": EXCLUSIONS,
    }
    return {
        "neighbors.findBlockBounds": device.execute(
            ATOMS, numAtoms=i32(ATOMS), **PERIODIC, posq=POSQ,
            blockCenter=box, blockBoundingBox=box, rebuildNeighborList=output("i32", 1),
            sortedBlocks=output("fp32", 2 * BLOCKS),
        ),
        "neighbors.findBlocksWithInteractions": device.execute(
            ATOMS, 256, **PERIODIC, interactionCount=zeros("u32", 1, "updated"),
            interactingTiles=zeros("i32", MAX_TILES, "unordered"),
            interactingAtoms=zeros("u32", TILE * MAX_TILES, "unordered"), posq=POSQ,
            **integers(maxTiles=MAX_TILES, startBlockIndex=0, numBlocks=BLOCKS),
            sortedBlocks=table("fp32", 2 * BLOCKS, "sorted_blocks"),
            sortedBlockCenter=table("fp32", 4 * BLOCKS, "sorted_centers"),
            sortedBlockBoundingBox=table("fp32", 4 * BLOCKS, "sorted_half_sizes"),
            exclusionIndices=table(
                "u32", 2 * water.EXCLUSION_TILES - BLOCKS, "exclusion_indices"
            ),
            exclusionRowIndices=table("u32", BLOCKS + 1, "exclusion_starts"),
            oldPositions=output("fp32", 4 * PADDED),
            rebuildNeighborList=listed("i32", [1]),
        ),
        "gbsa.computeBornSum": device.on_tiles(
            256, global_bornSum=zeros("i64", PADDED, "updated"),
            posq=POSQ, charge=charges,
            global_params=numbers("fp32", 2 * PADDED, 0.1, 0.16), **tiles,
        ),
        "gbsa.computeGBSAForce1": device.on_tiles(
            256, forceBuffers=SUMS, global_bornForce=zeros("i64", PADDED, "updated"),
            energyBuffer=device.energy, posq=POSQ, charge=charges,
            global_bornRadii=numbers("fp32", PADDED, 0.15, 0.4),
            needEnergy=i32(0), **tiles,
        ),
    }  # fmt: skip


def gay_berne(device: Device) -> dict[str, Launch]:
    def diagonal(value: float) -> Buffer:
        return each(MOLECULES, *(value * (n % 4 == 0) for n in range(9)))

    lists = water.ELLIPSOID_NEIGHBORS // TILE
    blocks, oxygens = (
        lists * MOLECULES,
        table("i32", MOLECULES, "ramp", MOLECULES, 0, 3),
    )
    return {
        "gay_berne.computeForce": device.execute(
            256 * device.force_blocks, forceBuffers=SUMS, torqueBuffers=SUMS,
            **integers(numAtoms=MOLECULES, numExceptions=0), energyBuffer=device.energy,
            pos=table("fp32", 4 * MOLECULES, "ellipsoid_positions"),
            sigParams=each(PADDED, 0.1, 0.01, 0.01, 0.01),
            epsParams=each(PADDED, 1, 0.002),
            sortedAtoms=oxygens,
            aMatrix=diagonal(1), bMatrix=diagonal(1), gMatrix=diagonal(0.01),
            exclusions=zeros("i32", 1), exclusionStartIndex=zeros("i32", MOLECULES + 1),
            exceptionParticles=zeros("i32", 4), exceptionParams=zeros("fp32", 2),
            maxNeighborBlocks=i32(blocks),
            neighbors=table("i32", TILE * blocks, "ellipsoid_neighbors"),
            neighborIndex=table("i32", blocks, "ramp", blocks, 0, 1, lists),
            neighborBlockCount=listed("i32", [blocks]), **PERIODIC,
        ),
        "gay_berne.applyTorques": device.execute(
            MOLECULES, forceBuffers=SUMS, torqueBuffers=FORCES,
            numParticles=i32(MOLECULES),
            posq=POSQ, axisParticleIndices=table("i32", 2 * ATOMS, "ellipsoid_axes"),
            sortedParticles=oxygens,
        ),
    }  # fmt: skip


def constraints(device: Device) -> dict[str, Launch]:
    def clusters(count: int, parameters: Buffer, **velocities: Buffer) -> Launch:
        return device.execute(
            count, numClusters=i32(count), tol=f64(1e-5), oldPos=POSQ, posDelta=STEPS,
            **velocities, clusterAtoms=table("i32", 4 * count, "clusters", count),
            clusterParams=parameters, posqCorrection=CORRECTION,
        )  # fmt: skip

    shaken, settled, coupled = 790, 7023, 2523
    entries = (water.CCMA_WIDTH + 1) * coupled
    weights = {
        "avg2": (0.6, 0.4),
        "avg3": (0.8, 0.1, 0.1, 0),
        "outOfPlane": (0.3, 0.3, 6, 0),
    }
    counts, local = (120, 7023, 80), 200
    first, total = 0, sum(counts) + local
    sites: dict[str, Buffer] = {}
    for (kind, values), count in zip(weights.items(), counts, strict=True):
        sites[f"{kind}Atoms"] = table(
            "i32", 4 * count, "virtual_sites", count, first, total
        )
        sites[f"{kind}Weights"] = each(count, *values)
        first += count
    return {
        "constraints.applyShakeToPositions": clusters(
            shaken, parameters=each(shaken, 1 / 16, 0.5 / (1 / 16 + 1), water.OH**2, 1)
        ),
        "constraints.applySettleToPositions": clusters(
            settled, velm=numbers("fp64", 4 * PADDED, 0.06, 1),
            parameters=each(settled, water.OH, water.HH),
        ),
        "constraints.multiplyByCCMAConstraintMatrixKernel": device.execute(
            coupled, delta1=numbers("fp64", coupled), delta2=output("fp64", coupled),
            constraintMatrixColumn=table(
                "i32", entries, "coupled_constraints", coupled
            ),
            constraintMatrixValue=numbers("fp64", entries),
            converged=zeros("i32", 2), iteration=i32(0),
        ),
        "constraints.computeVirtualSites": device.execute(
            total, posq=table("fp32", 4 * PADDED, "positions", role="updated"),
            posqCorrection=zeros("fp32", 4 * PADDED, "updated"), **sites,
            localCoordsIndex=table("i32", local, "ramp", local, ATOMS - local),
            localCoordsAtoms=table(
                "i32", 3 * local, "site_parents", local, first, total
            ),
            localCoordsWeights=each(local, 1, -1, -1, 0, 1, 0, 0, 0, 1),
            localCoordsPos=each(local, 0.02, 0.01, 0.03, 0),
            localCoordsStartIndex=table("i32", local + 1, "ramp", local + 1, 0, 3),
        ),
    }  # fmt: skip


def integrators(device: Device) -> dict[str, Launch]:
    normal, paired, step = 14000, 2 * 4779, listed("fp64", [0.002, 0.002])
    noise: dict[str, Argument] = {
        "random": numbers("fp32", 16 * PADDED),
        "randomIndex": i32(0),
    }
    scales = {"vscale": 0.99, "fscale": 0.002 / 2**32, "noisescale": 0.1}
    return {
        "langevin.integrateLangevinMiddlePart2": device.execute(
            ATOMS, numAtoms=i32(ATOMS), velm=VELOCITIES,
            posDelta=output("fp64", 4 * PADDED), oldDelta=output("fp64", 4 * PADDED),
            paramBuffer=listed("fp64", [0.99, 0.1]), dt=step, **noise,
        ),
        "drude.integrateDrudeLangevinPart1": device.execute(
            ATOMS, velm=VELOCITIES, force=FORCES, posDelta=output("fp64", 4 * PADDED),
            normalParticles=table("i32", normal, "ramp", normal),
            pairParticles=table("i32", paired, "ramp", paired, normal), dt=step,
            **{n + kind: f64(x) for kind in ("", "Drude") for n, x in scales.items()},
            **noise,
        ),
    }  # fmt: skip


def amoeba(device: Device) -> dict[str, Launch]:
    def results(size: int, *names: str) -> dict[str, Buffer]:
        return dict.fromkeys(names, output("fp32", size * ATOMS))

    cell, grid = VECTORS | RECIPROCAL, numbers("fp32", 2 * CELLS)
    frames, field = table("i32", 4 * ATOMS, "frames"), output("i64", 3 * PADDED)
    fractional = moments("fracDipole", size=3) | moments("fracQuadrupole", size=6)
    lab = moments("labDipole", size=3) | moments("labQuadrupole", size=5)
    induced = moments("inducedDipole", "inducedDipolePolar", size=3)
    flags, damping = TILE * water.EXCLUSION_TILES, each(PADDED, 0.3, 0.39)
    tiles: dict[str, Argument] = {
        "posq": POSQ,
        "covalentFlags": zeros("u32", 2 * flags),
        "polarizationGroupFlags": zeros("u32", flags),
        "exclusionTiles": EXCLUSIONS,
        **integers(startTileIndex=0, numTileIndices=BLOCKS * (BLOCKS + 1) // 2),
        **TILES,
        "interactingAtoms": NEIGHBORS,
    }
    return {
        "amoeba_pme.gridSpreadFixedMultipoles": device.execute(
            ATOMS, posq=POSQ, **fractional,
            pmeGrid=zeros("i64", 2 * CELLS, "updated"), **cell
        ),
        "amoeba_pme.computeFixedPotentialFromGrid": device.execute(
            ATOMS, pmeGrid=grid, **results(20, "phi"), fieldBuffers=field,
            fieldPolarBuffers=field, posq=POSQ, labDipole=lab["labDipole"], **cell,
        ),
        "amoeba_pme.computeInducedPotentialFromGrid": device.execute(
            ATOMS, pmeGrid=grid, **results(10, "phid", "phip"), **results(20, "phidp"),
            posq=POSQ, **cell,
        ),
        "amoeba_pme.computeInducedDipoleForceAndEnergy": device.execute(
            ATOMS, posq=POSQ, forceBuffers=SUMS, torqueBuffers=SUMS,
            energyBuffer=device.energy, **lab, **fractional, **induced,
            **moments("phi", size=20), **moments("phid", "phip", size=10),
            **moments("phidp", size=20), **moments("cphi", size=10), **RECIPROCAL,
        ),
        "amoeba_frames.computeLabFrameMoments": device.execute(
            ATOMS, posq=POSQ, multipoleParticles=frames, **lab,
            **results(3, "labFrameDipoles"), **results(5, "labFrameQuadrupoles"),
            **results(3, "sphericalDipoles"), **results(5, "sphericalQuadrupoles"),
        ),
        "amoeba_frames.mapTorqueToForce": device.execute(
            ATOMS, forceBuffers=SUMS, torqueBuffers=FORCES,
            posq=POSQ, multipoleParticles=frames
        ),
        "amoeba_field.computeFixedField": device.on_tiles(
            128, fieldBuffers=SUMS, fieldPolarBuffers=SUMS, **tiles, **lab,
            dampingAndThole=damping,
        ),
        "amoeba_force.computeElectrostatics": device.on_tiles(
            128, forceBuffers=SUMS, torqueBuffers=SUMS, energyBuffer=device.energy,
            **tiles, **lab, **induced, dampingAndThole=damping,
        ),
    }  # fmt: skip


def launches(target: str) -> dict[str, Launch]:
    parts = (long_range, short_range, gay_berne, constraints, integrators, amoeba)
    return {k: v for part in parts for k, v in part(Device(target)).items()}
