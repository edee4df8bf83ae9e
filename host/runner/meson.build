host_sources += files(
  'attempt.c', 'chain.c', 'chores.c', 'engine.c', 'file_run.c', 'frame.c', 'input.c',
  'named_images.c', 'pipeline.c', 'plan.c', 'report.c', 'selection.c', 'start_time.c', 'step.c',
  'sweep_names.c', 'table.c', 'workpiece.c')

chores = files('../../kernels/chores/chores.c')
host_sources += [chores, files('../../kernels/common/extremes_cpu.c')]
host_sources += custom_target(input: [chores, '../../kernels/common/extremes.cu'],
                              output: 'chores_modules.c', depfile: 'chores_modules.d', command: embed)
