/*
 * Where a device's ports lie: in host memory that the device has mapped, or in its own memory, of
 * which the host keeps a copy. Each function needs a context of that device to be current.
 */
#ifndef NPUINJECT_RPC_MAILBOX_H
#define NPUINJECT_RPC_MAILBOX_H

#include "base/options.h"
#include "cann/chip.h"
#include "rpc/protocol.h"

struct mailbox {
	enum mailbox_place place;
	uint64_t *words;   /* for the host */
	uint64_t *address; /* for kernels */
	void *allocation;  /* in which `words` lie */
};

/* All of these return the runtime's code. MAILBOX_AUTO takes the first place that can be had. */
int mailbox_open(struct mailbox *mailbox, const struct chip *chip, int32_t device,
		 enum mailbox_place wanted);
void mailbox_close(struct mailbox *mailbox);

/* These three do nothing for mapped memory. A slot may be fetched once its port is the host's. */
int mailbox_fetch_flags(const struct mailbox *mailbox);
int mailbox_fetch_slot(const struct mailbox *mailbox, const struct npu_rpc_port *port);
int mailbox_publish(const struct mailbox *mailbox, const struct npu_rpc_port *port,
		    bool with_packet);

/*
 * Finds the link of a loaded object on the current device. `offset` is its symbol's value, for a
 * runtime that cannot look symbols up.
 */
int link_locate(void *binary, uint64_t offset, uint64_t **link);

/* With no mailbox, the object's calls do nothing again. */
int link_write(uint64_t *link, const struct mailbox *mailbox, uint64_t id, uint64_t patience_ns);

#endif
