shipped_plugins += {'intensity': {
  'sources': files('enhance_contrast.c', 'plugin.c', 'threshold.c'),
  'uses': ['thresholds', 'lookup'],
  'kernels': ['intensity/levels.c'],
  'tests': ['test_intensity.c', 'varied_images.c'],
}}
