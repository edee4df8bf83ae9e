host_sources += files(
  'attempt.c', 'branches.c', 'cache.c', 'call_job.c', 'chain.c', 'devices.c', 'dispatch.c',
  'execute.c', 'frame.c', 'group.c', 'mask_advice.c', 'migration.c', 'output.c', 'parse.c', 'path_template.c',
  'pixel_ops.c', 'plan.c', 'pull.c', 'queues.c', 'range.c', 'reader.c', 'reads.c', 'resources.c',
  'roi_places.c', 'roi_selection.c', 'run.c', 'selection.c', 'setup.c', 'shared_images.c', 'sources.c', 'spill.c', 'sweep.c',
  'table.c', 'words.c')

pixel_ops = files('../../kernels/graph/pixel_ops.c')
host_sources += [pixel_ops, files('../../kernels/common/extremes_cpu.c')]
host_sources += custom_target(input: [pixel_ops, '../../kernels/common/extremes.cu'],
                              output: 'graph_modules.c', depfile: 'graph_modules.d', command: embed)
