shipped_plugins += {'drawing': {
  'sources': files('fill.c', 'paste.c', 'plugin.c', 'scale_bar.c'),
  'uses': ['painting', 'text'],
  'kernels': ['drawing/fill.c'],
}}
