host_suites += {
  'base': files('test_base.c'),
  'fallback': files('test_fallback.c', 'fake_gpu.c'),
  'ladder': files('test_ladder.c'),
}
device_suites += {'runner': files('test_runner.c'), 'sizes': files('test_sizes.c')}
