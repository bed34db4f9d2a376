# Everything is built under $(BUILD). `make DEBUG=1 BUILD=build/debug` runs the verifiers between passes.
BUILD ?= build
# A plain build is for the user's python3. Tests and timings take the system's where there is one,
# as Debian's is optimised and sees Debian's pytest.
SYSTEM_PYTHON = $(if $(filter test e2e demo bench bench-sweep,$(MAKECMDGOALS)),$(wildcard /usr/bin/python3))
export PYTHON ?= $(or $(SYSTEM_PYTHON),python3)
CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu23 -Wall -Wextra -Werror -fPIC -fvisibility=hidden -ffp-contract=off
override CPPFLAGS += -Isrc -D_GNU_SOURCE $(if $(DEBUG),-DOL_DEBUG)
LIBS = -lgmp -lm -ldl

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

LAYERS = support host region lanes lanes/big backend_svp64 native native/kernels offload difftest
LIBRARY = $(BUILD)/libofflane.a
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT = $(BUILD)/tests/libsupport.a

.PHONY: all unit clean
.SECONDARY:
all: $(LIBRARY)

include $(wildcard mk/*.mk)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(call objects,$(LAYERS:%=src/%/*.c))
$(TEST_SUPPORT): $(call objects,tests/support/*.c)
$(LIBRARY) $(TEST_SUPPORT):
	@mkdir -p $(@D) && rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/tests/%.o: override CPPFLAGS += -Itests
$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(TEST_SUPPORT) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ -lcmocka -ljansson $(LIBS)

# Each report is printed whole, so that they can run side by side.
unit: $(UNIT_TESTS:%=%.run)
$(BUILD)/tests/%.run: $(BUILD)/tests/% all
	@$< >$<.log 2>&1; status=$$?; cat $<.log; exit $$status

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
