shipped_plugins += {'geometry': {
  'sources': files('alpha.c', 'average_table.c', 'averaging.c', 'bin.c', 'canvas_size.c', 'crop.c',
                   'flip.c', 'montage.c', 'plugin.c', 'resize.c', 'resizing.c', 'rotate.c',
                   'rotate_by.c', 'sampling.c', 'scale.c', 'translate.c'),
  'uses': ['painting'],
  'kernels': [
    'geometry/bin.c', 'geometry/large_bins.c', 'geometry/grid.c', 'geometry/mirror.c',
    'geometry/weight.c',
    'geometry/affine.cu', 'geometry/affine_cpu.c',
    'geometry/turn.cu', 'geometry/turn_cpu.c',
    'geometry/sample.c', 'geometry/sample.cu', 'geometry/sample_cpu.c',
    'geometry/average.c', 'geometry/average.cu', 'geometry/average_cpu.c',
  ],
  'tests': ['test_geometry.c', 'plain_geometry.c'],
}}
