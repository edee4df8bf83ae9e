linear_kernels = ['linear/float_rows_cpu.c', 'linear/gaussian_floats.c',
                  'linear/gaussian_line_cpu.c']
foreach name : ['gaussian_direct', 'gaussian_narrow', 'gaussian_flatten', 'gaussian_restore',
                'gaussian_columns', 'three_by_three', 'convolve']
  linear_kernels += ['linear' / name + '.cu', 'linear' / name + '_cpu.c']
endforeach

shipped_plugins += {'linear': {
  'sources': files('plugin.c', 'gaussian.c', 'blur.c', 'gaussian_weights.c', 'three_by_three.c',
                   'gaussian_3d.c', 'blur_columns.c', 'convolve.c', 'kernel_text.c'),
  'uses': ['transposing'],
  'kernels': linear_kernels,
  'tests': ['test_linear.c', 'plain_convolve.c'],
}}
