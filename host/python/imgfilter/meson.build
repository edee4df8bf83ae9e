package_files = ['__init__.py', '_chain.py', '_context.py', '_core.pyi', '_execute.py', '_files.py',
                 '_frameworks.py', '_functions.py', '_image.py', '_signatures.py', 'py.typed',
                 'stubs.py']
foreach name : package_files
  run_command('ln', '-sfnr', meson.current_source_dir() / name, meson.current_build_dir() / name,
              check: true)
endforeach
if get_option('wheel')
  install_data(package_files, install_dir: install_root)
endif

core = shared_module('_core', core_sources,
  name_prefix: '', name_suffix: 'abi3.so', gnu_symbol_visibility: 'inlineshidden',
  override_options: ['cpp_std=c++17', 'optimization=2'], dependencies: [nanobind, libimgfilter_dep],
  install: get_option('wheel'), install_dir: install_root,
  install_rpath: '$ORIGIN' / get_option('libdir'))

# With no home and no search path, the stub has only the filters that are built here. Making a wheel
# changes the module's rpath in place, so the library is named too.
stub_env = environment({'HOME': '', 'IMGFILTER_PLUGIN_PATH': ''})
stub_env.prepend('PYTHONPATH', meson.current_build_dir() / '..')
stub_env.prepend('LD_LIBRARY_PATH', import('fs').parent(libimgfilter.full_path()))
stub = custom_target(output: '__init__.pyi', capture: true,
  command: [python, '-B', '-m', 'imgfilter.stubs'], env: stub_env,
  depends: [core, plugins], depend_files: package_files, build_by_default: true,
  install: get_option('wheel'), install_dir: install_root)

alias_target('python', stub, imgfilter, run_time_files)
