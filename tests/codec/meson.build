reference_png = files('reference_png.c')

foreach name : ['csv_reader', 'jpeg', 'metadata', 'png_stream', 'round_trip', 'tiff']
  host_suites += {name: files('test_' + name + '.c', 'files.c')}
endforeach
host_suites += {'png': files('test_png.c', 'files.c') + reference_png}
