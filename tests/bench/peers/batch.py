"""Scripts that a user would write instead of `imgfilter batch`.

A peer's `worker` returns a function that takes a list of files through a filter and into a folder.
Each thread has its own worker. Each peer has the processes, threads and list length that suit it.
"""

import os
import queue
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib import import_module
from pathlib import Path

import cv2

from peers.base import Peer
from peers.process import answers

QUALITY = 90
THUMBNAIL = (600, 400)


class BatchPeer(Peer):
    processes, threads, group = 1, len(os.sched_getaffinity(0)), 1

    @classmethod
    def share_of(cls, tasks, _number):
        return tasks

    @staticmethod
    def files_timed(count, _cores):
        return count

    @staticmethod
    def time_on(processes, operation, paths, out):
        """The seconds from the first process's start to the last one's end."""
        for first, process in enumerate(processes):
            process.ask("filter_files", operation, paths[first :: len(processes)], out)
        starts, ends = zip(*answers(processes), strict=True)
        return max(ends) - min(starts)

    @cached_property
    def workers(self):
        return [self.worker() for _ in range(self.threads)]

    def warm_up(self, tasks):
        """A task is an operation and a file."""

        def warm(work):
            with tempfile.TemporaryDirectory() as out:
                for operation, path in tasks:
                    work(operation, [path] * self.group, Path(out))

        if self.compiles:
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(warm, self.workers))
        return self.version

    def filter_files(self, operation, paths, out):
        groups = queue.SimpleQueue()
        for start in range(0, len(paths), self.group):
            groups.put(paths[start : start + self.group])
        for _ in self.workers:
            groups.put(None)

        def drain(work):
            for some in iter(groups.get, None):
                work(operation, some, out)

        start = time.monotonic()
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(drain, self.workers))
        return start, time.monotonic()


class OpenCVBatch(BatchPeer):
    name, version = "OpenCV", cv2.__version__

    def __init__(self):
        cv2.setNumThreads(1)

    @staticmethod
    def files_timed(count, cores):
        """It has no start to spread over the files, so a few for each core give its rate."""
        return min(count, cores * max(1, count // (8 * cores)))

    def worker(self):
        changes = {
            "gaussian": lambda image: cv2.GaussianBlur(image, (0, 0), 2),
            "resize": lambda image: cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA),
        }

        def work(operation, paths, out):
            for path in paths:
                settings = [cv2.IMWRITE_JPEG_QUALITY, QUALITY] if path.suffix == ".jpg" else []
                changed = changes[operation](cv2.imread(str(path)))
                assert cv2.imwrite(str(out / path.name), changed, settings)

        return work


class GpuBatchPeer(BatchPeer):
    """Codes with nvJPEG, and filters with CuPy or PyTorch, whichever is faster at it."""

    compiles = True

    def __init__(self):
        self.codec = import_module(self.module)
        self.version = self.codec.__version__
        self.torch, self.cupy = import_module("torch"), import_module("cupy")
        self.ndimage = import_module("cupyx.scipy.ndimage")
        self.wait()

    def wait(self):
        self.torch.cuda.synchronize()

    def filter(self, operation, image, color_axis):
        """From one tensor to another, on PyTorch's current stream."""
        torch, cupy = self.torch, self.cupy
        if operation == "resize":
            planes = image.movedim(color_axis, 0)[None].half()
            small = torch.nn.functional.interpolate(planes, THUMBNAIL[::-1], mode="area")
            return small[0].round().byte().movedim(0, color_axis).contiguous()
        sigmas = [0 if axis == color_axis else 2 for axis in range(3)]
        blurred = torch.empty_like(image)
        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            self.ndimage.gaussian_filter(cupy.asarray(image), sigmas, output=cupy.asarray(blurred))
        return blurred


class Torchvision(GpuBatchPeer):
    name = module = "torchvision"
    processes, threads, group = 4, 2, 8

    def worker(self):
        io, cuda = self.codec.io, self.torch.cuda
        stream = cuda.Stream()

        def work(operation, paths, out):
            with cuda.stream(stream):
                images = io.decode_jpeg([io.read_file(str(path)) for path in paths], device="cuda")
                changed = [self.filter(operation, image, 0) for image in images]
                stream.synchronize()
                for path, data in zip(paths, io.encode_jpeg(changed, QUALITY), strict=True):
                    io.write_file(str(out / path.name), data.cpu())

        return work


class NvImageCodec(GpuBatchPeer):
    name, module = "nvImageCodec", "nvidia.nvimgcodec"
    processes, threads, group = 4, 2, 8

    def worker(self):
        codec, torch = self.codec, self.torch
        decoder = codec.Decoder(max_num_cpu_threads=4)
        encoder = codec.Encoder(max_num_cpu_threads=4)
        params = codec.EncodeParams(
            quality_type=codec.QualityType.QUALITY,
            quality_value=QUALITY,
            chroma_subsampling=codec.ChromaSubsampling.CSS_420,
        )
        stream = torch.cuda.Stream()

        def work(operation, paths, out):
            on = {"cuda_stream": stream.cuda_stream}
            with torch.cuda.stream(stream):
                images = decoder.read([str(path) for path in paths], **on)
                changed = [self.filter(operation, torch.from_dlpack(image), 2) for image in images]
                stream.synchronize()
                names = [str(out / path.name) for path in paths]
                assert all(encoder.write(names, changed, params=params, **on))

        return work
