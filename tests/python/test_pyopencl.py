"""PyOpenCL's own arrays and algorithms, which generate their kernels, against NumPy."""

import conftest  # noqa: F401
import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.clmath
import pyopencl.scan
import pytest

# PyOpenCL warns of any text in a build log.
pytestmark = pytest.mark.filterwarnings("error::pyopencl.CompilerWarning")

KEYS = np.random.default_rng(1).integers(0, 1 << 12, 30011, dtype=np.int32)


@pytest.fixture(scope="module")
def keys() -> cl.array.Array:
    platform = next(each for each in cl.get_platforms() if each.name == "Baton")
    return cl.array.to_device(cl.CommandQueue(cl.Context(platform.get_devices()[:1])), KEYS)


def test_arithmetic_on_slices(keys: cl.array.Array) -> None:
    reals = keys[5:-3].astype(np.float64) / 100
    expected = np.exp(np.sin(KEYS[5:-3] / 100))
    np.testing.assert_allclose(cl.clmath.exp(cl.clmath.sin(reals)).get(), expected, rtol=1e-13)


def test_reduction(keys: cl.array.Array) -> None:
    assert cl.array.sum(keys).get() == KEYS.sum()


def test_scan(keys: cl.array.Array) -> None:
    assert (cl.array.cumsum(keys).get() == KEYS.cumsum()).all()


def test_radix_sort(keys: cl.array.Array) -> None:
    sort = cl.algorithm.RadixSort(keys.context, "int *a", key_expr="a[i]", sort_arg_names=["a"])
    (ordered,), _ = sort(keys, key_bits=12)
    assert (ordered.get() == np.sort(KEYS)).all()


def test_images(keys: cl.array.Array) -> None:
    pixels = KEYS[:6 * 5].astype(np.float32).reshape(6, 5)
    program = cl.Program(keys.context, """
        kernel void between(global float *out, read_only image2d_t image, sampler_t sampler) {
            int x = get_global_id(0), y = get_global_id(1);
            out[y * 4 + x] = read_imagef(image, sampler, (float2)(x + 1, y + 0.5f)).x;
        }""").build()
    out = cl.array.empty(keys.queue, (6, 4), np.float32)
    sampler = cl.Sampler(keys.context, False, cl.addressing_mode.CLAMP, cl.filter_mode.LINEAR)
    image = cl.image_from_array(keys.context, pixels, 1)
    program.between(keys.queue, (4, 6), None, out.data, image, sampler)
    assert (out.get() == (pixels[:, :-1] + pixels[:, 1:]) / 2).all()
