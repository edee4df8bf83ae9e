host_sources += files(
  'cases.c', 'check.c', 'check_filter.c', 'checker.c', 'compare.c', 'guards.c', 'inexact_calls.c',
  'mock_gpu.c', 'rungs.c', 'test_image.c', 'verdict.c', 'wrapper.c')
