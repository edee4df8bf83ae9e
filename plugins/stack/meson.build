shipped_plugins += {'stack': {
  'sources': files('bleach_correction.c', 'channel.c', 'concatenate.c', 'hyperstack.c', 'plugin.c',
                   'projections.c', 'set_scale.c', 'substack.c', 'z_project.c'),
  'uses': ['extremes', 'painting'],
  'kernels': ['stack/bleaching.c', 'stack/median.cu', 'stack/median_cpu.c', 'stack/running.c'],
  'tests': ['test_stack.c', 'test_joined_slices.c'],
}}
