host_suites += {
  'base': files('test_base.c'),
  'gpu_codecs': files('test_gpu_codecs.c', 'fake_gpu.c', '../codec/files.c'),
  'fallback': files('test_fallback.c', 'fake_gpu.c'),
  'ladder': files('test_ladder.c'),
}
device_suites += {
  'attempt': files('test_attempt.c'),
  'graph': files('test_graph.c', 'fake_gpu.c'),
  'sizes': files('test_sizes.c'),
}

# The mock defines every CUDA call that the back end makes, so the linker takes none of the Runtime.
if have_cuda
  cards = executable('test_cards', 'test_cards.c', 'mock_cuda.c',
                     dependencies: [support, cudart.partial_dependency(compile_args: true)])
  test('cards', cards, suite: 'unit')
endif
