# What plugins share. Each plugin that names a part under 'uses' is linked with its own copy.
# A part may use the parts that are listed after it.
common_parts = {
  'volume_objects': {
    'uses': ['label_images'],
    'sources': files('volume_objects.c'),
    'kernels': ['common/volume_runs.c'],
  },
  'label_images': {
    'uses': ['objects', 'sort'],
    'sources': files('label_images.c'),
    'kernels': ['common/label_runs.c'],
  },
  'sort': {
    'uses': ['prefix_sums'],
    'sources': files('sort.c'),
    'kernels': ['common/radix_sort.c'],
  },
  'text': {
    'sources': files('font.c', 'text.c'),
    'kernels': ['common/glyphs.c'],
  },
  'objects': {
    'uses': ['prefix_sums'],
    'sources': files('objects.c'),
    'kernels': ['common/packing.cu', 'common/packing_cpu.c', 'common/runs.c'],
  },
  'prefix_sums': {
    'sources': files('prefix_sums.c'),
    'kernels': ['common/prefix_sum.c'],
  },
  'thresholds': {
    'uses': ['statistics', 'extremes'],
    'sources': files('threshold_bounds.c', 'threshold_entropy.c', 'threshold_fuzziness.c',
                     'threshold_methods.c', 'threshold_peaks.c', 'thresholds.c'),
    'kernels': ['common/turns.c', 'common/two_peaks.cu', 'common/two_peaks_cpu.c'],
  },
  'ranked_samples': {
    'uses': ['statistics'],
    'sources': files('ranked_samples.c'),
    'kernels': ['common/rank_choice.c', 'common/rank_search.cu', 'common/rank_search_cpu.c'],
  },
  'statistics': {
    'uses': ['brightness'],
    'sources': files('contrast_limits.c', 'histograms.c', 'statistics.c'),
    'kernels': ['common/add_row_sums.c', 'common/histogram.cu', 'common/histogram_cpu.c',
                'common/sum_rows.cu', 'common/sum_rows_cpu.c'],
  },
  'to_bytes': {'kernels': ['common/to_bytes.c']},
  'brightness': {'kernels': ['common/brightness.c']},
  'extremes': {'kernels': ['common/extremes.cu', 'common/extremes_cpu.c']},
  'painting': {'sources': files('painting.c'), 'kernels': ['common/paint.c']},
  'lookup': {'kernels': ['common/lookup.c']},
  'number_lists': {'sources': files('number_lists.c')},
  'transposing': {'kernels': ['common/transpose.c']},
}
