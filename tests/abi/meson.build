host_suites += {'abi_layout': files('test_layout.c')}
device_suites += {'abi_frozen': files('test_frozen.c')}

# Built from frozen/ alone, which is never edited: it stands for plugins that nobody can rebuild.
frozen_modules = custom_target(input: 'frozen/kernels.c', output: 'frozen_modules.c',
  depfile: 'frozen_modules.d', command: embed_base + ['-I', meson.current_source_dir() / 'frozen'])
test_plugins += shared_module('frozen', 'frozen/plugin.c', 'frozen/kernels.c', frozen_modules,
  name_prefix: '', gnu_symbol_visibility: 'hidden', include_directories: 'frozen', dependencies: libm)

frozen_program = executable('frozen_program', 'frozen/library/program.c',
                            include_directories: 'frozen/imgfilter', link_with: libimgfilter)
test('abi_frozen_program', frozen_program, args: meson.current_build_dir() / 'frozen_program.tif',
     depends: plugins, suite: 'unit')
