device_suites += {
  'library': files('arrays.c', 'test_arrays.c', 'test_library.c', 'test_results.c', '../host/fake_gpu.c'),
}

if have_cuda
  on_mock = executable('test_library_on_mock', 'test_on_mock.c', '../host/mock_cuda.c',
                       dependencies: [support, cudart.partial_dependency(compile_args: true)])
  test('library on the mock', on_mock, suite: 'unit')
endif
