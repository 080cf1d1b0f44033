"""The kernels that we take, and the problem that they are launched on.

AMReX's solvers call each of these functions from a lambda. Here the lambdas are written
from a table, which so also gives the bytes of each launch.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

from corpus.amrex.values import Box, Constant, Field, in_memory, integer, real, record
from launches.contents import Uniform
from launches.description import Launch
from launches.shorthand import f64, i32, i64
from tools.toolchain import NVPTX

# The finest level of a solve on a cube. It is one box, or eight in a fused launch.
CELLS, FUSED_CELLS = 128, 64
WHOLE = Box((0, 0, 0), (CELLS,) * 3)
PARTS = [
    Box((x, y, z), (x + FUSED_CELLS, y + FUSED_CELLS, z + FUSED_CELLS))
    for z, y, x in product(range(0, CELLS, FUSED_CELLS), repeat=3)
]
# AMReX's default, and what it uses for CUDA's fused launches.
THREADS, FUSED_CUDA_THREADS = 256, 128


@dataclass(frozen=True)
class Kernel:
    name: str
    # In it, {x} is the array of the field x. The loops cover the first field.
    statement: str
    captures: Mapping[str, Field | Constant]
    # One launch for all boxes, in which each block loads its box's arrays from tables.
    is_fused: bool = False

    @property
    def has_components(self) -> bool:
        return "(i,j,k,n," in self.statement

    def source(self) -> str:
        array = "MultiArray4" if self.is_fused else "Array4"
        parameters = ", ".join(
            f"{array}<{it.element_type}> {name}"
            if isinstance(it, Field)
            else f"{it.type} {name}"
            for name, it in self.captures.items()
        )
        subscript = "[b]" * self.is_fused
        body = self.statement.format_map({it: it + subscript for it in self.captures})
        indices = "b" * self.is_fused + "ijk" + "n" * self.has_components
        space = "where, IntVect(0)" if self.is_fused else "where"
        return f"""
            void run_{self.name}({"MultiFab" if self.is_fused else "Box"} const &where,
                                 int components, {parameters}) {{
              ParallelFor({space}, {"components," * self.has_components}
                [{", ".join(self.captures)}] AMREX_GPU_DEVICE
                ({", ".join(f"int {it}" for it in indices)}) noexcept {{ {body}; }});
            }}
        """

    def launch(self, target: str) -> Launch:
        """AMReX's lambda holds ours, among what it captures in the order of use."""
        fields = {n: it for n, it in self.captures.items() if isinstance(it, Field)}
        first = next(iter(fields.values()))
        ours = record(
            *(
                it.value
                if isinstance(it, Constant)
                else (it.arrays(PARTS) if self.is_fused else it.array(WHOLE))
                for it in self.captures.values()
            )
        )
        boxes = [first.box(cells) for cells in (PARTS if self.is_fused else [WHOLE])]
        threads = FUSED_CUDA_THREADS if self.is_fused and target == NVPTX else THREADS
        blocks, components = math.ceil(boxes[0].points / threads), i32(first.components)
        if self.is_fused:
            indexers = in_memory([box.indexer() for box in boxes])
            closure = record(i32(blocks), indexers, ours, components)
        else:
            rest = [components] * self.has_components
            closure = record(i64(0), boxes[0].indexer(), ours, *rest)
        return Launch((blocks * len(boxes), 1, 1), (threads, 1, 1), {"f": closure})


CELL, NODE = Field(), Field("xyz")
CELL_GHOSTS, NODE_GHOSTS = Field(ghosts=1), Field("xyz", ghosts=1)
# No node has a fixed value.
NODE_MASK = Field("xyz", element="i32", contents=Uniform(0, 1))
SIDES = ("-x", "-y", "-z", "+x", "+y", "+z")
# Every side of a box counts as a boundary.
BOUNDARY = {f"f{n}": Field(side=side) for n, side in enumerate(SIDES)} | {
    f"m{n}": Field(element="i32", contents=Uniform(1, 2), side=side, is_beyond=True)
    for n, side in enumerate(SIDES)
}
FACES = {f"b{axis}": Field(axis) for axis in "xyz"}
SQUARES = {f"dh{axis}": real(CELLS**2) for axis in "xyz"}
SPACING = {"dxinv": Constant("GpuArray<Real, 3>", record(*[f64(CELLS)] * 3))}
NEUMANN = Constant("GpuArray<LinOpBCType, 3>", record(*[i32(102)] * 3))
# A Box has inclusive bounds, and then a bit for each nodal axis.
CELL_DOMAIN = Constant("Box", record(*map(i32, [0] * 3 + [CELLS - 1] * 3 + [0])))
NODE_DOMAIN = Constant("Box", record(*map(i32, [0] * 3 + [CELLS] * 3 + [7])))


def output(field: Field) -> Field:
    return replace(field, role="output")


def updated(field: Field) -> Field:
    return replace(field, role="updated")


def coarse(field: Field) -> Field:
    return replace(field, is_coarse=True)


KERNELS = [
    Kernel(
        "abec_adotx",
        "mlabeclap_adotx(i,j,k,n, {y}, {x}, {a}, {bx}, {by}, {bz}, dxinv, alpha, beta)",
        {
            "y": output(CELL),
            "x": CELL_GHOSTS,
            "a": CELL,
            **FACES,
            **SPACING,
            "alpha": real(1),
            "beta": real(1),
        },
        is_fused=True,
    ),
    Kernel(
        "abec_gsrb",
        "abec_gsrb(i,j,k,n, {x}, {rhs}, alpha, {a}, dhx, dhy, dhz, {bx}, {by}, {bz},"
        " {m0}, {m2}, {m4}, {m1}, {m3}, {m5}, {f0}, {f2}, {f4}, {f1}, {f3}, {f5},"
        " Box({a}), color)",
        {
            "x": updated(CELL_GHOSTS),
            "rhs": CELL,
            "alpha": real(1),
            "a": CELL,
            **SQUARES,
            **FACES,
            **BOUNDARY,
            "color": integer(0),
        },
        is_fused=True,
    ),
    Kernel(
        "poisson_adotx",
        "mlpoisson_adotx(i,j,k, {y}, {x}, dhx, dhy, dhz)",
        {"y": output(CELL), "x": CELL_GHOSTS, **SQUARES},
    ),
    Kernel(
        "poisson_gsrb",
        "mlpoisson_gsrb(i,j,k, {x}, {rhs}, dhx, dhy, dhz, {f0}, {m0}, {f1}, {m1},"
        " {f2}, {m2}, {f3}, {m3}, {f4}, {m4}, {f5}, {m5}, valid, color)",
        {
            "x": updated(CELL_GHOSTS),
            "rhs": CELL,
            **SQUARES,
            **BOUNDARY,
            "valid": CELL_DOMAIN,
            "color": integer(0),
        },
    ),
    Kernel(
        "average_down",
        "amrex_avgdown(i,j,k,n, {y}, {x}, to, from, ratio)",
        {
            "y": output(coarse(CELL)),
            "x": CELL,
            "to": integer(0),
            "from": integer(0),
            "ratio": Constant("IntVect", record(*[i32(2)] * 3)),
        },
        is_fused=True,
    ),
    Kernel(
        "node_interpolate",
        "mlmg_lin_nd_interp_r2(i,j,k,n, {y}, {x})",
        {"y": output(NODE), "x": coarse(NODE)},
    ),
    Kernel(
        "node_adotx",
        "{y}(i,j,k) = mlndlap_adotx_aa(i,j,k, {x}, {sigma}, {mask}, dxinv)",
        {
            "y": output(NODE),
            "x": NODE_GHOSTS,
            "sigma": CELL_GHOSTS,
            "mask": NODE_MASK,
            **SPACING,
        },
        is_fused=True,
    ),
    Kernel(
        "node_gscolor",
        "mlndlap_gscolor_aa(i,j,k, {x}, {rhs}, {sigma}, {mask}, dxinv, color)",
        {
            "x": updated(NODE_GHOSTS),
            "rhs": NODE,
            "sigma": CELL_GHOSTS,
            "mask": NODE_MASK,
            **SPACING,
            "color": integer(0),
        },
        is_fused=True,
    ),
    Kernel(
        "node_restrict",
        "mlndlap_restriction(i,j,k, {y}, {x}, {mask})",
        {"y": output(coarse(NODE)), "x": NODE_GHOSTS, "mask": NODE_MASK},
        is_fused=True,
    ),
    Kernel(
        "node_interpadd",
        "mlndlap_interpadd_aa(i,j,k, {y}, {x}, {sigma}, {mask})",
        {
            "y": updated(NODE),
            "x": coarse(NODE),
            "sigma": CELL_GHOSTS,
            "mask": NODE_MASK,
        },
    ),
    Kernel(
        "node_divergence",
        "mlndlap_divu(i,j,k, {y}, {u}, {mask}, dxinv, domain, low, high)",
        {
            "y": output(NODE),
            "u": Field(ghosts=1, components=3),
            "mask": NODE_MASK,
            **SPACING,
            "domain": NODE_DOMAIN,
            "low": NEUMANN,
            "high": NEUMANN,
        },
    ),
    Kernel(
        "node_project",
        "mlndlap_mknewu(i,j,k, {u}, {p}, {sigma}, dxinv)",
        {"u": updated(Field(components=3)), "p": NODE, "sigma": CELL, **SPACING},
    ),
]
