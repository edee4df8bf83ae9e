shipped_plugins += {'intensity': {
  'sources': files(
    'enhance_contrast.c', 'measure.c', 'plugin.c', 'threshold.c', 'threshold_entropy.c',
    'threshold_methods.c'),
  'uses': ['statistics', 'extremes', 'lookup'],
  'kernels': ['intensity/levels.c'],
  'tests': ['test_intensity.c', 'varied_images.c'],
}}
