mishap_kernels = files('mishap_kernels.c')
mishap_sources = [files('mishap.c'), mishap_kernels]
mishap_sources += custom_target(input: mishap_kernels, output: 'mishap_modules.c',
                                depfile: 'mishap_modules.d', command: embed)

foreach name, version : {'mishap': '1.0', 'mishap_revised': '1.1'}
  test_plugins += shared_module(name, mishap_sources, name_prefix: '',
                                c_args: '-DVERSION="@0@"'.format(version),
                                include_directories: public_include)
endforeach
