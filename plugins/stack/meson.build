shipped_plugins += {'stack': {
  'sources': files('channel.c', 'plugin.c', 'projections.c', 'z_project.c'),
  'uses': ['extremes'],
  'kernels': ['stack/median.cu', 'stack/median_cpu.c', 'stack/running.c'],
  'tests': ['test_stack.c', 'varied_images.c'],
}}
