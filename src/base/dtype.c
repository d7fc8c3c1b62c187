#include "base/dtype.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "base/pattern.h"

const struct float_format not_floats = { .names = { "-", "int" } };

static const struct float_format formats[] = {
	{ { "float32", "fp32", "f32", "float" }, 0x7f800000, 4, true },
	{ { "float16", "fp16", "f16", "half" }, 0x7c00, 2, true },
	{ { "bfloat16", "bf16" }, 0x7f80, 2, true },
	{ { "float64", "fp64", "f64", "double" }, UINT64_C(0x7ff) << 52, 8, true },
	{ { "float8_e5m2" }, 0x7c, 1, true },
	{ { "float8_e4m3fn" }, 0x7f, 1, false },
};

struct text {
	const char *at;
	size_t length;
};

struct rule {
	struct text glob; /* NULL: any kernel */
	struct text types;
};

static bool goes_by(const struct float_format *format, const char *name, size_t length)
{
	for (const char *const *known = format->names; *known; known++)
		if (strlen(*known) == length && !strncasecmp(*known, name, length))
			return true;
	return false;
}

const struct float_format *float_format_named(const char *name, size_t length)
{
	for (size_t at = 0; at < ARRAY_SIZE(formats); at++)
		if (goes_by(&formats[at], name, length))
			return &formats[at];
	return goes_by(&not_floats, name, length) ? &not_floats : NULL;
}

static struct text trimmed(const char *start, const char *end)
{
	while (start < end && *start == ' ')
		start++;
	while (start < end && end[-1] == ' ')
		end--;
	return (struct text){ start, (size_t)(end - start) };
}

/* Takes what comes before the next separator that is not escaped. False when nothing is left. */
static bool take(struct text *rest, char separator, struct text *taken)
{
	size_t at = 0;

	if (!rest->at)
		return false;
	while (at < rest->length && rest->at[at] != separator)
		at += 1 + (rest->at[at] == '\\' && at + 1 < rest->length);
	*taken = trimmed(rest->at, rest->at + at);
	*rest = at < rest->length ? (struct text){ rest->at + at + 1, rest->length - at - 1 }
				  : (struct text){ 0 };
	return true;
}

static bool take_rule(struct text *rest, struct rule *rule)
{
	struct text whole, first;

	if (!take(rest, ',', &whole) || !take(&whole, '=', &first))
		return false;
	*rule = whole.at ? (struct rule){ first, whole } : (struct rule){ .types = first };
	return true;
}

bool dtype_rules_are_valid(const char *rules, char *fault, size_t size)
{
	struct text rest = { rules, strlen(rules) }, type;
	struct rule rule;

	while (take_rule(&rest, &rule)) {
		if (rule.glob.at && !rule.glob.length) {
			snprintf(fault, size, "no kernel is named before =");
			return false;
		}
		while (take(&rule.types, ':', &type)) {
			if (float_format_named(type.at, type.length))
				continue;
			snprintf(fault, size,
				 "'%.*s' is not a type; use [GLOB=]TYPE[:TYPE...] with float32, "
				 "float16, bfloat16, float64, float8_e5m2, float8_e4m3fn, or - for "
				 "anything else",
				 (int)MIN_OF(type.length, (size_t)80), type.at);
			return false;
		}
	}
	return true;
}

static bool applies(const struct rule *rule, const char *kernel)
{
	char *glob = rule->glob.at ? strndup(rule->glob.at, rule->glob.length) : NULL;
	bool matches = glob ? pattern_matches(glob, kernel) : !rule->glob.at;

	free(glob);
	return matches;
}

const struct float_format *dtype_of(const char *rules, const char *kernel, uint32_t argument)
{
	struct text rest = { rules, rules ? strlen(rules) : 0 }, types = { 0 }, type;
	struct rule rule;

	while (take_rule(&rest, &rule))
		if (applies(&rule, kernel))
			types = rule.types;
	if (!types.at)
		return NULL;
	if (!memchr(types.at, ':', types.length))
		argument = 1;
	while (take(&types, ':', &type))
		if (!--argument)
			return float_format_named(type.at, type.length);
	return &not_floats;
}
