# In a folder of their own, which the suites add to their search path.
foreach name : ['probes', 'stack_probes']
  modules = custom_target(input: name + '_kernels.c', output: name + '_modules.c',
                          depfile: name + '_modules.d', command: embed)
  test_plugins += shared_module(name, name + '.c', name + '_kernels.c', modules,
                                name_prefix: '', include_directories: public_include, dependencies: libm)
endforeach
