shipped_plugins += {'particles': {
  'sources': files('analysis.c', 'colocalize.c', 'columns.c', 'ellipse.c', 'holes.c', 'measure.c',
                   'overlay.c', 'particles.c', 'plugin.c', 'portions.c', 'profile.c', 'regions.c',
                   'roi_outline.c', 'rows.c', 'selection_runs.c', 'summary.c', 'values.c',
                   'large_moments.c', 'particles_3d.c', 'regions_3d.c', 'volume_table.c'),
  'uses': ['label_images', 'lookup', 'text', 'thresholds', 'volume_labels'],
  'kernels': ['particles/colocalize.c', 'particles/holes.c', 'particles/outline.c',
              'particles/overlay.c', 'particles/profile.c', 'particles/ranks.c',
              'particles/regions.c', 'particles/small_mask.c', 'particles/sums.c',
              'particles/volume_sums.c', 'particles/walks.c'],
  'tests': ['test_particles.c', 'test_measurements.c', 'test_movies.c', 'masks.c',
            'plain_particles.c', 'varied_images.c'],
}}
