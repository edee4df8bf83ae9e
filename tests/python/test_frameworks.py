"""CuPy and PyTorch. A test is skipped without its framework, or without a GPU that it needs."""

import gc

import numpy as np
import pytest
from conftest import LAKE, NUCLEI, assert_same, assert_same_table, noise

import imgfilter

# It ends by itself, after about 20 ms.
CYCLES = 40_000_000
SPIN = """extern "C" __global__ void spin(long long cycles)
{
    for (const long long start = clock64(); clock64() - start < cycles;) {}
}"""


class CuPy:
    name = "cupy"

    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        if not cupy.cuda.is_available():
            pytest.skip("there is no GPU")
        self.spin = cupy.RawKernel(SPIN, "spin")

    def upload(self, array):
        return self.module.asarray(array)

    def download(self, array):
        assert type(array) is self.module.ndarray
        return array.get()

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def hold_up_stream(self):
        self.spin((1,), (1,), (np.int64(CYCLES),))


class PyTorch:
    name = "torch"

    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        if not torch.cuda.is_available():
            pytest.skip("there is no GPU")

    def upload(self, array):
        return self.module.from_numpy(array).cuda()

    def download(self, array):
        assert type(array) is self.module.Tensor
        assert array.is_cuda
        return array.cpu().numpy()

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def hold_up_stream(self):
        self.module.cuda._sleep(CYCLES)


@pytest.fixture(scope="module", params=[CuPy, PyTorch])
def gpu(request):
    return request.param()


def on_cpu(chain, image, **options):
    return imgfilter.run(chain, image, device="cpu", **options)


@pytest.mark.parametrize(
    "dtype", ["uint8", "uint16", "int16", "float32", "float16", "int64", "bool"]
)
@pytest.mark.parametrize("shape", [(128, 256), (101, 67), (50, 70, 3), (5, 40, 64)], ids=str)
def test_pixels_are_the_cpus(gpu, shape, dtype):
    image = noise(shape) > 9000 if dtype == "bool" else noise(shape, dtype)
    given = gpu.upload(image)
    result = imgfilter.run("gaussian + median", given)
    assert_same(gpu.download(result.image), on_cpu("gaussian + median", image).image)
    assert {step["device"] for step in result.report["steps"]} == {"cuda:0"}
    assert_same(gpu.download(given), image)


@pytest.mark.parametrize("view", [lambda a: a.T, lambda a: a[1::2, 3::3], lambda a: a[5:, 7:]])
def test_any_strides(gpu, view):
    image = noise((128, 192), "float32")
    found = imgfilter.gaussian(view(gpu.upload(image)))
    assert_same(gpu.download(found), on_cpu("gaussian", view(image)).image)


@pytest.mark.parametrize("tail", [(), (3,)], ids=["gray", "rgb"])
def test_rows_of_any_length_and_alignment(gpu, tail):
    image = noise((2, 19, 1100, *tail), "uint8")
    given, axes = gpu.upload(image), "ZYXS"[: image.ndim]
    for width in *range(1, 67), *range(508, 520), 1024, 1091:
        part = np.s_[:, :, width % 4 : width % 4 + width]
        assert_same(gpu.download(imgfilter.invert(given[part], axes=axes)), 255 - image[part])


@pytest.mark.parametrize("shape", [(50, 70, 3), (50, 64, 3), (2, 50, 70, 4)], ids=str)
def test_colours_come_back_as_planes(gpu, shape):
    image = noise(shape, "uint8")
    found = imgfilter.flip(gpu.upload(image))
    strides = found.stride() if gpu.name == "torch" else found.strides
    assert strides[-2] == 1
    assert_same(gpu.download(found), image[..., ::-1, :])
    assert_same(gpu.download(imgfilter.flip(found)), image)


def test_negative_strides():
    cupy, image = CuPy(), noise((128, 192))
    found = imgfilter.gaussian(cupy.upload(image)[::-1, ::-2])
    assert_same(cupy.download(found), on_cpu("gaussian", image[::-1, ::-2]).image)


def test_kmeans_on_channels_first(gpu):
    lake = np.ascontiguousarray(imgfilter.read(LAKE).transpose(2, 0, 1))
    found = imgfilter.kmeans(gpu.upload(lake), axes="SYX")
    assert_same(gpu.download(found), on_cpu("kmeans", lake, axes="SYX").image)


@pytest.mark.parametrize("second_is_on_gpu", [True, False])
def test_chain_with_a_second_image_and_a_table(gpu, second_is_on_gpu):
    dapi = imgfilter.read(NUCLEI).array
    gfp = noise(dapi.shape)
    chain = "threshold + keep as=mask + watershed + particles redirect=@gfp"
    expected = on_cpu(chain, dapi, images={"gfp": gfp})
    second = gpu.upload(gfp) if second_is_on_gpu else gfp
    found = imgfilter.run(chain, gpu.upload(dapi), images={"gfp": second})
    assert_same(gpu.download(found.image), expected.image)
    assert_same(gpu.download(found.images["mask"]), expected.images["mask"])
    assert_same_table(found.table, expected.table)


def test_work_waits_for_a_side_stream(gpu):
    image = noise((512, 512), "float32")
    source, given = gpu.upload(image), gpu.upload(np.zeros_like(image))
    gpu.download(imgfilter.gaussian(given) * 2)  # Loading a module would wait for the whole device.
    with gpu.side_stream():
        gpu.hold_up_stream()
        given[...] = source
        found = gpu.download(imgfilter.gaussian(given) * 2)
    assert_same(found, on_cpu("gaussian", image).image * 2)


def test_work_waits_for_the_other_frameworks_stream():
    cupy, torch = CuPy(), PyTorch()
    image = noise((512, 512), "float32")
    for one, other in (cupy, torch), (torch, cupy):
        first, source = one.upload(image), other.upload(image)
        second = other.upload(np.zeros_like(image))
        imgfilter.calculate(first, op="add", with_=second)
        with one.side_stream(), other.side_stream():
            other.hold_up_stream()
            second[...] = source
            found = one.download(imgfilter.calculate(first, op="add", with_=second))
        assert_same(found, image * 2)


def test_memory_is_not_reused_while_another_stream_reads_it(gpu):
    image = noise((512, 512), "uint8")
    given, copied = gpu.upload(image), gpu.upload(np.zeros_like(image))
    imgfilter.flip(given)
    side = gpu.side_stream()
    result = imgfilter.invert(given)
    with side:
        gpu.hold_up_stream()
        copied[...] = result
    del result
    later = [imgfilter.flip(given) for _ in range(4)]
    with side:
        assert_same(gpu.download(copied), 255 - image)
    assert_same(gpu.download(later[-1]), image[:, ::-1])


def test_result_outlives_its_stream(gpu):
    image = noise((64, 64), "uint8")
    with gpu.side_stream():
        result = imgfilter.invert(gpu.upload(image))
    gc.collect()
    assert_same(gpu.download(result), 255 - image)
    del result
    assert_same(gpu.download(imgfilter.invert(gpu.upload(image))), 255 - image)


def test_numpy_array_may_be_filtered_on_the_gpu(gpu):
    image = noise((300, 301))
    result = imgfilter.run("median", image, device="cuda")
    assert result.report["steps"][0]["device"] == "cuda:0"
    assert_same(result.image, on_cpu("median", image).image)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_files_are_read_to_the_gpu_and_written_from_it(gpu, name):
    imgfilter.write(name, imgfilter.read(LAKE))
    image = imgfilter.read(name, device="cuda", framework=gpu.name)
    assert_same(gpu.download(image.array), imgfilter.read(name))
    imgfilter.write(f"gpu-{name}", imgfilter.invert(image))
    imgfilter.write(f"cpu-{name}", imgfilter.invert(imgfilter.read(name), device="cpu"))
    assert_same(imgfilter.read(f"gpu-{name}"), imgfilter.read(f"cpu-{name}"))


def test_float64_is_refused_with_the_conversion(gpu):
    with pytest.raises(ValueError, match=r"image\.(float\(\)|astype\('float32'\))"):
        imgfilter.gaussian(gpu.upload(np.ones((8, 8))))


def test_tensor_on_the_cpu_gives_one():
    torch, image = pytest.importorskip("torch"), noise((30, 40), "float32")
    found = imgfilter.gaussian(torch.from_numpy(image).T)
    assert (type(found), found.device.type) == (torch.Tensor, "cpu")
    assert_same(found, imgfilter.gaussian(image.T))
    assert_same(imgfilter.read(LAKE, framework="torch").array.numpy(), imgfilter.read(LAKE))
    halved = torch.from_numpy(image).bfloat16()
    assert_same(imgfilter.copy(halved), halved.float())


def test_gradient_is_not_cut_silently():
    torch = pytest.importorskip("torch")
    image = torch.ones(8, 8, requires_grad=True)
    with pytest.raises(ValueError, match="detach"):
        imgfilter.gaussian(image)
    with torch.no_grad():
        assert_same(imgfilter.copy(image), image.detach())
