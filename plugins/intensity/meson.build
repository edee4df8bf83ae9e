shipped_plugins += {'intensity': {
  'sources': files('auto_threshold.c', 'clahe.c', 'enhance_contrast.c', 'equalize.c',
                   'foreground.c', 'plugin.c', 'slice_limits.c', 'threshold.c',
                   'value_histograms.c'),
  'uses': ['ranked_samples', 'thresholds', 'lookup', 'to_bytes'],
  'kernels': ['intensity/clahe.c', 'intensity/clahe_cpu.c', 'intensity/clahe_each_pixel.c',
              'intensity/clahe_fine_grid.c', 'intensity/clahe_grid.c', 'intensity/levels.c',
              'intensity/plane_values.c'],
  'tests': ['test_intensity.c', 'test_levels.c', 'plain_clahe.c'],
}}
