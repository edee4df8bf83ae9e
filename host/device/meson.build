host_sources += files(
  'cpu/cpu.c', 'cuda/cubin_cache.c', 'cuda/nvrtc.c', 'cuda/ptx.c', 'cuda/slow_notice.c',
  'device.c', 'ladder.c', 'launch.c', 'pool.c', 'program.c')

# A library of its own, so that nothing else can see CUDA's headers.
gpu_backend = static_library('no_cuda', 'cuda/absent.c',
  c_args: '-DWHY_NO_CUDA="@0@"'.format(why_no_cuda), include_directories: host_include)
if have_cuda
  gpu_backend = static_library('cuda',
    'cuda/context.c', 'cuda/device.c', 'cuda/errors.c', 'cuda/grids.c', 'cuda/modules.c',
    'cuda/queue.c', 'cuda/signature.c',
    include_directories: host_include, dependencies: cudart)
  host_deps += cudart.partial_dependency(link_args: true)
endif
