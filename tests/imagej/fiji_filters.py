"""Fiji's Auto Threshold, Auto Local Threshold and CLAHE, from their mathematics."""

import itertools

import numpy as np
from fiji_methods import otsu
from numpy import float32 as f32
from numpy.lib.stride_tricks import sliding_window_view


def auto_level(samples, method, ignore_black, ignore_white):
    h = np.bincount(samples.flat, minlength=np.iinfo(samples.dtype).max + 1).astype(float)
    used = np.flatnonzero(h)
    if len(used) <= 2:
        return used[-1] - (len(used) == 2)
    h[0] *= not ignore_black
    h[-1] *= not ignore_white
    first, last = np.flatnonzero(h)[[0, -1]]
    return first + (method(h[first : last + 1]) if last > first else 0)


def discs(plane, radius):
    """The samples of each pixel's window, along a third axis."""
    dy, dx = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    squares = sliding_window_view(np.pad(plane, radius, "edge"), (2 * radius + 1,) * 2)
    return squares[:, :, dx * dx + dy * dy <= radius * radius + 1].astype(float)


def mean_and_deviation(windows):
    n, sums, squares = windows.shape[2], windows.sum(2), (windows * windows).sum(2)
    variance = np.maximum(f32((squares - sums * sums / n) / n), 0)
    return f32(sums / n).astype(float), np.sqrt(variance.astype(float))


def above_otsu(v, radius):
    ys, xs = np.indices(v.shape)
    above = v == 255
    for y, x in np.ndindex(v.shape):
        inside = (xs - x + 0.5) ** 2 + (ys - y + 0.5) ** 2 <= radius**2
        above[y, x] |= v[y, x] > max(otsu(np.bincount(v[inside], minlength=256)), 0)
    return above


def above_phansalkar(v, radius, k, r):
    if v.max() > v.min():
        v = np.trunc((v - v.min()) / (v.max() - v.min()) * 255)
    u = f32(v) * f32(1 / 255)
    m, s = mean_and_deviation(discs(u, radius))
    return u > m * (1 + 2 * np.exp(-10 * m) + k * (f32(s).astype(float) / r - 1))


def above_local_level(v, method, radius, given):
    """`given` has those of offset, contrast, k and r that the method takes."""
    if method == "otsu":
        return above_otsu(v, radius)
    if method == "phansalkar":
        return above_phansalkar(v, radius, **given)
    windows = discs(v, radius)
    low, high = windows.min(2), windows.max(2)
    middle, (m, s) = (low + high) // 2, mean_and_deviation(windows)
    tests = {
        "bernsen": lambda contrast: np.where(high - low < contrast, middle >= 128, v >= middle),
        "contrast": lambda: (high - v <= v - low) & (v != 0),
        "mean": lambda offset: v > np.trunc(f32(m - offset)),
        "median": lambda offset: v > np.median(windows, 2) - offset,
        "midgrey": lambda offset: v > middle - offset,
        "niblack": lambda k, offset: v > np.trunc(m + k * s - offset),
        "sauvola": lambda k, r: v > np.trunc(m * (1 + k * (s / r - 1))),
    }
    return tests[method](**given)


def clipped_curve(window, bins, limit):
    h, before = np.bincount(window.flat, minlength=bins), 0
    while True:
        excess = np.maximum(h - limit, 0).sum()
        h = np.minimum(h, limit) + excess // bins
        if excess % bins:
            step = (bins - 1) // (excess % bins)
            h[step // 2 :: step] += 1
        if excess == before:
            break
        before = excess
    sums = np.cumsum(h) - h[h > 0][0]
    return f32(sums) / f32(sums[-1])


def grid_points(length, reach):
    count, spare = divmod(length, 2 * reach + 1)
    regular = [i * (2 * reach + 1) + reach + 1 + spare // 2 for i in range(count)]
    return [reach + 1] * (spare > 1) + regular + [length - reach - 1] * (spare > 0)


def mix(points, length, value_at):
    """Blends, along the last axis, the planes that `value_at` gives for the points."""
    x = np.arange(length)
    mixed = value_at(points[0])
    for a, b in itertools.pairwise(points):
        w = f32(b - x) / f32(b - a)
        mixed = np.where((a <= x) & (x < b), w * value_at(a) + (1 - w) * value_at(b), mixed)
    return np.where(x >= points[-1], value_at(points[-1]), mixed)


def clahe_levels(g, block, bins, slope, fast):
    reach, (height, width) = (block - 1) // 2, g.shape
    binned = (f32(g) / f32(255) * f32(bins - 1) + f32(0.5)).astype(int)

    def curve(x, y):
        window = binned[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
        side = f32(2 * reach + 1)
        most = f32(slope) * side * side if fast else f32(slope) * f32(window.size)
        return clipped_curve(window, bins, int(most / f32(bins - 1) + f32(0.5)))

    def grid_row(y):
        return mix(grid_points(width, reach), width, lambda x: curve(x, y)[binned]).T

    if fast:
        t = mix(grid_points(height, reach), height, grid_row).T
    else:
        t = np.reshape([curve(x, y)[binned[y, x]] for y, x in np.ndindex(g.shape)], g.shape)
    return rounded_into(t * f32(255), np.uint8)


def rounded_into(v, dtype):
    if dtype == f32:
        return v
    return np.clip(np.nan_to_num(v + f32(0.5)), 0, np.iinfo(dtype).max).astype(dtype)


def clahe(image, **settings):
    if image.dtype == np.uint8 and image.ndim == 2:
        return clahe_levels(image, **settings)
    low, high, v = float(image.min()), float(image.max()), f32(image)
    if image.ndim == 3:
        g = (image.sum(2) + 1) // 3
    else:
        scale = 255 / np.float64(high - low) if image.dtype == f32 else 256 / (high - low + 1)
        g = np.minimum(np.nan_to_num((image.astype(float) - low) * scale + 0.5), 255).astype(int)
    k = np.where(g == 0, f32(1), f32(clahe_levels(g, **settings)) / f32(g))
    if image.ndim == 3:
        return rounded_into(v * (1 + (k[..., None] - 1)), image.dtype)
    return rounded_into(k * (v - f32(low)) + f32(low) - v + v, image.dtype)
