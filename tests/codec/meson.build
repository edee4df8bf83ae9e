reference_png = files('reference_png.c')
reference_jpeg = files('reference_jpeg.c')
device_reading = files('device_reading.c')
device_inflating = files('device_inflating.c')

foreach name : ['csv_reader', 'deflate', 'metadata', 'png_stream', 'round_trip', 'tiff']
  host_suites += {name: files('test_' + name + '.c')}
endforeach
host_suites += {'png': files('test_png.c', 'random_png.c') + reference_png}
host_suites += {'jpeg': files('test_jpeg.c') + reference_jpeg}
device_suites += {
  'jpeg_read': files('test_jpeg_read.c') + reference_jpeg + device_reading,
  'device_write': files('test_device_write.c') + reference_png,
  'png_read': files('test_png_read.c', 'random_png.c') + device_reading,
  'png_inflate': files('test_png_inflate.c') + device_inflating,
}
