#include "base/background.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "base/log.h"

bool background_start(const char *name, void *(*run)(void *))
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	/* The thread inherits the mask. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, run, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		log_message("cannot start the background thread %s: %s", name, strerror(error));
		return false;
	}
	pthread_setname_np(thread, name);
	pthread_detach(thread);
	return true;
}
