shipped_plugins += {'binary': {
  'sources': files('cutouts.c', 'distance_map.c', 'distances.c', 'enlarge.c', 'expand_labels.c',
                   'fill_holes.c', 'find_maxima.c', 'flood.c', 'morphology.c',
                   'ordered_summits.c', 'plugin.c', 'segment.c', 'skeletonize.c', 'summits.c',
                   'terrain.c', 'thin_flood.c', 'voronoi.c', 'watershed.c'),
  'uses': ['extremes', 'objects', 'sort'],
  'kernels': ['binary/basins.c', 'binary/cutout_extents.c', 'binary/cutouts.c',
              'binary/distance.c', 'binary/distance.cu', 'binary/distance_cpu.c',
              'binary/flood.c', 'binary/levels.c', 'binary/maxima.c', 'binary/morphology.c',
              'binary/near_labels.c', 'binary/nearest.c', 'binary/search.cu', 'binary/segment.c',
              'binary/summits.c', 'binary/terrain.c', 'binary/thinning.c', 'binary/watershed.c'],
  'tests': ['test_binary.c', 'test_maxima.c', 'plain_binary.c', 'plain_watershed.c'],
}}
