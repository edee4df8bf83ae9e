host_sources += files(
  'array.c', 'array_copy.c', 'array_sink.c', 'array_source.c', 'axes.c', 'chain.c', 'columns.c',
  'context.c', 'entry.c', 'execute.c', 'files.c',
  'result_array.c', 'run.c', 'run_results.c', 'workspace.c')
