device_suites += {
  'library': files('arrays.c', 'test_arrays.c', 'test_library.c', 'test_results.c', '../host/fake_gpu.c'),
}

if have_cuda
  on_mock = executable('test_library_on_mock', 'test_on_mock.c', '../host/mock_cuda.c',
                       dependencies: [support, cudart.partial_dependency(compile_args: true)])
  test('library on the mock', on_mock, suite: 'unit')
endif

# It lies one folder deeper than the others, so that no plugins can be found from its own path.
embedding = executable('test_embedding', 'test_embedding.c', include_directories: public_include,
  dependencies: [check, dependency('libtiff-4'), dependency('threads'), cc.find_library('dl')])
test('embedding', embedding, args: libimgfilter, depends: plugins, suite: 'unit', timeout: 900)
