project('sepia', 'c', default_options: ['c_std=c11', 'buildtype=release'])

imgfilter = dependency('imgfilter', method: 'pkg-config')
embed = find_program(imgfilter.get_variable('embed'))

# The kernels' GPU code: their source, and PTX too if nvcc is on the PATH.
modules = custom_target(input: 'kernels.c', output: 'modules.c', depfile: 'modules.d',
  command: [embed, '-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '@INPUT@'])

shared_module('sepia', 'filter.c', 'kernels.c', modules,
  name_prefix: '', gnu_symbol_visibility: 'hidden', dependencies: imgfilter,
  install: true, install_dir: imgfilter.get_variable('plugindir'))
