host_include = [public_include, include_directories('.')]
host_sources = []
host_deps = [libm, dependency('threads'), cc.find_library('dl')]

# Each layer includes only those before it.
subdir('base')
subdir('image')
subdir('device')
subdir('codec')
subdir('plugin')
subdir('graph')
subdir('files')
subdir('check')
subdir('batch')

host_library = static_library('host', host_sources,
  c_args: ['-DPLUGIN_DIR="@0@"'.format(plugin_dir), '-DBIN_DIR="@0@"'.format(get_option('bindir')),
           '-DINCLUDE_DIR="@0@"'.format(get_option('includedir')),
           '-DKERNEL_FLAGS="@0@"'.format(' '.join(kernel_args))],
  link_whole: [gpu_backend, codec_kernels],
  include_directories: [host_include, kernel_include], dependencies: host_deps)
host = declare_dependency(link_whole: host_library, include_directories: host_include,
                          dependencies: host_deps)

subdir('cli')
imgfilter = executable('imgfilter', cli_sources, dependencies: host,
                       install: true, install_dir: install_dirs['bin'])
