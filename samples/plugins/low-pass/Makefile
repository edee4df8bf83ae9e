CFLAGS ?= -O3
CUDA ?= /usr/local/cuda
EMBED := $(shell pkg-config --variable=embed imgfilter)

# cuFFT keeps memory for as long as the process lasts, so the plugin is never unloaded.
low-pass.so: filter.c kernels.c modules.c
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden -isystem $(CUDA)/include -o $@ $^ \
		$(shell pkg-config --cflags --libs imgfilter) \
		-L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64 -Wl,-z,nodelete -lcufft -lcudart

modules.c: kernels.c
	$(EMBED) -o $@ $^
