# For each: its sources, its kernels, the options they are embedded with, and compiler flags.
invert_kernel = files('../../kernels/invert.c')
recipes = {
  'damaged_modules': {'sources': files('negate.c', 'damaged_modules.c') + invert_kernel},
  'future_abi': {'sources': files('future_abi.c')},
  'misdeclared': {'sources': files('misdeclared.c')},
  'mistakes': {'sources': files('mistakes.c'), 'kernels': files('mistakes_kernels.c')},
  'misuses': {'sources': files('misuses.c')},
  'not_a_plugin': {'sources': files('not_a_plugin.c')},
  'other_cubin': {'sources': files('negate.c'), 'kernels': invert_kernel,
                  'embed': ['--cubin=sm_80', '--no-source', '--ptx=none']},
  'other_cubin_and_ptx': {'sources': files('negate.c'), 'kernels': invert_kernel,
                          'embed': ['--cubin=sm_80', '--no-source']},
  'second_invert': {'sources': files('negate.c') + invert_kernel, 'flags': ['-DFILTER_NAME="invert"']},
  'without_nvcc': {'sources': files('negate.c'), 'kernels': invert_kernel, 'embed': ['--no-nvcc']},
}

foreach name, recipe : recipes
  sources = recipe['sources']
  if 'kernels' in recipe
    sources += recipe['kernels']
    sources += custom_target(input: recipe['kernels'], output: name + '_modules.c',
                             depfile: name + '_modules.d', command: embed_base + recipe.get('embed', []))
  endif
  test_plugins += shared_module(name, sources, name_prefix: '', c_args: recipe.get('flags', []),
                                include_directories: public_include, dependencies: libm)
endforeach

test_plugins += shared_module('failing_malloc', 'failing_malloc.c', name_prefix: '',
                              dependencies: cc.find_library('dl'), override_options: 'b_sanitize=none')

subdir('probes')
subdir('check')
subdir('batch')
