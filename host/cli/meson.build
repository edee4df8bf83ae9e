cli_sources = files(
  'batch.c', 'bench.c', 'check.c', 'commands.c', 'destinations.c', 'diagnosis.c', 'doctor.c', 'help.c',
  'help_filter.c', 'info.c', 'list.c', 'main.c', 'new.c', 'options.c', 'run.c', 'sequence_folder.c', 'signals.c')

# `new` writes the files of the tested sample.
sample = configuration_data()
foreach name : ['filter.c', 'kernels.c', 'meson.build']
  text = import('fs').read('../../samples/plugins/sepia' / name)
  sample.set_quoted('SAMPLE_' + name.underscorify().to_upper(),
                    text.replace('\\', '\\\\').replace('\n', '\\n'))
endforeach
cli_sources += configure_file(output: 'sample.h', configuration: sample)
