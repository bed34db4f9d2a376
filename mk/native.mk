# The native device's translator: a plugin with the parts of LLVM that it needs linked in, which
# loads in a sixth of the time that libLLVM.so takes. Without LLVM the other devices still work.
LLVM_CONFIG ?= $(firstword $(shell command -v llvm-config) \
    $(lastword $(sort $(wildcard /usr/bin/llvm-config-[0-9][0-9]))))
PLUGIN = $(BUILD)/offlane-llvm.so
PLUGIN_OBJECTS = $(call objects,src/native/llvm/*.c src/support/*.c src/backend_svp64/isa.c \
    src/backend_svp64/encode.c src/backend_svp64/strips.c src/lanes/stream.c src/native/level.c)
PLUGIN_LINK = $(CXX) -shared $(LDFLAGS) $(PLUGIN_OBJECTS) -o $@ $(shell $(LLVM_CONFIG) --ldflags) \
    -Wl,--gc-sections,--as-needed,-z,pack-relative-relocs,--version-script=src/native/llvm/exports.map
STATIC_LLVM = $(shell $(LLVM_CONFIG) --link-static --libs x86codegen x86asmparser passes) \
    $(filter-out %z3.so -lxml2,$(shell $(LLVM_CONFIG) --link-static --system-libs))

ifeq ($(and $(LLVM_CONFIG),$(filter x86_64,$(shell uname -m))),)
$(warning the native device needs x86-64 and llvm-config, from llvm-dev 14 or later; leaving it out)
else
all: $(PLUGIN)
$(UNIT_TESTS): | $(PLUGIN)
endif

$(BUILD)/obj/src/native/llvm/%.o: override CPPFLAGS += -isystem $(shell $(LLVM_CONFIG) --includedir)

# The shared library will do where a static one is missing.
$(PLUGIN): $(PLUGIN_OBJECTS) src/native/llvm/exports.map
	$(PLUGIN_LINK) $(STATIC_LLVM) -static-libstdc++ -static-libgcc || \
	    $(PLUGIN_LINK) $(shell $(LLVM_CONFIG) --libs) -Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir)
