#include "import/stored_findings.h"

#include <math.h>

#include "trace/finding.h"

static struct lines lines_at(struct object object, const char *key)
{
	size_t most = (size_t)cJSON_GetArraySize(list_at(object, key));
	struct lines lines = {
		pool_allocate(&object.intake->profile->run.pool, most * sizeof(*lines.items)), 0
	};

	foreach_at(each, object, key)
		if (cJSON_IsString(each.json))
			lines.items[lines.count++] =
				intake_text(object.intake, each.json->valuestring);
	return lines;
}

static struct trace_finding read_record(struct object object)
{
	double offset =
		cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object.json, "offset"));
	struct trace_finding record = {
		.kind = (uint8_t)index_of(text_at(object, "kind"), finding_keys, FINDING_KINDS),
		.severity =
			condition_is(text_at(object, "severity"), severity_keys[SEVERITY_WARNING]),
		.certainty = (uint8_t)index_of(text_at(object, "certainty") ?: certainty_keys[0],
					       certainty_keys, BLAME_POSSIBLE),
		.argument = (uint32_t)count_at(object, "argument"),
		.launch = count_at(object, "launch"),
		.buffer_bytes = count_at(object, "buffer_bytes"),
		.offset = fabs(offset) < (double)INT64_MAX ? (int64_t)offset : 0,
		.bytes = count_at(object, "bytes"),
	};

	digits_at(object, "buffer", 16, &record.buffer);
	return record;
}

static void read_finding(struct object object)
{
	struct profile *profile = object.intake->profile;
	struct trace_finding record = read_record(object);
	struct finding finding = {
		.record = pool_copy(&profile->run.pool, &record, sizeof(record)),
		.kind = kept_text(object, "kind") ?: finding_kind(&record),
		.message = kept_text(object, "message") ?: "",
		.details = lines_at(object, "details"),
		.kernel = kept_text(object, "kernel"),
		.site = kept_text(object, "site"),
		.suppressed_by = kept_text(object, "suppressed_by"),
		.pid = (uint32_t)count_at(object, "pid"),
		.rank = id_at(object, "rank"),
		.device = id_at(object, "device"),
		.stream = id_at(object, "stream"),
		.count = count_at(object, "count"),
		.processes = (uint32_t)count_at(object, "processes"),
	};

	for (size_t role = 0; role < STACK_ROLES; role++)
		finding.stacks[role] = lines_at(object, stack_keys[role]);
	findings_add(&profile->findings, pool_copy(&profile->run.pool, &finding, sizeof(finding)));
}

void read_stored_findings(struct object report)
{
	foreach_at(each, report, "findings")
		read_finding(each);
	foreach_at(each, report, "suppressed")
		read_finding(each);
}
