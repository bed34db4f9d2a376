# The simulator's benchmark.
.PHONY: bench-simulator
bench-simulator: $(BUILD)/bench/simulator
	$<

$(BUILD)/bench/simulator: $(BUILD)/obj/bench/simulator.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ $(LIBS)
