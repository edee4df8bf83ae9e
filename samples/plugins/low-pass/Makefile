CFLAGS ?= -O3
CUDA ?= /usr/local/cuda
EMBED := $(shell pkg-config --variable=embed imgfilter)

low-pass.so: filter.c kernels.c modules.c
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden -isystem $(CUDA)/include -o $@ $^ \
		$(shell pkg-config --cflags --libs imgfilter) \
		-L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64 -lcufft -lcudart

modules.c: kernels.c
	$(EMBED) -o $@ $^
