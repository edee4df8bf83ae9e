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
subdir('api')

core_library = static_library('core', host_sources,
  c_args: ['-DPLUGIN_DIR="@0@"'.format(plugin_dir), '-DBIN_DIR="@0@"'.format(get_option('bindir')),
           '-DINCLUDE_DIR="@0@"'.format(get_option('includedir')),
           '-DLIB_DIR="@0@"'.format(get_option('libdir')),
           '-DKERNEL_FLAGS="@0@"'.format(' '.join(kernel_args))],
  link_whole: [gpu_backend, codec_kernels],
  include_directories: [host_include, kernel_include], dependencies: host_deps)

# The soname changes only if the header breaks its promise. nodelete is for the pool's threads,
# which would outlive the code after dlclose.
exports = files('api/exports.map')
libimgfilter = shared_library('imgfilter', link_whole: core_library, dependencies: host_deps,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'api/exports.map', '-Wl,-z,nodelete'],
  link_depends: exports, soversion: '1', install: true, install_dir: install_dirs['lib'])
libimgfilter_dep = declare_dependency(link_with: libimgfilter, include_directories: public_include)

# The program links the same code statically, since it also uses what is not exported.
host_sources = []
subdir('check')
subdir('batch')
program_library = static_library('program', host_sources,
  include_directories: [host_include, kernel_include], dependencies: host_deps)
host = declare_dependency(link_whole: [core_library, program_library],
                          include_directories: host_include, dependencies: host_deps)

subdir('cli')
imgfilter = executable('imgfilter', cli_sources, dependencies: host,
                       install: true, install_dir: install_dirs['bin'])
