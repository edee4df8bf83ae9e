shipped_plugins += {'linear': {
  'sources': files('plugin.c', 'gaussian.c', 'blur.c', 'gaussian_weights.c', 'three_by_three.c',
                   'convolve.c', 'kernel_text.c'),
  'kernels': [
    'linear/float_rows_cpu.c', 'linear/gaussian_line_cpu.c',
    'linear/gaussian_direct.cu', 'linear/gaussian_direct_cpu.c',
    'linear/gaussian_scaled.cu', 'linear/gaussian_scaled_cpu.c',
    'linear/three_by_three.cu', 'linear/three_by_three_cpu.c',
    'linear/convolve.cu', 'linear/convolve_cpu.c',
  ],
  'tests': ['test_linear.c', 'plain_gaussian.c', 'plain_convolve.c', 'plain_image.c'],
}}
