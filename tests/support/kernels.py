"""Runs one kernel on numpy arrays, through the replay engine or on a real device."""

import ctypes
import os
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass

import numpy

from support.harness import BUILD, ROOT

IMAGE_TYPES = {"2d": 0x10F1, "3d": 0x10F2, "2d_array": 0x10F3, "1d": 0x10F4, "1d_array": 0x10F5}
READ_WRITE_COPY = c_uint64(1 | 32)


class Refused(Exception):
    pass


@dataclass
class Image:
    """`pixels` has the image's axes, last first, and then one for the channels."""
    kind: str
    order: int
    channel_type: int
    pixels: numpy.ndarray


@dataclass
class Sampler:
    is_normalized: bool
    addressing: int
    filter: int


def sizes(values):
    return None if values is None else (c_size_t * len(values))(*values)


def address(array):
    return c_void_p(array.ctypes.data)


class Device:
    def __init__(self, library):
        self.library = ctypes.CDLL(library)
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(0xFFFFFFFF), 1, byref(self.device), None)
        self.context = self.make("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.make("clCreateCommandQueue", self.context, self.device, c_uint64(0))
        self.programs = {}

    def call(self, name, *arguments):
        if status := getattr(self.library, name)(*arguments):
            raise Refused(self.report() or f"{name} gave {status}")

    def make(self, name, *arguments):
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status.value:
            raise Refused(f"{name} gave {status.value}")
        return c_void_p(handle)

    def report(self):
        return ""

    def build(self, source, options=""):
        program = self.make("clCreateProgramWithSource", self.context, 1,
                            byref(c_char_p(source.encode())), None)
        self.call("clBuildProgram", program, 1, byref(self.device), options.encode(), None, None)
        return program

    def make_image(self, image):
        shape = [*reversed(image.pixels.shape[:-1]), 1, 1][:3]
        layers = image.pixels.shape[0] if "array" in image.kind else 0
        description = sizes([IMAGE_TYPES[image.kind], *shape, layers, 0, 0, 0, 0])
        memory = self.make("clCreateImage", self.context, READ_WRITE_COPY,
                           (c_uint * 2)(image.order, image.channel_type), description,
                           address(image.pixels))
        return memory, ("clEnqueueReadImage", self.queue, memory, 1, sizes([0] * 3), sizes(shape),
                        c_size_t(0), c_size_t(0), address(image.pixels))

    def make_object(self, argument):
        """Its handle, and the call that reads it back."""
        if isinstance(argument, Sampler):
            return self.make("clCreateSampler", self.context, *vars(argument).values()), None
        if isinstance(argument, Image):
            return self.make_image(argument)
        size = c_size_t(argument.nbytes)
        memory = self.make("clCreateBuffer", self.context, READ_WRITE_COPY, size, address(argument))
        return memory, ("clEnqueueReadBuffer", self.queue, memory, 1, c_size_t(0), size,
                        address(argument))

    def run(self, program, *arguments, size=(1,), group=None, offset=None, options="", name="k"):
        """Changes the arrays and images in place. `program` is a source or what `build` gave."""
        if isinstance(program, str):
            if (program, options) not in self.programs:
                self.programs[program, options] = self.build(program, options)
            program = self.programs[program, options]
        kernel = self.make("clCreateKernel", program, name.encode())
        objects = [self.make_object(argument) for argument in arguments]
        for index, (handle, _) in enumerate(objects):
            self.call("clSetKernelArg", kernel, index, c_size_t(8), byref(handle))
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, len(size), sizes(offset),
                  sizes(size), sizes(group), 0, None, None)
        for handle, read in objects:
            if read:
                self.call(*read, 0, None, None)
            self.call("clReleaseMemObject" if read else "clReleaseSampler", handle)
        return self.report()


class Engine(Device):
    """Runs under the checker, so `run` gives what the kernel printed and then any findings."""

    def __init__(self):
        os.environ.update(REPLAYED_WORKER=str(BUILD / "hetscope-kernel"), REPLAYED_CHECKS="1")
        plain_build = ROOT / "build" if os.environ.get("HETSCOPE_SANITIZED") else BUILD
        super().__init__(plain_build / "tests/programs/language/libreplayed_opencl.so")

    def report(self):
        self.library.replayed_report.restype = c_char_p
        return self.library.replayed_report().decode()

    def add_unit(self, program, name, text, options=""):
        self.library.replayed_add_unit(program, name.encode(), text.encode(), options.encode())

    def add_header(self, program, name, text):
        self.library.replayed_add_header(program, name.encode(), text.encode())
