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

compiling = {'gnu_symbol_visibility': 'hidden',
             'include_directories': [public_include, kernel_include]}

# By the name of a part or a plugin: what the C compiler gets, and what the GPU's module is made of.
c_files = {}
kernel_files = {}
foreach name, listed : common_parts + shipped_plugins
  sources = listed.get('sources', [])
  kernels = []
  foreach kernel : listed.get('kernels', [])
    kernels += files('../kernels' / kernel)
    sources += kernel.endswith('.c') ? kernels[-1] : []
  endforeach
  c_files += {name: sources}
  kernel_files += {name: kernels}
endforeach

part_libraries = {}
foreach name : common_parts.keys()
  part_libraries += {name: static_library(name, c_files[name], kwargs: compiling)}
endforeach

plugins = []
foreach name, plugin : shipped_plugins
  sources = c_files[name]
  kernels = kernel_files[name]
  libraries = []
  used = plugin.get('uses', [])
  foreach part_name, part : common_parts
    if part_name in used
      used += part.get('uses', [])
      kernels += kernel_files[part_name]
      libraries += part_libraries[part_name]
    endif
  endforeach
  if kernels.length() > 0
    sources += custom_target(input: kernels, output: name + '_modules.c',
                             depfile: name + '_modules.d', command: embed)
  endif
  plugins += shared_module(name, sources, link_whole: libraries, dependencies: libm,
    name_prefix: '', install: true, install_dir: install_dirs['plugins'], kwargs: compiling)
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
