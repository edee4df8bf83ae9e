kernel_include = include_directories('.')
