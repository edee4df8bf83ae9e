rank_kernels = ['rank/keep.c', 'rank/small_disc_cpu.c']
foreach name : ['float_moments', 'min_max', 'moments', 'network', 'sorted_tiles']
  rank_kernels += ['rank' / name + '.cu', 'rank' / name + '_cpu.c']
endforeach

shipped_plugins += {'rank': {
  'sources': files('medians.c', 'networks.c', 'rank.c'),
  'uses': ['statistics'],
  'kernels': rank_kernels,
  'tests': ['test_rank.c', 'plain_rank.c', 'plain_image.c'],
}}
