# In a folder of its own, which the suites add to their search path.
test_plugins += shared_module('probes', 'probes.c', 'probes_kernels.c',
  custom_target(input: 'probes_kernels.c', output: 'modules.c', depfile: 'modules.d', command: embed),
  name_prefix: '', include_directories: public_include, dependencies: libm)
