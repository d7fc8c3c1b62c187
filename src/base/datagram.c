#include "base/datagram.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool address_parse(struct address *address, const char *text)
{
	size_t bytes = strlen(text) + 1;

	*address = (struct address){ .un.sun_family = AF_UNIX };
	if (bytes > sizeof(address->un.sun_path))
		return false;
	memcpy(address->un.sun_path, text, bytes);
	if (*text == '@')
		address->un.sun_path[0] = '\0';
	address->length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + bytes);
	return true;
}

/* Away from the numbers that a program expects to get next, a closed standard output among them. */
static int move_aside(int descriptor)
{
	enum {
		HIGH_DESCRIPTOR = 500
	};
	int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);

	if (moved < 0)
		return descriptor;
	close(descriptor);
	return moved;
}

int endpoint_open(struct endpoint *endpoint, const struct address *address)
{
	static const struct address any = { .un.sun_family = AF_UNIX,
					    .length = sizeof(sa_family_t) };
	int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;
	struct address bound = { .length = sizeof(bound.un) };
	struct stat facts;

	if (descriptor < 0)
		return -errno;
	descriptor = move_aside(descriptor);
	address = address ?: &any;
	if (setsockopt(descriptor, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) ||
	    bind(descriptor, (const struct sockaddr *)&address->un, address->length) ||
	    getsockname(descriptor, (struct sockaddr *)&bound.un, &bound.length) ||
	    fstat(descriptor, &facts)) {
		error = errno;
		close(descriptor);
		return -error;
	}
	*endpoint = (struct endpoint){ descriptor, facts.st_ino, bound };
	return 0;
}

bool endpoint_is_open(struct endpoint *endpoint)
{
	struct stat facts;

	if (endpoint->inode && (fstat(endpoint->descriptor, &facts) || !S_ISSOCK(facts.st_mode) ||
				facts.st_ino != endpoint->inode))
		endpoint->inode = 0;
	return endpoint->inode;
}

void endpoint_close(struct endpoint *endpoint)
{
	if (endpoint_is_open(endpoint))
		close(endpoint->descriptor);
	endpoint->inode = 0;
}

int endpoint_send(const struct endpoint *endpoint, const struct address *to, const void *data,
		  size_t bytes)
{
	return sendto(endpoint->descriptor, data, bytes, MSG_DONTWAIT | MSG_NOSIGNAL,
		      (const struct sockaddr *)&to->un, to->length) < 0
		       ? -errno
		       : 0;
}

/* There is room for the credentials alone, so the kernel drops any descriptors that were sent. */
ssize_t endpoint_receive(const struct endpoint *endpoint, void *data, size_t size,
			 struct sender *sender)
{
	struct ucred who = { .uid = (uid_t)-1 };
	_Alignas(struct cmsghdr) char extra[CMSG_SPACE(sizeof(who))];
	struct msghdr message = {
		.msg_name = &sender->address.un,
		.msg_namelen = sizeof(sender->address.un),
		.msg_iov = &(struct iovec){ data, size },
		.msg_iovlen = 1,
		.msg_control = extra,
		.msg_controllen = sizeof(extra),
	};
	ssize_t length = recvmsg(endpoint->descriptor, &message, MSG_DONTWAIT | MSG_TRUNC);
	const struct cmsghdr *first = length < 0 ? NULL : CMSG_FIRSTHDR(&message);

	if (first && first->cmsg_level == SOL_SOCKET && first->cmsg_type == SCM_CREDENTIALS)
		memcpy(&who, CMSG_DATA(first), sizeof(who));
	sender->address.length = message.msg_namelen;
	sender->pid = who.pid;
	sender->uid = who.uid;
	return length;
}

bool sender_is_trusted(const struct sender *sender)
{
	return sender->uid == geteuid() || !sender->uid;
}
