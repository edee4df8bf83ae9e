shipped_plugins += {
  'kmeans': {
    'sources': files('kmeans.c', 'color_list.c', 'fit.c', 'model.c', 'points.c', 'results.c',
                     'seed.c', 'stack.c'),
    'kernels': ['kmeans/sample.c', 'kmeans/colors_cpu.c', 'kmeans/colors.cu', 'kmeans/paint.c',
                'kmeans/reseed.c', 'kmeans/search.c', 'kmeans/summarise.c', 'kmeans/tally.c',
                'kmeans/layers.c'],
    'tests': ['test_kmeans.c', 'plain_kmeans.c'],
  },
}
