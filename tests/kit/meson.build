device_suites += {'kernel_header': files('test_kernel_header.c')}

test_plugins += shared_module('kit', 'filters.c', 'kernels.c',
  custom_target(input: 'kernels.c', output: 'modules.c', depfile: 'modules.d', command: embed),
  name_prefix: '', include_directories: public_include, dependencies: libm)
