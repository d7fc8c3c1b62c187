/* Another tool that listens to mstx. It prints what it hears, and hands out ids of its own. */
#include <stdio.h>

#include "app/mstx_client.h"

static uint64_t start(const char *text, void *stream)
{
	(void)stream;
	printf("start %s\n", text);
	return 77;
}

static void end(uint64_t id)
{
	printf("end %d\n", (int)id);
}

static const char *create_domain(const char *text)
{
	printf("domain %s\n", text);
	return "its own handle";
}

static uint64_t domain_start(const char *domain, const char *text, void *stream)
{
	(void)stream;
	printf("start %s in %s\n", text, domain);
	return 77;
}

int InitInjectionMstx(table_getter *getter)
{
	any_function ***core, ***domains;
	unsigned size;

	if (getter(1, &core, &size) || getter(2, &domains, &size))
		return 1;
	*core[2] = (any_function *)start;
	*core[3] = (any_function *)end;
	*domains[1] = (any_function *)create_domain;
	*domains[4] = (any_function *)domain_start;
	return 0;
}
