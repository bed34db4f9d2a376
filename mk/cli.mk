# The `offlane` command.
all: $(BUILD)/offlane

$(BUILD)/offlane: $(call objects,src/cli/*.c) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ -ljansson $(LIBS)
