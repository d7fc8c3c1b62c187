# See README.md. ARCH is sim, or a device's, such as dav-c220-vec.
ARCH ?= sim
RUNS ?= 3
CFLAGS ?= -O2 -g -Wall -Wextra
PKG_CONFIG ?= pkg-config

OUT = build/$(ARCH)
BASELINE = baseline-$(ARCH).json
PROGRAM = $(OUT)/main $(OUT)/kernel.o

ifeq ($(ARCH),sim)
SIM = --sim
ACL_FLAGS = $(or $(shell $(PKG_CONFIG) --cflags --libs npuinject-sim), \
	$(error add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH))
else
CANN = $(or $(ASCEND_HOME_PATH),$(error source CANN's set_env.sh first))
ACL_FLAGS = -I$(CANN)/include -L$(CANN)/lib64 -lascendcl
endif

BENCH = npuinject bench $(SIM) --runs $(RUNS) -o $(OUT)/run --overwrite $(PROGRAM)

.PHONY: all run baseline compare clean
all: $(PROGRAM)

run: all
	$(PROGRAM)

baseline: all
	$(BENCH)
	npuinject report $(OUT)/run --format json -o $(BASELINE)

compare: all
	$(if $(wildcard $(BASELINE)),,$(error there is no $(BASELINE); run `make baseline` first))
	$(BENCH)
	npuinject compare $(BASELINE) $(OUT)/run

$(OUT)/main: main.c | $(OUT)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< -o $@ $(ACL_FLAGS)

$(OUT)/kernel.o: kernel.c | $(OUT)
	npuinject-cc --arch $(ARCH) $< -o $@

$(OUT):
	mkdir -p $@

clean:
	rm -rf build
