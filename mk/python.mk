# The Python package, in $(BUILD)/python. Each `make PYTHON=...` adds the extension for one more
# version of CPython.
PYTHON_FACTS := $(shell $(PYTHON) -c 'import sysconfig as s; \
	print(s.get_config_var("SOABI"), s.get_path("include"))')
PYTHON_ABI = $(word 1,$(PYTHON_FACTS))
PYTHON_INCLUDE = $(word 2,$(PYTHON_FACTS))

PACKAGE = $(BUILD)/python/offlane
PACKAGE_FILES = $(patsubst python/%,$(BUILD)/python/%,\
	$(wildcard python/offlane/*.py python/offlane/*.pyi python/offlane/py.typed))
EXTENSION = $(PACKAGE)/_core.$(PYTHON_ABI).so
EXTENSION_OBJECTS = $(patsubst src/python/%.c,$(BUILD)/obj/$(PYTHON_ABI)/%.o,\
	$(wildcard src/python/*.c))

.PHONY: package
all: package
package: $(EXTENSION) $(PACKAGE)/offlane-llvm.so $(PACKAGE)/offlane-threads.so \
	$(BUILD)/obj/$(PYTHON_ABI)/compiled

$(BUILD)/obj/$(PYTHON_ABI)/%.o: src/python/%.c
	@test -f "$(PYTHON_INCLUDE)/Python.h" || \
		{ echo "$(PYTHON) has no Python.h: install its headers (python3-dev)" >&2; exit 1; }
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -isystem $(PYTHON_INCLUDE) -DNDEBUG $(CFLAGS) -MMD -MP -c $< -o $@

$(EXTENSION): $(EXTENSION_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@ -ljansson $(LIBS)

# Plugins are looked for beside the extension.
$(PACKAGE)/offlane-%.so:
	@mkdir -p $(@D)
	ln -sf ../../$(@F) $@

$(BUILD)/python/%: python/%
	@mkdir -p $(@D)
	cp $< $@

# Compiled now, because the package is imported at the start of every run.
$(BUILD)/obj/$(PYTHON_ABI)/compiled: $(PACKAGE_FILES)
	$(PYTHON) -m compileall -q $(PACKAGE)
	@mkdir -p $(@D) && touch $@
