host_sources += files(
  'cases.c', 'check.c', 'compare.c', 'examine.c', 'rungs.c', 'specimen.c', 'trial.c', 'verdict.c',
  'watch.c', 'zones.c')
