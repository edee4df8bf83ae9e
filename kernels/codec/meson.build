# The codecs' programs: for each, the files compiled for the GPU and those compiled for the CPU.
# The names of a program's kernels start with its own.
codec_programs = {}
