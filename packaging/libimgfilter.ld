/* A linker script, in place of the symbolic link that a wheel cannot hold. */
INPUT(libimgfilter.so.1)
