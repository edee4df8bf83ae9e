shipped_plugins += {'binary': {
  'sources': files('binary.c', 'distance_map.c', 'fill_holes.c', 'flood.c', 'morphology.c',
                   'summits.c', 'terrain.c', 'watershed.c'),
  'uses': ['labels'],
  'kernels': ['binary/basins.c',
              'binary/distance.c', 'binary/distance.cu', 'binary/distance_cpu.c',
              'binary/flood.c', 'binary/flood.cu', 'binary/morphology.c', 'binary/search.cu',
              'binary/summits.c', 'binary/terrain.c', 'binary/watershed.c'],
  'tests': ['test_binary.c', 'masks.c', 'plain_binary.c', 'plain_watershed.c'],
}}
