/* Where the ranks of a communicator meet: memory that their processes share, on one machine. */
#ifndef NPUINJECT_SIM_HCCL_MEETING_H
#define NPUINJECT_SIM_HCCL_MEETING_H

#include <hccl/hccl.h>
#include <stdatomic.h>

enum {
	MOST_RANKS = 64,
	SEAT_BYTES = 1 << 20,
};

struct meeting {
	_Atomic uint32_t size;
	_Atomic uint32_t waiting;
	_Atomic uint32_t round;
	_Atomic uint64_t seats_taken;
	_Alignas(64) char seats[MOST_RANKS][SEAT_BYTES];
};

/* Others can enter for as long as this process lives. Nothing is left behind when it is killed. */
HcclResult meeting_convene(HcclRootInfo *root);

HcclResult meeting_enter(const HcclRootInfo *root, uint32_t rank, uint32_t size,
			 struct meeting **meeting);
void meeting_leave(struct meeting *meeting);

/* Returns when every rank has called it, however long that takes. */
void meeting_await_all(struct meeting *meeting);

#endif
