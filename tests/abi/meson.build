host_suites += {'abi_layout': files('test_layout.c'), 'abi_layout_2': files('test_layout_2.c')}
device_suites += {'abi_frozen': files('test_frozen.c'), 'abi_frozen_2': files('test_frozen_2.c')}

# Each is built from its folder alone, which is never edited: it stands for plugins that nobody can
# rebuild.
foreach folder : ['frozen', 'frozen-2']
  name = folder.underscorify()
  frozen_modules = custom_target(input: folder / 'kernels.c', output: name + '_modules.c',
    depfile: name + '_modules.d', command: embed_base + ['-I', meson.current_source_dir() / folder])
  test_plugins += shared_module(name, folder / 'plugin.c', folder / 'kernels.c', frozen_modules,
    name_prefix: '', gnu_symbol_visibility: 'hidden', include_directories: folder, dependencies: libm)
endforeach

frozen_program = executable('frozen_program', 'frozen/library/program.c',
                            include_directories: 'frozen/imgfilter', link_with: libimgfilter)
test('abi_frozen_program', frozen_program, args: meson.current_build_dir() / 'frozen_program.tif',
     depends: plugins, suite: 'unit')
