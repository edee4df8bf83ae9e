host_sources += files('csv_table.c', 'file_run.c', 'output_names.c', 'report.c', 'sequence.c')
