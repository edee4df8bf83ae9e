shipped_plugins += {'binary': {
  'sources': files('binary.c', 'distance_map.c', 'fill_holes.c', 'morphology.c', 'watershed.c'),
  'uses': ['labels'],
  'kernels': ['binary/morphology.c',
              'binary/distance.c', 'binary/distance.cu', 'binary/distance_cpu.c',
              'binary/watershed.c', 'binary/watershed.cu'],
  'tests': ['test_binary.c', 'masks.c', 'plain_binary.c', 'plain_watershed.c'],
}}
