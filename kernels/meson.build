kernel_include = include_directories('.')
subdir('codec')

# The library's arrays are read and written as a codec's pixels are.
array = files('array/copy.c', 'array/rows.c')
codec_programs += {'array': {'gpu': array + files('array/join.cu'),
                             'cpu': array + files('array/join_cpu.c')}}
