host_sources += files('fill.c', 'libzip.c', 'outlines.c', 'read.c', 'read_set.c', 'shapes.c', 'write.c',
                      'write_set.c')

libzip = dependency('libzip', include_type: 'system')
host_deps += libzip.partial_dependency(compile_args: true, includes: true)
zip_module = shared_module('zip', 'zip_module.c', name_prefix: '', include_directories: host_include,
  dependencies: libzip, install: true, install_dir: install_dirs['lib'] / 'imgfilter')

# It is found in the build folder as when installed.
module_folder = meson.project_build_root() / get_option('libdir') / 'imgfilter'
run_command('mkdir', '-p', module_folder, check: true)
run_command('ln', '-sfnr', zip_module.full_path(), module_folder, check: true)
