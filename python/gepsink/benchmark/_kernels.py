# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators
"""The kernels. Each writes its outputs in full, never reads them, and has no atomics.

A name such as `a_m` is the stride of `a` along `m`, in elements.
"""

import triton
import triton.language as tl


@triton.jit
def matmul(
    a, a_m, a_k, b, b_k, b_n, c, c_m, c_n, M, N, K,
    TILE: tl.constexpr, STEP: tl.constexpr,
):  # fmt: skip
    """c = a @ b"""
    m = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    n = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, STEP):
        k = start + tl.arange(0, STEP)
        across, down = k[None, :], k[:, None]
        left = tl.load(a + m * a_m + across * a_k, (m < M) & (across < K), 0.0)
        right = tl.load(b + down * b_k + n * b_n, (down < K) & (n < N), 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + m * c_m + n * c_n, total, (m < M) & (n < N))


@triton.jit
def attention(
    q, k, v, out, x_batch, x_token, x_head, tokens, scale,
    WIDTH: tl.constexpr, QUERIES: tl.constexpr, KEYS: tl.constexpr,
):  # fmt: skip
    """Causal attention, with a running softmax. All four tensors have one layout."""
    head = tl.program_id(2) * x_batch + tl.program_id(1) * x_head
    feature = head + tl.arange(0, WIDTH)[None, :]
    first = tl.program_id(0) * QUERIES
    i = first + tl.arange(0, QUERIES)[:, None]
    queries = tl.load(q + i * x_token + feature, i < tokens, 0.0)

    peak = tl.full((QUERIES, 1), float("-inf"), tl.float32)
    mass = tl.zeros((QUERIES, 1), tl.float32)
    total = tl.zeros((QUERIES, WIDTH), tl.float32)
    for start in range(0, tl.minimum(first + QUERIES, tokens), KEYS):
        j = start + tl.arange(0, KEYS)
        at, inside = j[:, None] * x_token + feature, j[:, None] < tokens
        scores = tl.dot(queries, tl.trans(tl.load(k + at, inside, 0.0))) * scale
        scores = tl.where(j[None, :] <= i, scores, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1, keep_dims=True))
        weights, fade = tl.exp(scores - new_peak), tl.exp(peak - new_peak)
        values = tl.load(v + at, inside, 0.0)
        total = tl.dot(weights.to(values.dtype), values, total * fade)
        mass = mass * fade + tl.sum(weights, 1, keep_dims=True)
        peak = new_peak
    tl.store(out + i * x_token + feature, total / mass, i < tokens)


@triton.jit
def linear_attention(
    k, v, gate, states, tokens, heads,
    WIDTH: tl.constexpr, PART: tl.constexpr, CHUNK: tl.constexpr,
):  # fmt: skip
    """The state after each chunk, where a token does S = decay[:, None] * S + k.T @ v.

    A token's decay is sigmoid(gate). Inputs are [batch, token, head, WIDTH], and states
    are [batch, chunk, head, WIDTH, WIDTH]. A program has PART of a state's columns.
    """
    head, batch = tl.program_id(1), tl.program_id(2)
    row = tl.arange(0, WIDTH)
    column = tl.program_id(0) * PART + tl.arange(0, PART)[None, :]
    chunks = tl.cdiv(tokens, CHUNK)
    state = tl.zeros((WIDTH, PART), tl.float32)
    for chunk in range(chunks):
        t = chunk * CHUNK + tl.arange(0, CHUNK)[:, None]
        at, inside = ((batch * tokens + t) * heads + head) * WIDTH, t < tokens
        keys = tl.load(k + at + row[None, :], inside, 0.0)
        values = tl.load(v + at + column, inside, 0.0)
        gates = tl.load(gate + at + row[None, :], inside, 0.0).to(tl.float32)
        log_decay = tl.where(inside, tl.log(tl.sigmoid(gates)), 0.0)
        whole = tl.sum(log_decay, 0)
        faded = keys * tl.exp(whole[None, :] - tl.cumsum(log_decay, 0))
        state *= tl.exp(whole)[:, None]
        state = tl.dot(tl.trans(faded.to(values.dtype)), values, state)
        slot = ((batch * chunks + chunk) * heads + head) * WIDTH
        tl.store(states + (slot + row[:, None]) * WIDTH + column, state)


@triton.jit
def norm_backward(
    x, dy, weight, dx, dweight, dbias, x_row, rows, width, epsilon,
    BLOCK: tl.constexpr,
):  # fmt: skip
    """A layer norm's gradients. Each program sums its own row of dweight and dbias."""
    program = tl.program_id(0)
    column = tl.arange(0, BLOCK)
    inside = column < width
    weights = tl.load(weight + column, inside, 0.0).to(tl.float32)
    weight_sum = tl.zeros((BLOCK,), tl.float32)
    bias_sum = tl.zeros((BLOCK,), tl.float32)
    for row in range(program, rows, tl.num_programs(0)):
        at = row * x_row + column
        inputs = tl.load(x + at, inside, 0.0).to(tl.float32)
        upstream = tl.load(dy + at, inside, 0.0).to(tl.float32)
        centered = tl.where(inside, inputs - tl.sum(inputs) / width, 0.0)
        gain = tl.rsqrt(tl.sum(centered * centered) / width + epsilon)
        normal, scaled = centered * gain, upstream * weights
        along = tl.sum(scaled) + normal * tl.sum(scaled * normal)
        tl.store(dx + at, (scaled - along / width) * gain, inside)
        weight_sum += upstream * normal
        bias_sum += upstream
    tl.store(dweight + program * width + column, weight_sum, inside)
    tl.store(dbias + program * width + column, bias_sum, inside)


@triton.jit
def convolution(
    image, filters, out, batch, height, width, inputs, outputs,
    SIDE: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr,
):  # fmt: skip
    """A padded convolution of NCHW images with OIHW filters, as a matrix product."""
    area = height * width
    pixel = tl.program_id(0) * TILE + tl.arange(0, TILE)[None, :]
    o = tl.program_id(1) * TILE + tl.arange(0, TILE)[:, None]
    n, y, x = pixel // area, pixel % area // width, pixel % width
    total = tl.zeros((TILE, TILE), tl.float32)
    for tap in range(SIDE * SIDE):
        row, column = y + tap // SIDE - SIDE // 2, x + tap % SIDE - SIDE // 2
        inside = (n < batch) & (row >= 0) & (row < height)
        inside &= (column >= 0) & (column < width)
        for start in range(0, inputs, STEP):
            i = start + tl.arange(0, STEP)
            across, down = i[None, :], i[:, None]
            taps = filters + (o * inputs + across) * SIDE * SIDE + tap
            patch = image + (n * inputs + down) * area + row * width + column
            left = tl.load(taps, (o < outputs) & (across < inputs), 0.0)
            right = tl.load(patch, inside & (down < inputs), 0.0)
            total = tl.dot(left, right, total)
    at = (n * outputs + o) * area + y * width + x
    tl.store(out + at, total, (n < batch) & (o < outputs))
