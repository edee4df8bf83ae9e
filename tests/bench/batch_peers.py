"""Scripts that a user would write instead of `imgfilter batch`.

A peer's `worker` returns a function that takes a list of files through a filter and into a folder.
Each thread has its own worker, and each peer is given the threads and list length that suit it.
"""

import importlib
import queue
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
from peers import installed

QUALITY = 90
THUMBNAIL = (600, 400)


class BatchPeer:
    def seconds(self, workers, paths, out, group):
        groups = queue.SimpleQueue()
        for start in range(0, len(paths), group):
            groups.put(paths[start : start + group])
        for _ in workers:
            groups.put(None)

        def drain(work):
            for some in iter(groups.get, None):
                work(some, out)

        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        start = time.perf_counter()
        with ThreadPoolExecutor(len(workers)) as pool:
            list(pool.map(drain, workers))
        return time.perf_counter() - start

    def per_second(self, name, paths, out, cores):
        """At the best of its settings, and warm. The outputs stay in `out`."""
        rates = []
        for threads, group in self.settings(cores):
            workers = [self.worker(name) for _ in range(threads)]
            self.seconds(workers, paths[: threads * group], out, group)
            rates.append(len(paths) / self.seconds(workers, paths, out, group))
        return max(rates)


class OpenCV(BatchPeer):
    name, version, formats = "OpenCV", cv2.__version__, ("jpg", "png")

    def settings(self, cores):
        return [(cores, 1)]

    def per_second(self, name, paths, out, cores):
        cv2.setNumThreads(1)
        rate = super().per_second(name, paths, out, cores)
        cv2.setNumThreads(-1)
        return rate

    def worker(self, name):
        change = {
            "gaussian": lambda image: cv2.GaussianBlur(image, (0, 0), 2),
            "resize": lambda image: cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA),
        }[name]

        def work(paths, out):
            for path in paths:
                settings = [cv2.IMWRITE_JPEG_QUALITY, QUALITY] if path.suffix == ".jpg" else []
                assert cv2.imwrite(str(out / path.name), change(cv2.imread(str(path))), settings)

        return work


class GpuPeer(BatchPeer):
    """Codes with nvJPEG, and filters with CuPy or PyTorch, whichever is faster at it."""

    formats = ("jpg",)

    def __init__(self):
        self.torch, self.cupy, self.codec = map(installed, ("torch", "cupy", self.module))
        is_usable = self.torch and self.cupy and self.codec and self.torch.cuda.is_available()
        self.version = is_usable and self.codec.__version__

    def filter(self, name, image, color_axis):
        """From one tensor to another, on PyTorch's current stream."""
        torch, cupy = self.torch, self.cupy
        if name == "resize":
            planes = image.movedim(color_axis, 0)[None].half()
            small = torch.nn.functional.interpolate(planes, THUMBNAIL[::-1], mode="area")
            return small[0].round().byte().movedim(0, color_axis).contiguous()
        sigmas = [0 if axis == color_axis else 2 for axis in range(3)]
        blurred = torch.empty_like(image)
        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            ndimage = importlib.import_module("cupyx.scipy.ndimage")
            ndimage.gaussian_filter(cupy.asarray(image), sigmas, output=cupy.asarray(blurred))
        return blurred


class Torchvision(GpuPeer):
    name, module = "torchvision", "torchvision"

    def settings(self, cores):
        return [(2, 16), (4, 8)]

    def worker(self, name):
        io, cuda = self.codec.io, self.torch.cuda
        stream = cuda.Stream()

        def work(paths, out):
            with cuda.stream(stream):
                images = io.decode_jpeg([io.read_file(str(path)) for path in paths], device="cuda")
                changed = [self.filter(name, image, 0) for image in images]
                stream.synchronize()
                for path, data in zip(paths, io.encode_jpeg(changed, QUALITY), strict=True):
                    io.write_file(str(out / path.name), data.cpu())

        return work


class NvImageCodec(GpuPeer):
    name, module = "nvImageCodec", "nvidia.nvimgcodec"

    def settings(self, cores):
        return [(2, 16), (4, 8), (8, 4)]

    def worker(self, name):
        codec, torch = self.codec, self.torch
        decoder, encoder = (
            codec.Decoder(max_num_cpu_threads=4),
            codec.Encoder(max_num_cpu_threads=4),
        )
        params = codec.EncodeParams(codec.QualityType.QUALITY, QUALITY)
        stream = torch.cuda.Stream()

        def work(paths, out):
            on = {"cuda_stream": stream.cuda_stream}
            with torch.cuda.stream(stream):
                images = decoder.read([str(path) for path in paths], **on)
                changed = [self.filter(name, torch.from_dlpack(image), 2) for image in images]
                stream.synchronize()
                names = [str(out / path.name) for path in paths]
                assert all(encoder.write(names, changed, params=params, **on))

        return work
