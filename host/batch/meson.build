host_sources += files(
  'batch.c', 'budget.c', 'child.c', 'fingerprint.c', 'flush.c', 'hazards.c', 'inputs.c',
  'journal.c', 'ledger.c', 'name_list.c', 'outputs.c', 'plan.c', 'progress.c', 'records.c',
  'search.c', 'state_folder.c', 'supervisor.c', 'worker.c', 'worker_file.c')
