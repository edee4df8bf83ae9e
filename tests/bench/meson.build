executable('bench_codecs', 'codecs.c', dependencies: host)
