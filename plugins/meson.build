# For each plugin: its sources, the parts of common/ that it uses, its kernels by their path under
# kernels/, and the files of its test suite under tests/filters/.
shipped_plugins = {
  'copy': {'sources': files('copy.c')},
  'invert': {'sources': files('invert.c'), 'uses': ['extremes'], 'kernels': ['invert.c']},
}
subdir('common')
subdir('background')
subdir('binary')
subdir('color')
subdir('drawing')
subdir('formula')
subdir('geometry')
subdir('intensity')
subdir('kmeans')
subdir('linear')
subdir('particles')
subdir('point')
subdir('rank')
subdir('rank_3d')
subdir('stack')
subdir('volumes')

plugins = []
foreach name, plugin : shipped_plugins
  sources = plugin['sources']
  kernels = plugin.get('kernels', [])
  used = plugin.get('uses', [])
  foreach part_name, part : common_parts
    if part_name in used
      used += part.get('uses', [])
      sources += part.get('sources', [])
      kernels += part.get('kernels', [])
    endif
  endforeach
  kernel_files = []
  foreach kernel : kernels
    kernel_files += files('../kernels' / kernel)
    sources += kernel.endswith('.c') ? kernel_files[-1] : []
  endforeach
  if kernel_files.length() > 0
    sources += custom_target(input: kernel_files, output: name + '_modules.c',
                             depfile: name + '_modules.d', command: embed)
  endif
  plugins += shared_module(name, sources,
    name_prefix: '', gnu_symbol_visibility: 'hidden',
    include_directories: [public_include, kernel_include],
    dependencies: libm,
    install: true, install_dir: install_dirs['plugins'])
endforeach

# The program looks for its plugins relative to itself, in the build folder as when installed.
plugin_link = meson.project_build_root() / plugin_dir
run_command('mkdir', '-p', import('fs').parent(plugin_link), check: true)
run_command('ln', '-sfnr', meson.current_build_dir(), plugin_link, check: true)

plugin_index = custom_target(output: 'index', command: [find_program('../tools/plugin-index'), imgfilter],
  depends: plugins, capture: true, install: true, install_dir: install_dirs['plugins'])

# All that the program and the library load as they run.
run_time_files = [plugins, plugin_index, zip_module]
alias_target('product', imgfilter, run_time_files)
