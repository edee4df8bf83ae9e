kernel_include = include_directories('.')
subdir('codec')
