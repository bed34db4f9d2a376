# OpenMP, as a plugin: see src/support/threads.h.
THREADS = $(BUILD)/offlane-threads.so
all: $(THREADS)
$(UNIT_TESTS): | $(THREADS)

$(BUILD)/obj/src/threads/%.o: override CFLAGS += -fopenmp
$(THREADS): $(call objects,src/threads/*.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -fopenmp -shared $^ -o $@
