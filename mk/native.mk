# The native device's translator: a plugin with the parts of LLVM that it needs linked in, which
# loads in a sixth of the time that libLLVM.so takes. Without LLVM the other devices still work.
LLVM_CONFIG ?= $(firstword $(shell command -v llvm-config) \
    $(lastword $(sort $(wildcard /usr/bin/llvm-config-[0-9][0-9]))))
PLUGIN = $(BUILD)/offlane-llvm.so
PLUGIN_OBJECTS = $(call objects,src/native/llvm/*.c src/support/*.c src/backend_svp64/isa.c \
    src/backend_svp64/encode.c)
LLVM_PARTS = x86codegen x86asmparser passes

# The shared library will do where the static ones are not installed.
LLVM_LIBS = $(shell $(LLVM_CONFIG) --link-static --ldflags --libs $(LLVM_PARTS) 2>/dev/null && \
    $(LLVM_CONFIG) --link-static --system-libs | tr ' ' '\n' | grep -Ev 'z3|xml2' || \
    $(LLVM_CONFIG) --ldflags --libs)

ifeq ($(and $(LLVM_CONFIG),$(filter x86_64,$(shell uname -m))),)
$(warning the native device needs x86-64 and llvm-config, from llvm-dev 14 or later; leaving it out)
else
all: $(PLUGIN)
$(UNIT_TESTS): | $(PLUGIN)
endif

$(BUILD)/obj/src/native/llvm/%.o: override CPPFLAGS += -isystem $(shell $(LLVM_CONFIG) --includedir)

$(PLUGIN): $(PLUGIN_OBJECTS) src/native/llvm/exports.map
	$(CXX) -shared $(LDFLAGS) $(PLUGIN_OBJECTS) -o $@ -static-libstdc++ -static-libgcc \
	    -Wl,--gc-sections,--as-needed,-z,pack-relative-relocs \
	    -Wl,--version-script=src/native/llvm/exports.map $(LLVM_LIBS)
