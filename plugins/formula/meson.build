shipped_plugins += {'formula': {
  'sources': files('compile.c', 'formula.c', 'parse.c', 'slice_statistics.c', 'tokens.c'),
  'uses': ['ranked_samples', 'lookup'],
  'kernels': ['formula/evaluate.c'],
}}
