# What another plugin lists in order to call find_contrast_limits.
contrast_limits_sources = files('contrast_limits.c', 'statistics.c')
contrast_limits_kernels = [
  'intensity/histogram.cu', 'intensity/histogram_cpu.c',
  'intensity/sum_rows.cu', 'intensity/sum_rows_cpu.c', 'point/brightness.c']

shipped_plugins += {'intensity': {
  'sources': contrast_limits_sources + files(
    'enhance_contrast.c', 'measure.c', 'plugin.c', 'threshold.c', 'threshold_entropy.c',
    'threshold_methods.c'),
  'kernels': contrast_limits_kernels + [
    'extremes/extremes.cu', 'extremes/extremes_cpu.c', 'intensity/levels.c', 'point/lookup.c'],
  'tests': ['test_intensity.c', 'varied_images.c'],
}}
