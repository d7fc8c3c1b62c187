/*
 * What processes share. An export is a page of the exporter's memory file, which every holder maps.
 * Its key says whose page it is and which, and an importer opens that file through /proc.
 */
#ifndef NPUINJECT_SIM_RT_SHARE_H
#define NPUINJECT_SIM_RT_SHARE_H

#include <stdatomic.h>

#include "sim/rt/stream.h"

enum {
	MAX_IMPORTERS = 64,
	KEY_BYTES = 65,
	EVENT_SLOTS = 4096,
};

enum export_kind {
	EXPORT_MEMORY,
	EXPORT_PHYSICAL,
	EXPORT_NOTIFY,
	EXPORT_EVENT,
};

struct shared_frames {
	uint64_t offset, bytes, page_bytes;
};

struct shared_page {
	_Atomic uint64_t key; /* 0 once the exporter has let go */
	enum export_kind kind;
	int device;
	atomic_uint holders;
	bool open_to_all;
	uint32_t importer_count;
	int32_t importers[MAX_IMPORTERS];
	union {
		struct shared_frames memory;
		struct {
			atomic_bool is_set;
			uint32_t id;
		} notify;
		/* Records are numbered from 1, and each leaves its number in a slot as it passes.
		 */
		struct {
			_Atomic uint64_t latest, passed[EVENT_SLOTS];
		} event;
	};
};

/* This process's hold on an export. */
struct share {
	LIST_ENTRY(share) link;
	unsigned references;
	struct shared_page *page;
	uint64_t key;
	int file;
	bool imported;
};

int share_export(enum export_kind kind, const struct device *device, bool open_to_all,
		 struct share **share);
int share_import(enum export_kind kind, uint64_t key, struct share **share);
struct share *share_hold(struct share *share);

/* It may be null. False while another process holds the export. */
bool share_drop(struct share *share);

/* This process's export with the key, or null. */
struct share *share_exported_as(uint64_t key);
int share_allow(struct share *share, const int32_t *importers, int64_t count);

/* Another process gives no sign when it changes what is shared, so a wait must look again. */
uint64_t next_look(uint64_t deadline);

/* A key as text. What is not one reads as 0. */
void key_write(char text[static KEY_BYTES], uint64_t key);
uint64_t key_read(const char *text);

/* ipc_event.c: an event that is nothing but its export. */
int ipc_event_record(struct share *event, struct stream *stream);
int ipc_event_wait(struct share *event, struct stream *stream);
int ipc_event_synchronize(struct share *event, const struct context *context, uint64_t deadline);
bool ipc_event_is_complete(const struct share *event);

#endif
