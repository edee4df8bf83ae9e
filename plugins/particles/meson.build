shipped_plugins += {'particles': {
  'sources': files('image.c', 'measure.c', 'particles.c', 'table.c', '../labels/labels.c'),
  'kernels': ['labels/bits.c', 'labels/runs.c',
              'labels/prefix_sum.c', 'labels/prefix_sum.cu', 'labels/prefix_sum_cpu.c',
              'extremes/extremes.cu', 'extremes/extremes_cpu.c',
              'particles/outline.c', 'particles/overlay.c', 'particles/sums.c'],
  'tests': ['test_particles.c', 'masks.c', 'plain_particles.c'],
}}
