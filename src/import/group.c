#include "import/group.h"

#include "base/pattern.h"

/* Takes the calls that belong to no group. */
static struct group nowhere;

static const char *unique_text(struct grouper *grouper, const char *text)
{
	return index_text(&grouper->texts, &grouper->profile->run.pool, text);
}

/* Fills in what the call has in common with its group. False when it belongs to none. */
static bool describe_group(struct grouper *grouper, const struct trace_event *event,
			   const struct kernel *kernel, struct group *group)
{
	const struct profile *profile = grouper->profile;
	struct trace_reader *reader = grouper->reader;
	const char *api = unique_text(grouper, trace_api_name(reader, event->api));
	const struct trace_stream *stream;

	if (profile->globs && !kernel &&
	    !(profile->grouping == BY_API && api && pattern_matches(profile->globs, api)))
		return false;
	if (profile->grouping == BY_RANGE) {
		group->key.range = ranges_find(&grouper->ranges, reader, reader->range);
		return kernel;
	}
	if (profile->grouping == BY_STREAM) {
		stream = trace_stream(reader, trace_event_stream(event));
		group->key.process = grouper->process;
		group->key.device = stream ? stream->device : -1;
		group->key.stream = stream ? stream->runtime_id : -1;
		return stream || kernel;
	}
	group->key.api = api;
	if (profile->grouping == BY_SITE) {
		group->frame = symbols_site(&grouper->symbols, reader, event->stack);
		group->key.site = unique_text(grouper, group->frame ? group->frame->label : NULL);
		group->key.file = unique_text(grouper, group->frame ? group->frame->file : NULL);
		group->key.kernel = unique_text(grouper, kernel ? kernel->short_name : NULL);
		return group->frame || kernel;
	}
	return true;
}

static struct group *keep_group(struct grouper *grouper, const struct group *wanted)
{
	struct profile *profile = grouper->profile;
	struct index_entry *entry =
		index_find(&grouper->groups, &profile->run.pool, &wanted->key, sizeof(wanted->key));
	struct group *group = entry->value;

	if (!group) {
		group = entry->value = pool_copy(&profile->run.pool, wanted, sizeof(*wanted));
		group->place = profile->groups.count;
		*VECTOR_ADD(&profile->groups) = group;
	}
	return group;
}

static struct group *resolve_group(struct grouper *grouper, const struct trace_event *event,
				   const struct kernel *kernel)
{
	struct group wanted = { 0 }, *group;

	if (!describe_group(grouper, event, kernel, &wanted))
		return &nowhere;
	group = keep_group(grouper, &wanted);
	for (struct group *inner = group;
	     !inner->outer && inner->key.range && inner->key.range->parent; inner = inner->outer) {
		wanted.key.range = inner->key.range->parent;
		inner->outer = keep_group(grouper, &wanted);
	}
	return group;
}

static uint32_t id_of_place(const struct grouper *grouper, const struct trace_event *event)
{
	switch (grouper->profile->grouping) {
	case BY_SITE:
		return event->stack;
	case BY_STREAM:
		return trace_event_stream(event);
	case BY_RANGE:
		return grouper->reader->range;
	default:
		return 0;
	}
}

/* Calls with the same ids in one file are in the same group, so names are looked at only once. */
static struct group *find_group(struct grouper *grouper, const struct trace_event *event,
				const struct kernel *kernel)
{
	uint64_t key = (uint64_t)id_of_place(grouper, event) << 32 | (event->api + 1);
	uint64_t subkey = grouper->profile->grouping == BY_SITE ? (uintptr_t)kernel : !!kernel;
	struct group *group = (struct group *)map_get(&grouper->groups_by_id, key, subkey);

	if (!group) {
		group = resolve_group(grouper, event, kernel);
		map_put(&grouper->groups_by_id, key, subkey, (uintptr_t)group);
	}
	return group;
}

static void add_to_portion(struct grouper *grouper, const struct group *group,
			   const struct kernel *kernel, const struct trace_launch *launch)
{
	struct profile *profile = grouper->profile;
	struct portion portion = {
		.group = group,
		.kernel = kernel,
		.row_key = kernel->varied ? 0 : ROW_KEY(launch->signature, launch->blocks),
	};
	struct index_entry *entry = index_find(&grouper->portions, &profile->run.pool, &portion,
					       offsetof(struct portion, launches));

	if (!entry->value)
		entry->value = *VECTOR_ADD(&profile->portions) =
			pool_copy(&profile->run.pool, &portion, sizeof(portion));
	((struct portion *)entry->value)->launches++;
}

void grouper_add(struct grouper *grouper, const struct trace_event *event,
		 const struct kernel *kernel, double host_us, const struct sample *sample)
{
	struct group *group = find_group(grouper, event, kernel);

	group->calls++;
	group->launches += trace_is_launch(event);
	group->failed += event->result != 0;
	group->host_us += host_us;
	group->longest_us = MAX_OF(group->longest_us, host_us);
	if (event->type == TRACE_MEMORY_CALL && !event->result)
		group->bytes += event->memory_call->bytes;
	if (!grouper->benched && sample->outcome == OUTCOME_MEASURED) {
		group->timed = true;
		group->samples++;
		group->device_us += sample->device_us;
	} else if (!grouper->host_only && kernel && !event->result && group != &nowhere &&
		   !outcome_is_deferred(sample->outcome)) {
		add_to_portion(grouper, group, kernel, event->launch);
	}
}

void grouper_open(struct grouper *grouper, struct profile *profile)
{
	*grouper = (struct grouper){
		.profile = profile,
		.symbols.run = &profile->run,
		.ranges.pool = &profile->run.pool,
	};
}

void grouper_begin_file(struct grouper *grouper, const struct process *process,
			struct trace_reader *reader)
{
	map_release(&grouper->groups_by_id);
	ranges_end_file(&grouper->ranges);
	grouper->process = process;
	grouper->reader = reader;
	grouper->benched = condition_is(trace_fact(reader, TRACE_FACT_MODE), "bench");
	grouper->host_only = condition_is(trace_fact(reader, TRACE_FACT_MODE), "record");
}

void grouper_close(struct grouper *grouper)
{
	map_release(&grouper->groups_by_id);
	index_release(&grouper->portions);
	index_release(&grouper->groups);
	index_release(&grouper->texts);
	ranges_release(&grouper->ranges);
	symbols_release(&grouper->symbols);
}
