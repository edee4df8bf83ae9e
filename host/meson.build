host_include = [public_include, include_directories('.')]
host_sources = []
host_deps = [libm, dependency('threads'), dependency('dl')]

# Each layer includes only those before it.
subdir('base')
subdir('image')
subdir('codec')

host_library = static_library('host', host_sources,
  include_directories: [host_include, kernel_include], dependencies: host_deps)
host = declare_dependency(link_whole: host_library, include_directories: host_include,
                          dependencies: host_deps)
