shipped_plugins += {'color': {
  'sources': files('apply_lut.c', 'color_stack.c', 'composite.c', 'deconvolution.c',
                   'display_range.c', 'lut.c', 'luts.c', 'merge_channels.c', 'plugin.c',
                   'stack_to_rgb.c'),
  'uses': ['lookup', 'number_lists'],
  'kernels': ['color/add_channels.cu', 'color/add_channels_cpu.c', 'color/spaces.c',
              'color/stains.c'],
}}
