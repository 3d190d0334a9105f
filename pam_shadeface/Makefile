MODULE ?= pam_shadeface.so
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
SOURCES = pam_shadeface.c ask_daemon.c connection.c terminal.c

REQUIRED_CFLAGS = -std=gnu11 -fPIC -fstack-protector-strong -Wall -Wextra -Wconversion -Wformat=2
# nodelete: libsystemd registers fork and thread handlers that must outlive pam_end's dlclose.
REQUIRED_LDFLAGS = -shared -Wl,--version-script=exports.map,-z,nodelete,-z,relro,-z,now,-z,defs

# $(call need,HEADER,DEBIAN PACKAGE)
need = $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 || \
	{ echo "error: $(1) is missing: install the package $(2)" >&2; exit 1; }

$(MODULE): $(SOURCES) $(wildcard *.h) exports.map Makefile
	@$(call need,stdio.h,build-essential)
	@$(call need,security/pam_modules.h,libpam0g-dev)
	@$(call need,systemd/sd-bus.h,libsystemd-dev)
	$(CC) $(REQUIRED_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(REQUIRED_LDFLAGS) $(LDFLAGS) \
		-o $@ $(SOURCES) -lpam -lsystemd

.PHONY: clean
clean:
	rm -f $(MODULE)
