shipped_plugins += {'geometry': {
  'sources': files('average_table.c', 'averaging.c', 'crop.c', 'flip.c', 'plugin.c', 'resize.c',
                   'rotate.c', 'sampling.c'),
  'kernels': [
    'geometry/mirror.c', 'geometry/weight.c',
    'geometry/turn.cu', 'geometry/turn_cpu.c',
    'geometry/sample.c', 'geometry/sample.cu', 'geometry/sample_cpu.c',
    'geometry/average.c', 'geometry/average.cu', 'geometry/average_cpu.c',
  ],
  'tests': ['test_geometry.c', 'plain_resize.c', 'plain_image.c'],
}}
