host_sources += files(
  'cases.c', 'check.c', 'compare.c', 'dry_run.c', 'examine.c', 'inexact_calls.c', 'rungs.c',
  'specimen.c', 'trial.c', 'verdict.c', 'watch.c', 'zones.c')
