reference_png = files('reference_png.c')
reference_jpeg = files('reference_jpeg.c')
device_reading = files('device_reading.c')
device_inflating = files('device_inflating.c')

foreach name : ['csv_reader', 'metadata', 'png_stream', 'round_trip', 'tiff']
  host_suites += {name: files('test_' + name + '.c', 'files.c')}
endforeach
host_suites += {'deflate': files('test_deflate.c')}
host_suites += {'png': files('test_png.c', 'files.c', 'random_png.c') + reference_png}
host_suites += {'jpeg': files('test_jpeg.c', 'files.c') + reference_jpeg}
device_suites += {
  'jpeg_read': files('test_jpeg_read.c', 'codec_device.c', 'files.c') + reference_jpeg
               + device_reading}
device_suites += {
  'device_write': files('test_device_write.c', 'codec_device.c', 'files.c') + reference_png}
device_suites += {
  'png_read': files('test_png_read.c', 'codec_device.c', 'files.c', 'random_png.c') + device_reading}
device_suites += {
  'png_inflate': files('test_png_inflate.c', 'codec_device.c', 'files.c') + device_inflating}
