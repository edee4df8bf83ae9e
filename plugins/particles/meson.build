shipped_plugins += {'particles': {
  'sources': files('analysis.c', 'colocalize.c', 'columns.c', 'ellipse.c', 'holes.c',
                   'labels.c', 'large_moments.c', 'measure.c', 'measurements.c', 'overlay.c',
                   'particles.c', 'particles_3d.c', 'plugin.c', 'portions.c', 'profile.c',
                   'regions.c', 'regions_3d.c', 'roi_outline.c', 'rows.c', 'run_batches.c',
                   'selection_runs.c', 'summary.c', 'values.c', 'volume_table.c'),
  'uses': ['label_images', 'lookup', 'number_lists', 'ranked_samples', 'text', 'thresholds',
           'volume_objects'],
  'kernels': ['particles/colocalize.c', 'particles/holes.c', 'particles/outline.c',
              'particles/overlay.c', 'particles/profile.c', 'particles/ranks.c',
              'particles/regions.c', 'particles/small_mask.c', 'particles/sums.c',
              'particles/volume_sums.c', 'particles/walks.c'],
  'tests': ['test_particles.c', 'test_measurements.c', 'test_movies.c', 'plain_particles.c'],
}}
