"""gprMax, on the model that its kernels are compiled for."""

import math
from collections.abc import Iterable, Iterator

from launches.description import Argument, Buffer, Launch
from launches.shorthand import (
    computed,
    covering,
    f32,
    i32,
    i64,
    integers,
    listed,
    numbers,
    output,
    updated,
)

Named = tuple[str, Launch]
# A field has one more point than cells on each axis.
CELLS, MATERIALS, POLES = (300, 200, 150), 12, 2
NX, NY, NZ = CELLS
POINTS = (NX + 1) * (NY + 1) * (NZ + 1)
STEPS, RECEIVERS, SPACING = 3000, 8, 0.002
E, H = ("Ex", "Ey", "Ez"), ("Hx", "Hy", "Hz")
FIELD = numbers("fp32", POINTS)
# The defaults for an absorbing layer, and for a plane wave's.
THICKNESS, WAVE_THICKNESS = 10, 20
# The lattice direction of the plane wave.
M_X, M_Y, M_Z = 1, 2, 1
WAVE_PML = WAVE_THICKNESS * (M_X + M_Y + M_Z)
WAVE_POINTS = M_X * (NX + 1) + M_Y * (NY + 1) + M_Z * (NZ + 1) + 2 * WAVE_PML
# A subgrid covers this many cells on each axis, each split by the default ratio. Its
# outer surface lies some cells further out, and then come a gap and its own layer.
COARSE, RATIO, SEPARATION = 40, 3, 3
BOUNDARY = SEPARATION * RATIO + 4 + 6
FINE = COARSE * RATIO
FINE_SIDE = FINE + 2 * BOUNDARY + 1
# A waveguide's port, across x.
PORT_U, PORT_V = 46, 20
PORT = integers(u0=70, v0=60, u1=70 + PORT_U, v1=60 + PORT_V, plane_index=30)
PORT_POINTS = (PORT_U + 1) * (PORT_V + 1)


def coefficients(count: int = 5 * MATERIALS) -> Buffer:
    return numbers("fp32", count, 0.1, 0.4)


def materials(planes: int = NX + 1, points: int = POINTS) -> Buffer:
    """An ID for each of the six components at each point."""
    return computed("u32", 6 * points, "grids.layers", planes, points, MATERIALS)


def fields(
    names: Iterable[str], changed: Iterable[str] = (), points: int = POINTS
) -> dict[str, Buffer]:
    return {n: (updated if n in changed else numbers)("fp32", points) for n in names}


def launch(
    threads: int, block: int = 128, table: str = "", /, **arguments: Argument
) -> Launch:
    """`table` is the field whose coefficients the kernel reads as constants."""
    constants = {f"updatecoeffs{table}": coefficients()} if table else {}
    return Launch(*covering([threads], [block]), arguments, constants=constants)


def updates() -> Iterator[Named]:
    sizes, ids = integers(NX=NX, NY=NY, NZ=NZ), materials()
    poles: dict[str, Argument] = {
        "MAXPOLES": i32(POLES),
        "updatecoeffsdispersive": coefficients(3 * POLES * MATERIALS),
        **{f"T{axis}": updated("fp32", POLES * POINTS) for axis in "xyz"},
    }
    electric, magnetic = fields(E + H, E), fields(H + E, H)
    yield "update_electric", launch(POINTS, 128, "E", **sizes, ID=ids, **electric)
    yield "update_magnetic", launch(POINTS, 128, "H", **sizes, ID=ids, **magnetic)
    name = "update_electric_dispersive"
    yield f"{name}_A", launch(POINTS, 128, "E", **sizes, **poles, ID=ids, **electric)
    yield f"{name}_B", launch(POINTS, **sizes, **poles, ID=ids, **fields(E))


def absorbing_layer(field: str, axis: int, is_far: bool, order: int) -> Launch:
    ends = [(0, cells) for cells in CELLS]
    ends[axis] = (CELLS[axis] - THICKNESS, CELLS[axis]) if is_far else (0, THICKNESS)
    across = [each for each in range(3) if each != axis]

    def shape(kind: str, component: int) -> list[int]:
        """E has a further point across its component, and H along it."""
        return [
            stop - start + ((each == component) == (kind == "H"))
            for each, (start, stop) in enumerate(ends)
        ]

    shapes = {f"PHI{n}": shape(field, each) for n, each in enumerate(across, 1)}
    return launch(
        math.prod(size + 1 for size in shape("E", across[0])),
        128,
        field,
        **{
            a + e: i32(ends[n][m])
            for n, a in enumerate("xyz")
            for m, e in enumerate("sf")
        },
        **{
            f"N{a}_{phi}": i32(s[n])
            for phi, s in shapes.items()
            for n, a in enumerate("XYZ")
        },
        NY_R=i32(THICKNESS),
        ID=materials(),
        **fields(E + H, [field + "xyz"[each] for each in across]),
        **{phi: updated("fp32", order * math.prod(s)) for phi, s in shapes.items()},
        **{f"R{kind}": coefficients(order * THICKNESS) for kind in "ABEF"},
        d=f32(SPACING),
    )


def absorbing_layers() -> Iterator[Named]:
    name = "pml_updates"
    yield f"{name}_electric_HORIPML_order1_xminus", absorbing_layer("E", 0, False, 1)
    yield f"{name}_magnetic_HORIPML_order2_yplus", absorbing_layer("H", 1, True, 2)
    yield f"{name}_electric_MRIPML_order2_zplus", absorbing_layer("E", 2, True, 2)


def plane_wave() -> Iterator[Named]:
    steps, most = integers(m_x=M_X, m_y=M_Y, m_z=M_Z), max(M_X, M_Y, M_Z)
    e, h = ([f"{kind}_{axis}" for axis in "xyz"] for kind in "EH")
    weights = ["xt", "xy", "xz", "yt", "yx", "yz", "zt", "zx", "zy"]
    yield "update_1d_magnetic", launch(
        WAVE_POINTS - 2 * most, 256,
        **integers(N=WAVE_POINTS, M=most), **steps,
        **{f"coef_H_{name}": f32(0.4) for name in weights},
        **fields(h + e, h, WAVE_POINTS),
    )  # fmt: skip
    currents = ["Jxmzy", "Jxmyz", "Jymzx", "Jymxz", "Jzmyx", "Jzmxy"]
    yield "update_1d_electric_pml", launch(
        WAVE_PML, 256,
        **integers(N=WAVE_POINTS, P=WAVE_PML, M=most), **steps,
        coef_E_D=f32(0.4), **{f"d{axis}": f32(SPACING) for axis in "xyz"},
        **fields(e + h, e, WAVE_POINTS), **fields(currents, currents, WAVE_PML),
        **{f"R{kind}E{a}": coefficients(WAVE_PML) for a in "xyz" for kind in "ABCD"},
    )  # fmt: skip
    gap = 2 * THICKNESS
    across, deep = NX - 2 * gap + 1, NZ - 2 * gap + 1
    yield "inject_std_ylow_H", launch(
        across * deep, 256,
        **integers(NY_FIELDS=NY + 1, NZ_FIELDS=NZ + 1, NY_FACE=across, NZ_FACE=deep),
        **integers(x_start=gap, x_stop=NX - gap, y_start=gap, y_stop=gap),
        **integers(z_start=gap, z_stop=NZ - gap), **steps, **integers(Ox=0, Oy=0, Oz=0),
        coef_H_1=f32(0.4), coef_H_2=f32(0.4),
        **fields(H, ["Hx", "Hz"]), **fields(e, [], WAVE_POINTS),
    )  # fmt: skip


def sources_and_receivers() -> Iterator[Named]:
    """gprMax gives these blocks of one thread."""
    yield "store_snapshot", launch(
        math.prod(CELLS), 1,
        **integers(p=0, xs=0, ys=0, zs=0, nx=NX, ny=NY, nz=NZ),
        **{kind + axis: i32(1) for kind in "ds" for axis in "xyz"},
        **fields(E + H),
        **{f"snap{name}": output("fp32", math.prod(CELLS)) for name in E + H},
    )  # fmt: skip
    yield "update_hertzian_dipole", launch(
        1, 1, "E",
        **integers(NHERTZDIPOLE=1, iteration=STEPS // 2),
        **{f"d{axis}": f32(SPACING) for axis in "xyz"},
        srcinfo1=listed("i32", [100, 100, 120, 1]), srcinfo2=listed("fp32", [SPACING]),
        srcwaveforms=numbers("fp32", STEPS + 1), ID=materials(), **fields(E, E),
    )  # fmt: skip
    places = [each for n in range(RECEIVERS) for each in (120 + 10 * n, 100, 120)]
    yield "store_outputs", launch(
        32, 1,
        **integers(NRX=RECEIVERS, iteration=STEPS // 2),
        rxcoords=listed("i32", places), rxs=output("fp32", 6 * STEPS * RECEIVERS),
        **fields(E + H),
    )  # fmt: skip


def subgrid() -> Iterator[Named]:
    """Each on a face across z."""
    points, face = FINE_SIDE**3, FINE * (FINE + 1)
    yield "update_is", launch(
        face,
        **integers(nwx=FINE, nwy=FINE, nwz=FINE, n=BOUNDARY, offset=0),
        **integers(nwl=FINE, nwm=FINE + 1, face=1, sign_l=1, sign_u=-1, co=3),
        **integers(lookup_id=0, NY_MATCOEFFS=5),
        **{f"{array}_N{a}": i32(FINE_SIDE) for array in ("ID", "F") for a in "XYZ"},
        INC_NY=i32(FINE + 1), coeffs=coefficients(), ID=materials(FINE_SIDE, points),
        field=updated("fp32", points), **fields(["inc_l", "inc_u"], [], face),
    )  # fmt: skip
    low, high = 50, 50 + COARSE + 2 * SEPARATION
    yield "update_electric_os", launch(
        (high - low) * (high + 1 - low),
        **integers(face=1, l_l=low, l_u=high, m_l=low, m_u=high + 1, n_l=low, n_u=high),
        **integers(nwn=FINE, lookup_id=0, co=3, sign_n=-1, sign_f=1, mid=1, r=RATIO),
        **integers(s=SEPARATION, nb=BOUNDARY, NY_MATCOEFFS=5),
        **integers(ID_NX=NX + 1, ID_NY=NY + 1, ID_NZ=NZ + 1, F_NY=NY + 1, F_NZ=NZ + 1),
        **integers(S_NY=FINE_SIDE, S_NZ=FINE_SIDE),
        coeffs=coefficients(), ID=materials(),
        field=updated("fp32", POINTS), inc_field=numbers("fp32", points),
    )  # fmt: skip
    side, row, plane = COARSE + 1, NZ + 1, (NY + 1) * (NZ + 1)
    corner = (low + SEPARATION) * (plane + row + 1)
    yield "gather_taps", launch(
        side * side,
        **integers(n_a=side, n_b=side),
        **{f"base{tap}": i64(corner + tap - 2) for tap in range(4)},
        stride_a=i64(plane), stride_b=i64(row),
        **{f"w{tap}": f32(0.25) for tap in range(4)},
        src=FIELD, dst=output("fp32", side * side),
    )  # fmt: skip
    cells = listed("i32", [min(n // RATIO, COARSE - 1) for n in range(FINE + 1)])
    weights = listed("fp32", [n % RATIO / RATIO for n in range(FINE + 1)])
    yield "bilinear_interp", launch(
        face,
        **integers(N_a=FINE, N_b=FINE + 1, n_b=side),
        p=cells, wx=weights, q=cells, wz=weights,
        src=numbers("fp32", side * side), dst=output("fp32", face),
    )  # fmt: skip


def waveguide() -> Iterator[Named]:
    direction = integers(normal_axis=0, direction_sign=1)
    yield "update_eigenmode_magnetic", launch(
        PORT_POINTS,
        NPOINTS=i32(PORT_POINTS), **direction, **PORT, basis=i32(0), envelope=f32(0.5),
        profile=numbers("fp32", 3 * PORT_POINTS), material_coeffs=coefficients(),
        ID=materials(), **fields(H, H),
    )  # fmt: skip

    def pairs(*names: str) -> list[str]:
        return [f"{name}_{part}" for name in names for part in ("real", "imag")]

    frequencies, modes = 101, 2
    phases = pairs("electric_phase", "magnetic_phase")
    profiles = pairs("conj_eu", "conj_ev", "conj_hu", "conj_hv")
    sums = pairs("electric_dft", "magnetic_dft")
    yield "accumulate_eigenmode_dft", launch(
        frequencies,
        **integers(NF=frequencies, NM=modes), **direction, magnetic_side=i32(1), **PORT,
        dt=f32(1), measure=f32(1), handedness=i32(1),
        **fields(phases + pairs("phase_step"), phases, frequencies),
        **fields(profiles, [], frequencies * modes * PORT_U * PORT_V),
        **fields(sums, sums, frequencies * modes), **fields(E + H),
    )  # fmt: skip
    length = 30
    points = (length + 1) * PORT_POINTS
    main, guide = ([f"{grid}_{name}" for name in E + H] for grid in ("main", "aux"))
    yield "couple_virtual_waveguide_electric", launch(
        PORT_POINTS,
        NPOINTS=i32(PORT_POINTS), **direction, **PORT,
        **integers(aux_nx=length, aux_ny=PORT_U, aux_nz=PORT_V),
        aux_coeffs=coefficients(), aux_ID=materials(length + 1, points),
        **fields(main, main[:3]), **fields(guide, guide[:3], points),
    )  # fmt: skip


def launches(target: str) -> dict[str, Launch]:
    parts = (
        updates,
        absorbing_layers,
        plane_wave,
        sources_and_receivers,
        subgrid,
        waveguide,
    )
    return {f"fdtd.{name}": launch for part in parts for name, launch in part()}
