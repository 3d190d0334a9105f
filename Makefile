PYTHON ?= python3
VENV = .venv
BIN = $(VENV)/bin

BUILD_PACKAGES = ca-certificates gcc libc6-dev libpam0g-dev libsystemd-dev python3-dev python3-venv
DEMO_PACKAGES = dbus-daemon libxcb1 xvfb
C_SOURCES = $(wildcard pam_shadeface/*.[ch] daemon/shadeface/vision/filterbank/*.[ch]) \
	daemon/shadeface/camera/build.py

.PHONY: help demo test test-system bench lint deb install uninstall packages test-models

help:
	@echo "make demo         try the whole path on a virtual screen"
	@echo "make test         run the tests"
	@echo "make test-system  run the slow tests, which install the package and run a guest and desktops"
	@echo "make bench        measure accuracy and speed"
	@echo "make lint         check style, types and C warnings"
	@echo "make deb          build a package for this Debian or Ubuntu, in dist/"
	@echo "make install      install under DESTDIR and PREFIX ($(PREFIX))"
	@echo "make uninstall    unwire PAM, and remove what make install put there"

demo: $(VENV)/.installed
	@$(BIN)/shadeface demo

test: test-models
	$(BIN)/python -m pytest --ignore=tests/system

test-system: test-models
	@scripts/install-packages git
	$(BIN)/python -m pytest tests/system

bench: test-models $(VENV)/.extra-bench
	$(BIN)/python -m bench
	$(BIN)/python -m bench.infrared

lint: $(VENV)/.extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	mkdir -p build
	$(MAKE) -B -C pam_shadeface MODULE=../build/lint.so CFLAGS="-O2 -Werror"
	$(CC) -O3 -Wall -Wextra -Werror -fPIC -shared -o build/lint.so \
		daemon/shadeface/vision/filterbank/*.c

packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(DEMO_PACKAGES)

$(BIN)/pip: | packages
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml setup.py $(C_SOURCES) | $(BIN)/pip packages
	@echo "Building shadeface and installing its dependencies in $(VENV)"
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.extra-%: pyproject.toml | $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

# Without the models, the tests that need them are skipped, and say so.
test-models: $(VENV)/.extra-test
	-$(BIN)/python tests/fetch_models.py .cache/models

deb:
	@scripts/build-deb

# The bus, polkit and PAM read only from /usr, so another prefix needs these set too.
PREFIX ?= /usr
LIBDIR ?= $(PREFIX)/lib/shadeface
DATADIR ?= $(PREFIX)/share
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
# Beside PAM's own modules: lib/x86_64-linux-gnu on Debian, lib64 on Fedora, and lib on Arch.
SYSTEM_PREFIX ?= /usr
PAM_LIB = $(firstword $(foreach lib,lib/$(shell $(CC) -print-multiarch) lib lib64,\
	$(if $(wildcard $(SYSTEM_PREFIX)/$(lib)/security/pam_permit.so),$(lib:/=))) lib)
PAMDIR ?= $(PREFIX)/$(PAM_LIB)/security
# The daemon's sandbox hides home folders, and any Python in them.
SYSTEM_PYTHON ?= /usr/bin/python3
PLACES = $(foreach name,DESTDIR PREFIX LIBDIR DATADIR SYSCONFDIR PAMDIR,$(name)="$($(name))")

install:
	$(PLACES) SYSTEM_PYTHON="$(SYSTEM_PYTHON)" EXTRAS="$(EXTRAS)" scripts/install

uninstall:
	$(PLACES) scripts/uninstall
