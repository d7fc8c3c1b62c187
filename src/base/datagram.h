/* Local datagram sockets that never wait, and that say who sent what they receive. */
#ifndef NPUINJECT_BASE_DATAGRAM_H
#define NPUINJECT_BASE_DATAGRAM_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

struct address {
	struct sockaddr_un un;
	socklen_t length;
};

/* A path, or @NAME for an abstract name; the NUL at its end counts. False when it is too long. */
bool address_parse(struct address *address, const char *text);

/* A zeroed one is closed. */
struct endpoint {
	int descriptor;
	ino_t inode;
	struct address address;
};

/* With NULL the kernel picks a name. Returns 0 or a negative errno, as sending does. */
int endpoint_open(struct endpoint *endpoint, const struct address *address);

/* Ask before each use: a program may close every descriptor, and reuse their numbers. */
bool endpoint_is_open(struct endpoint *endpoint);
void endpoint_close(struct endpoint *endpoint);

int endpoint_send(const struct endpoint *endpoint, const struct address *to, const void *data,
		  size_t bytes);

struct sender {
	struct address address;
	pid_t pid;
	uid_t uid;
};

/* The datagram's whole length, which may be more than was stored; or -1 when none is waiting. */
ssize_t endpoint_receive(const struct endpoint *endpoint, void *data, size_t size,
			 struct sender *sender);

/* Our own user, or root. */
bool sender_is_trusted(const struct sender *sender);

#endif
