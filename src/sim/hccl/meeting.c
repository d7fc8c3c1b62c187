#include "sim/hccl/meeting.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

struct invitation {
	char magic[8];
	int32_t pid;
	int32_t descriptor;
	uint64_t inode;	  /* the descriptor could be another file's by now */
	uint64_t made_at; /* as in HCCL, no two are alike */
};

#define INVITATION_MAGIC "npusim"

HcclResult meeting_convene(HcclRootInfo *root)
{
	struct invitation invitation = {
		.magic = INVITATION_MAGIC,
		.pid = getpid(),
		.descriptor = (int32_t)syscall(SYS_memfd_create, "npusim-hccl", MFD_CLOEXEC),
		.made_at = clock_ns(CLOCK_REALTIME),
	};
	struct stat status;

	if (invitation.descriptor < 0)
		return HCCL_E_SYSCALL;
	if (ftruncate(invitation.descriptor, sizeof(struct meeting)) ||
	    fstat(invitation.descriptor, &status)) {
		close(invitation.descriptor);
		return HCCL_E_SYSCALL;
	}
	invitation.inode = status.st_ino;
	memset(root, 0, sizeof(*root));
	memcpy(root, &invitation, sizeof(invitation));
	return HCCL_SUCCESS;
}

static struct meeting *find(const HcclRootInfo *root)
{
	struct meeting *meeting = MAP_FAILED;
	struct invitation invitation;
	struct stat status;
	char path[64];
	int file;

	memcpy(&invitation, root, sizeof(invitation));
	snprintf(path, sizeof(path), "/proc/%" PRId32 "/fd/%" PRId32, invitation.pid,
		 invitation.descriptor);
	if (strncmp(invitation.magic, INVITATION_MAGIC, sizeof(invitation.magic)) != 0 ||
	    stat(path, &status) || status.st_ino != invitation.inode ||
	    status.st_size != sizeof(*meeting))
		return NULL;
	file = open(path, O_RDWR | O_CLOEXEC);
	if (file >= 0) {
		meeting = mmap(NULL, sizeof(*meeting), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
		close(file);
	}
	return meeting == MAP_FAILED ? NULL : meeting;
}

HcclResult meeting_enter(const HcclRootInfo *root, uint32_t rank, uint32_t size,
			 struct meeting **meeting)
{
	uint32_t agreed = 0;

	*meeting = rank < size && size <= MOST_RANKS ? find(root) : NULL;
	if (!*meeting)
		return HCCL_E_PARA;
	if ((!atomic_compare_exchange_strong(&(*meeting)->size, &agreed, size) && agreed != size) ||
	    atomic_fetch_or(&(*meeting)->seats_taken, UINT64_C(1) << rank) >> rank & 1) {
		meeting_leave(*meeting);
		return HCCL_E_PARA;
	}
	meeting_await_all(*meeting);
	return HCCL_SUCCESS;
}

void meeting_leave(struct meeting *meeting)
{
	munmap(meeting, sizeof(*meeting));
}

void meeting_await_all(struct meeting *meeting)
{
	uint32_t round = meeting->round;

	if (++meeting->waiting == meeting->size) {
		meeting->waiting = 0;
		meeting->round++;
		syscall(SYS_futex, &meeting->round, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	}
	while (meeting->round == round)
		syscall(SYS_futex, &meeting->round, FUTEX_WAIT, round, NULL, NULL, 0);
}
