shipped_plugins += {'geometry': {
  'sources': files('plugin.c', 'crop.c', 'orientation.c', 'resize.c', 'sampling.c', 'averaging.c',
                   'average_table.c'),
  'kernels': [
    'geometry/mirror.c',
    'geometry/turn.cu', 'geometry/turn_cpu.c',
    'geometry/sample.c', 'geometry/sample.cu', 'geometry/sample_cpu.c',
    'geometry/average.c', 'geometry/average.cu', 'geometry/average_cpu.c',
  ],
  'tests': ['test_geometry.c', 'plain_resize.c', 'plain_image.c'],
}}
