device_suites += {
  'library': files('arrays.c', 'test_library.c', 'test_arrays.c', 'test_results.c', '../host/fake_gpu.c'),
}
