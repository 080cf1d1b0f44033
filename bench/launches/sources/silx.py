"""silx, on a detector's image of 2048 × 2048 and a volume of 256³.

Tomography has 1024 bins, and the median filter an image of 512 × 512.

Where silx leaves the block to the driver, it is taken to have 256 threads. silx
itself never launches `bsort_vertical`, `bin` or `inplace_complex_mul_3Dby1D`, so
those are launched as their comments or their neighbours ask.
"""

import math
from collections.abc import Sequence

from launches.contents import Poison, Values
from launches.description import Argument, Buffer, Launch, Shared
from launches.shorthand import (
    computed,
    covering,
    f32,
    i32,
    integers,
    listed,
    numbers,
    output,
    updated,
    zeros,
)
from launches.sources import COMPUTE_UNITS

SIDE, EDGE = 2048, 256
PIXELS, SQUARE = SIDE * SIDE, (SIDE, SIDE)
IMAGE, RESULT = numbers("fp32", PIXELS, 0, 255), output("fp32", PIXELS)
DRIVERS_CHOICE = (256,)
# What each vendor's OpenCL allows.
LARGEST_BLOCK = {"gfx942": 256, "sm_90": 1024}
KEYPOINTS, KEYPOINT_ROOM = 4000, PIXELS // 10


def launch(
    sizes: Sequence[int], block: Sequence[int], /, **arguments: Argument
) -> Launch:
    return Launch(*covering(sizes, block), arguments)


def convolution(taps: int, axes: str) -> Launch:
    return launch(
        [EDGE] * 3,
        DRIVERS_CHOICE,
        input=numbers("fp32", EDGE**3),
        output=output("fp32", EDGE**3),
        filter=numbers("fp32", taps ** len(axes), 0, 1),
        **{f"L{axis}": i32(taps) for axis in axes},
        **integers(Nx=EDGE, Ny=EDGE, Nz=EDGE),
    )


def tomography() -> dict[str, Launch]:
    side, count = 1024, 720
    axis = (side - 1) / 2
    frequencies, slices = side + 1, 16

    def walks(table: int) -> Buffer:
        return computed("i32", 2 * count, "images.walks", count, side, table)

    return {
        "backproj.backproj_cpu_kernel": launch(
            [side // 2] * 2, (16, 16),
            **integers(num_proj=count, num_bins=side), axis_position=f32(axis),
            d_SLICE=output("fp32", side * side), d_sino=numbers("fp32", count * side),
            gpu_offset_x=f32(0), gpu_offset_y=f32(0),
            d_cos_s=computed("fp32", count, "images.cosines", count),
            d_sin_s=computed("fp32", count, "images.sines", count),
            d_axis_s=Buffer("fp32", count, "input", Values((axis,))),
            shared2=Shared(256 * 3 * 4),
        ),
        "proj.forward_kernel_cpu": launch(
            (side, count), (16, 16),
            d_Sino=output("fp32", count * side),
            d_slice=numbers("fp32", (side + 2) ** 2),
            **integers(dimslice=side, num_bins=side),
            angles_per_project=computed("fp32", count, "images.angles", count),
            axis_position=f32(axis), d_axis_corrections=zeros("fp32", count),
            d_beginPos=walks(0), d_strideJoseph=walks(1), d_strideLine=walks(2),
            **integers(num_projections=count, dimrecx=side, dimrecy=count),
            cpu_offset_x=f32(0), cpu_offset_y=f32(0),
            **integers(josephnoclip=1, normalize=0),
        ),
        "array_utils.inplace_complex_mul_3Dby1D": launch(
            (frequencies, count, slices), DRIVERS_CHOICE,
            arr3D=updated("fp32", 2 * frequencies * count * slices),
            arr1D=numbers("fp32", 2 * frequencies),
            **integers(width=frequencies, height=count, depth=slices),
        ),
    }  # fmt: skip


def filters(target: str) -> dict[str, Launch]:
    sizes, bins, lit = integers(sizeX=SIDE, sizeY=SIDE), 255, 100
    engines, side, sorted_rows = COMPUTE_UNITS[target], 512, 512
    return {
        "convolution.convol_1D_Y": convolution(9, "y"),
        "convolution.convol_2D_XZ": convolution(5, "xz"),
        "convolution.convol_3D_XYZ": convolution(5, "xyz"),
        # A window of 11 × 11 takes 32 threads for each column.
        "medfilt.medfilt2d": launch(
            (32, side), (32,),
            image=numbers("fp32", side * side), result=output("fp32", side * side),
            l_data=Shared(32 * 32), **integers(khs1=5, khs2=5, height=side, width=side),
        ),
        "medfilt.bsort_vertical": launch(
            (sorted_rows // 8, SIDE), (sorted_rows // 8,),
            g_data=updated("fp32", sorted_rows * SIDE), l_data=Shared(4 * sorted_rows),
        ),
        "linalg.kern_gradient2D": launch(
            SQUARE, DRIVERS_CHOICE, slice=IMAGE,
            slice_grad=output("fp32", 2 * PIXELS), **sizes
        ),
        "linalg.kern_divergence2D": launch(
            SQUARE, DRIVERS_CHOICE, slice_grad=numbers("fp32", 2 * PIXELS),
            slice=RESULT, **sizes
        ),
        "sparse.densify_csr": launch(
            (32, SIDE), (32,), data=numbers("fp32", SIDE * lit),
            ind=computed("i32", SIDE * lit, "images.lit_pixels", SIDE, lit),
            iptr=computed("i32", SIDE + 1, "images.row_starts", SIDE, lit),
            output=RESULT, image_height=i32(SIDE),
        ),
        "image_histogram.histogram": launch(
            [256 * engines], [256], data=IMAGE, data_size=i32(PIXELS),
            mini=f32(0), maxi=f32(255), map_operation=i32(0),
            hist=Buffer("i32", bins, "unordered", Poison()),
            edges=output("fp32", bins + 1),
            hist_size=i32(bins), tmp_hist=zeros("i32", engines * bins, "updated"),
            processed=zeros("i32", 1, "updated"), local_hist=Shared(4 * bins),
        ),
    }  # fmt: skip


def sift(target: str) -> dict[str, Launch]:
    """On the first octave."""
    row, taps, peak = (LARGEST_BLOCK[target],), 15, f32(255 * 0.04 / 3)
    sizes, room = integers(width=SIDE, height=SIDE), 4 * KEYPOINT_ROOM
    differences = computed("fp32", 5 * PIXELS, "images.smooth", SIDE)
    gradient = {"grad": IMAGE, "ori": numbers("fp32", PIXELS, -math.pi, math.pi)}
    found, record, half = (KEYPOINTS, SIDE), 16 + 128, SIDE // 2
    matched = KEYPOINTS // 4
    named = {
        "sift_convolution.vertical_convolution": launch(
            SQUARE, row, input=IMAGE, output=RESULT,
            filter=numbers("fp32", taps, 0, 1), hlen=i32(taps), **sizes,
        ),
        "sift_preprocess.bin": launch(
            (half, half), row, image_in=IMAGE, image_out=output("fp32", half * half),
            **integers(scale_width=2, scale_height=2), **sizes,
            **integers(binned_width=half, binned_height=half),
        ),
        "sift_image.compute_gradient_orientation": launch(
            SQUARE, row, igray=IMAGE, grad=RESULT, ori=RESULT, **sizes
        ),
        "sift_image.local_maxmin": launch(
            SQUARE, row, DOGS=differences, output=zeros("fp32", room, "unordered"),
            border_dist=i32(5), peak_thresh=peak, octsize=i32(1),
            EdgeThresh0=f32(0.08), EdgeThresh=f32(0.06),
            counter=zeros("i32", 1, "updated"),
            **integers(nb_keypoints=KEYPOINT_ROOM, scale=1), **sizes,
        ),
        "sift_image.interp_keypoint": launch(
            [KEYPOINT_ROOM], [128], DOGS=differences,
            keypoints=computed(
                "fp32", room, "images.candidates", *found, role="updated"
            ),
            **integers(start_keypoints=0, end_keypoints=KEYPOINTS),
            peak_thresh=peak, InitSigma=f32(1.6), **sizes,
        ),
        "sift_orientation_gpu.orientation_gpu": launch(
            [128 * KEYPOINTS], [128],
            keypoints=computed(
                "fp32", room, "images.refined", *found, role="unordered"
            ),
            **gradient, counter=listed("i32", [KEYPOINTS], "unordered"),
            octsize=i32(1), OriSigma=f32(1.5), nb_keypoints=i32(KEYPOINT_ROOM),
            **integers(keypoints_start=0, keypoints_end=KEYPOINTS), **sizes,
            hist=Shared(36 * 4), hist2=Shared(128 * 4), pos=Shared(128 * 4),
        ),
        "sift_descriptor_gpu2.descriptor_gpu2": launch(
            (8 * KEYPOINTS, 8, 8), (8, 8, 8),
            keypoints=computed("fp32", room, "images.oriented", *found),
            descriptors=zeros("u8", 128 * KEYPOINT_ROOM, "unordered"), **gradient,
            **integers(octsize=1, keypoints_start=0),
            keypoints_end=listed("i32", [KEYPOINTS]), **sizes,
        ),
        "sift_matching_gpu.matching": launch(
            [matched], [256],
            **{
                f"keypoints{view}": computed(
                    "u8", matched * record, "images.features", matched, record, view
                )
                for view in (1, 2)
            },
            matchings=zeros("i32", 2 * matched, "unordered"),
            counter=zeros("i32", 1, "updated"), max_nb_match=i32(matched),
            ratio_th=f32(0.73**2), **integers(size1=matched, size2=matched),
        ),
        "sift_transform.transform_RGB": launch(
            (4, *SQUARE), (4, 8, 8),
            image=numbers("u8", 3 * PIXELS, 0, 255), output=output("u8", 3 * PIXELS),
            matrix=listed("fp32", [0.97, 0.01, -0.01, 0.97]),
            offset=listed("fp32", [5, 30]),
            **sizes, **integers(output_width=SIDE, output_height=SIDE),
            fill=f32(0), mode=i32(1),
        ),
    }  # fmt: skip
    # Where its block is too large, silx takes another kernel for the descriptors.
    return {k: v for k, v in named.items() if math.prod(v.block) <= row[0]}


def launches(target: str) -> dict[str, Launch]:
    return tomography() | filters(target) | sift(target)
