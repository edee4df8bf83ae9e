host_sources += files(
  'bands.c', 'codec.c', 'csv_reader.c', 'decoder.c', 'deflate.c', 'encoder.c', 'exif.c',
  'format.c', 'huffman.c', 'input_file.c', 'job.c', 'signature.c',
  'jpeg/decompressor.c', 'jpeg/errors.c', 'jpeg/read.c', 'jpeg/read_pixels.c', 'jpeg/write.c',
  'jpeg/read_device.c', 'jpeg/scan_pieces.c', 'jpeg/scan_tables.c',
  'pixels/appearance.c', 'pixels/interleave.c', 'pixels/orientation.c', 'pixels/palette.c',
  'pixels/palette_kind.c', 'pixels/unpack.c',
  'png/chunks.c', 'png/filters.c', 'png/image_stream.c', 'png/inflater.c', 'png/read.c',
  'png/read_fast.c', 'png/speculation.c', 'png/unfilter.c', 'png/write.c')
subdir('roi')
subdir('tiff')
host_sources += files(
  'jpeg/compressor.c', 'jpeg/write_device.c', 'pieces.c', 'png/header.c', 'png/inflate_device.c',
  'png/read_device.c', 'png/write_device.c')

foreach library : ['expat', 'libisal', 'libjpeg', 'libpng', 'libtiff-4', 'zlib']
  host_deps += dependency(library, include_type: 'system')
endforeach

# Each program is a GPU module of its own, so that a run loads only those that it uses.
codec_kernels = []
foreach name, kernels : codec_programs
  sources = [custom_target(input: kernels['gpu'], output: name + '_modules.c',
                           depfile: name + '_modules.d', command: embed), kernels['cpu']]
  codec_kernels += static_library(name, sources, c_args: '-Dimf_modules=@0@_modules'.format(name),
                                  include_directories: [public_include, kernel_include])
endforeach
