CFLAGS ?= -O3
EMBED := $(shell pkg-config --variable=embed imgfilter)

census.so: filter.c kernels.c modules.c
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden -o $@ $^ $(shell pkg-config --cflags --libs imgfilter)

modules.c: kernels.c
	$(EMBED) -o $@ $^
