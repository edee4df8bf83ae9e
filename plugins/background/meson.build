shipped_plugins += {'background': {
  'sources': files('background.c', 'ball.c', 'paraboloid.c'),
  'uses': ['statistics'],
  'kernels': ['background/ball.cu', 'background/ball_cpu.c', 'background/brightness.c',
              'background/paraboloid.c', 'background/paraboloid_slide.c',
              'background/unsmoothed.c'],
  'tests': ['test_background.c', 'plain_background.c'],
}}
