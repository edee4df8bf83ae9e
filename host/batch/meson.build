host_sources += files(
  'batch.c', 'boot_id.c', 'budget.c', 'child.c', 'conflicts.c', 'fingerprint.c', 'flush.c',
  'hash.c', 'inputs.c', 'journal.c', 'lossless.c', 'name_list.c', 'old_records.c', 'output_log.c',
  'outputs.c', 'overwrite.c', 'plan.c', 'progress.c', 'records.c', 'results.c', 'search.c',
  'state_folder.c', 'supervisor.c', 'worker.c', 'worker_file.c', 'write_back.c')
