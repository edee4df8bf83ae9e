shipped_plugins += {'background': {
  'sources': files('background.c'),
  'kernels': ['background/ball.cu', 'background/ball_cpu.c', 'background/brightness.c'],
  'tests': ['test_background.c', 'plain_background.c', 'plain_image.c'],
}}
