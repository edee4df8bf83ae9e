shipped_plugins += {'rank_3d': {
  'sources': files('rank_3d.c', 'bit_planes.c', 'extremes.c', 'medians.c', 'window.c'),
  'kernels': ['rank_3d/median.cu', 'rank_3d/median_network.cu', 'rank_3d/median_cpu.c',
              'rank_3d/min_max.cu', 'rank_3d/min_max_cpu.c', 'rank_3d/moments.c'],
}}
