#include "base/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/environment.h"
#include "base/hash.h"
#include "base/macros.h"

/* The innermost first, since Slurm starts mpirun, and either starts torchrun. */
static const struct launcher {
	const char *rank;
	const char *ranks;
	enum job_id_kind kind;
	const char *job[3];
} launchers[] = {
	{ "RANK",
	  "WORLD_SIZE",
	  JOB_ID_REUSED,
	  { "TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT" } },
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  JOB_ID_UNIQUE,
	  { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
	    "OMPI_MCA_orte_precondition_transports" } },
	{ "PMI_RANK", "PMI_SIZE", JOB_ID_REUSED, { "PMI_SIZE", "PMI_JOBID", "I_MPI_HYDRA_UUID" } },
	{ "SLURM_PROCID", "SLURM_NTASKS", JOB_ID_UNIQUE, { "SLURM_STEP_ID", "SLURM_JOB_ID" } },
};

static const struct launcher *find_launcher(void)
{
	for (size_t at = 0; at < ARRAY_SIZE(launchers); at++)
		if (environment_number(launchers[at].rank, -1) >= 0)
			return &launchers[at];
	return NULL;
}

struct launcher_place job_place(void)
{
	const struct launcher *launcher = find_launcher();

	if (!launcher)
		return (struct launcher_place){ -1, -1 };
	return (struct launcher_place){ environment_number(launcher->rank, -1),
					environment_number(launcher->ranks, -1) };
}

static uint64_t add_text(uint64_t hash, const char *text)
{
	return text ? hash_word(hash + hash_bytes(text, strlen(text))) : hash;
}

enum job_id_kind job_id(const char *name, char id[static JOB_ID_SIZE])
{
	const struct launcher *launcher = name ? NULL : find_launcher();
	uint64_t hash = add_text(0, name);

	for (size_t at = 0; launcher && at < ARRAY_SIZE(launcher->job) && launcher->job[at]; at++)
		hash = add_text(hash, environment_get(launcher->job[at]));
	if (!hash || (launcher && job_place().ranks == 1))
		return JOB_ID_NONE;
	if (launcher)
		hash = add_text(add_text(hash, environment_get(launcher->ranks)),
				environment_get("SLURM_JOB_ID"));
	snprintf(id, JOB_ID_SIZE, "job-%016" PRIx64, hash);
	/* A batch script has its job's variables too, but no step's. */
	return launcher && environment_get(launcher->job[0]) ? launcher->kind : JOB_ID_REUSED;
}
