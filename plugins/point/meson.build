shipped_plugins += {'point': {
  'sources': files('calculate.c', 'convert.c', 'gamma.c', 'math.c', 'plugin.c'),
  'uses': ['brightness', 'lookup', 'to_bytes'],
  'kernels': ['point/arithmetic.c', 'point/calculate.c', 'point/convert.c', 'point/gamma.c',
              'point/gamma_bytes.cu'],
  'tests': ['test_point.c', 'plain_point.c'],
}}
