# The codecs' programs: for each, the files compiled for the GPU and those compiled for the CPU.
# The names of a program's kernels start with its own.
codec_programs = {}

jpeg_read = files('jpeg_read_color.c', 'jpeg_read_huffman.c', 'jpeg_read_idct.c')
codec_programs += {'jpeg_read': {'gpu': jpeg_read, 'cpu': jpeg_read}}

jpeg_write = files('jpeg_write.c')
codec_programs += {'jpeg_write': {'gpu': jpeg_write, 'cpu': jpeg_write}}

png_write = files('png_write_deflate.c', 'png_write_rows.c')
codec_programs += {'png_write': {'gpu': png_write, 'cpu': png_write}}

png_read = files('png_read.c', 'png_read_pieces.c', 'png_read_references.c')
codec_programs += {'png_read': {'gpu': png_read, 'cpu': png_read}}
