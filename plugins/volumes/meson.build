shipped_plugins += {'volumes': {
  'sources': files('plugin.c', 'distance_map.c', 'distances.c', 'fill_holes.c', 'reslice.c',
                   'voxel_sets.c', 'watershed.c'),
  'uses': ['painting', 'transposing', 'volume_objects'],
  'kernels': ['volumes/distance.c', 'volumes/holes.c', 'volumes/voxels.c', 'volumes/watershed.c'],
  'tests': ['test_volumes.c', 'plain_volume_filters.c', 'plain_volume_masks.c'],
}}
