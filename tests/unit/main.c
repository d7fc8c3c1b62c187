#include <errno.h>
#include <stdlib.h>

#include "unit.h"

int main(void)
{
	Suite *suite = suite_create(program_invocation_short_name);
	TCase *tests = tcase_create("unit");
	SRunner *runner = srunner_create(suite);
	int failed;

	/* Only there to end a hang: sanitizers and busy machines are slow. */
	tcase_set_timeout(tests, 120);
	add_tests(tests);
	suite_add_tcase(suite, tests);

	srunner_set_tap(runner, "-");
	srunner_run_all(runner, CK_SILENT);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
