project('box', 'c', default_options: ['c_std=c11', 'buildtype=release'])

imgfilter = dependency('imgfilter', method: 'pkg-config')
embed = find_program(imgfilter.get_variable('embed'))

modules = custom_target(input: 'box.cu', output: 'modules.c', depfile: 'modules.d',
  command: [embed, '-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '@INPUT@'])

shared_module('box', 'filter.c', 'box_cpu.c', modules,
  name_prefix: '', gnu_symbol_visibility: 'hidden', dependencies: imgfilter,
  install: true, install_dir: imgfilter.get_variable('plugindir'))
