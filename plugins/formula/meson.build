shipped_plugins += {'formula': {
  'sources': files('compile.c', 'formula.c', 'parse.c', 'slice_statistics.c', 'tokens.c'),
  'uses': ['statistics', 'lookup'],
  'kernels': ['formula/digits.c', 'formula/evaluate.c'],
}}
