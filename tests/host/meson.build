host_suites += {
  'base': files('test_base.c'),
  'gpu_codecs': files('test_gpu_codecs.c', 'fake_gpu.c'),
  'fallback': files('test_fallback.c', 'fake_gpu.c'),
  'ladder': files('test_ladder.c'),
  'migration': files('test_migration.c', 'fake_gpu.c'),
}
device_suites += {
  'attempt': files('test_attempt.c'),
  'graph': files('test_graph.c', 'fake_gpu.c'),
  'sizes': files('test_sizes.c'),
}

# The mock defines every CUDA call that the back end makes, so the linker takes none of the Runtime.
if have_cuda
  with_cuda_headers = cudart.partial_dependency(compile_args: true)
  cards = executable('test_cards', 'test_cards.c', 'mock_cuda.c',
                     dependencies: [support, with_cuda_headers])
  test('cards', cards, suite: 'unit')
  executable('imgfilter_on_mock', 'mock_cuda.c', 'mock_machine.c', include_directories: '..',
             objects: imgfilter.extract_all_objects(recursive: false),
             dependencies: [host, with_cuda_headers])
endif
