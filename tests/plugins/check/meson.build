# Plugins with the faults that `imgfilter check` must find.
foreach name, plugin : {
  'faults': {'kernels': ['faults_kernels.c'], 'embed': embed},
  'rung_faults': {'kernels': ['rung_faults_kernels.c', 'rung_faults.cu'], 'embed': embed},
  'wrong_source': {'kernels': ['wrong_source_kernels.c'], 'embed': embed + '--no-nvcc'},
}
  modules = custom_target(input: plugin['kernels'], output: name + '_modules.c',
                          depfile: name + '_modules.d', command: plugin['embed'])
  test_plugins += shared_module(name, name + '.c', name + '_kernels.c', modules,
    name_prefix: '', gnu_symbol_visibility: 'hidden', include_directories: public_include,
    dependencies: libm)
endforeach
