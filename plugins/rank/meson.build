rank_kernels = ['rank/keep.c', 'rank/local_otsu.c', 'rank/local_threshold.c',
                'rank/small_disc_cpu.c']
foreach name : ['float_moments', 'local_moments', 'min_max', 'moments', 'network', 'sorted_tiles']
  rank_kernels += ['rank' / name + '.cu', 'rank' / name + '_cpu.c']
endforeach

shipped_plugins += {'rank': {
  'sources': files('discs.c', 'local_threshold.c', 'medians.c', 'moment_masks.c', 'networks.c',
                   'rank.c', 'top_hat.c'),
  'uses': ['statistics', 'extremes'],
  'kernels': rank_kernels,
  'tests': ['test_rank.c', 'plain_rank.c'],
}}
