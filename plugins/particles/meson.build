shipped_plugins += {'particles': {
  'sources': files('image.c', 'measure.c', 'particles.c', 'table.c'),
  'uses': ['labels', 'extremes'],
  'kernels': ['particles/outline.c', 'particles/overlay.c', 'particles/sums.c'],
  'tests': ['test_particles.c', 'masks.c', 'plain_particles.c'],
}}
