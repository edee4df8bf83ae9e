# What is installed beside the program and its plugins. Each file finds the others relative to
# itself, so the tree can be moved.
bindir = get_option('bindir')
pkgconfig_dir = get_option('libdir') / 'pkgconfig'

install_subdir('../host/include/imgfilter', install_dir: install_dirs['include'])
install_data('../tools/imgfilter-embed', install_dir: install_dirs['bin'], install_mode: 'rwxr-xr-x')

# To compile a plugin, the program looks for these two in the build folder as when installed.
foreach place, source : {get_option('includedir') / 'imgfilter': 'host/include/imgfilter',
                         bindir / 'imgfilter-embed': 'tools/imgfilter-embed'}
  link = meson.project_build_root() / place
  run_command('mkdir', '-p', import('fs').parent(link), check: true)
  run_command('ln', '-sfnr', meson.project_source_root() / source, link, check: true)
endforeach

way_up = []
foreach folder : pkgconfig_dir.split('/')
  way_up += '..'
endforeach
# The first is for plugins, which link against nothing, and the second for programs.
foreach name : ['imgfilter.pc', 'libimgfilter.pc']
  configure_file(input: name + '.in', output: name, install_dir: install_dirs['lib'] / 'pkgconfig',
    configuration: {
      'WAY_UP': '/'.join(way_up), 'BINDIR': bindir, 'INCLUDEDIR': get_option('includedir'),
      'LIBDIR': get_option('libdir'), 'PLUGIN_DIR': plugin_dir, 'VERSION': meson.project_version(),
      'CFLAGS': ' '.join(kernel_args)})
endforeach

if get_option('wheel')
  install_data('libimgfilter.ld', rename: 'libimgfilter.so', install_dir: install_dirs['lib'])
endif

custom_target(output: 'imgfilter.1', command: [find_program('../tools/man-page'), imgfilter],
              depends: plugins, capture: true, install: true, install_dir: install_dirs['man'] / 'man1')

install_data('completion/imgfilter-complete', install_dir: install_dirs['bin'], install_mode: 'rwxr-xr-x')
install_data('completion/imgfilter.bash', rename: 'imgfilter',
             install_dir: install_dirs['data'] / 'bash-completion' / 'completions')
install_data('completion/imgfilter.zsh', rename: '_imgfilter',
             install_dir: install_dirs['data'] / 'zsh' / 'site-functions')
