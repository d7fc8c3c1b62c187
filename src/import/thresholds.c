#include "import/thresholds.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/text_file.h"

#define CASE_PREFIX "case:"
#define BLANKS " \t\r\n"

bool parse_amount(const char *text, const char *unit, bool optional, double *amount)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || end != text + strspn(text, "0123456789.") || !isfinite(number) ||
	    (strcasecmp(end, unit) != 0 && (*end || !optional)))
		return false;
	*amount = number;
	return true;
}

static void cut_at(const char *line, char *end)
{
	while (end > line && strchr(BLANKS, end[-1]))
		end--;
	*end = '\0';
}

static char *last_word(char *line)
{
	char *word = strchr(line, '\0');

	while (word > line && !strchr(BLANKS, word[-1]))
		word--;
	return word;
}

static bool take_setting(struct threshold *threshold, const char *word)
{
	if (!strcasecmp(word, "ignore"))
		return threshold->ignored = true;
	return parse_amount(word, "%", false, &threshold->percent) ||
	       parse_amount(word, "us", false, &threshold->us);
}

/* From its end, because the name of a case may have spaces. Returns NULL, or the word at fault. */
static const char *parse_line(struct thresholds *thresholds, char *line, size_t number)
{
	struct threshold_rule rule = { .line = number, .threshold = { NAN, NAN, false } };
	char *word, *end;
	bool set = false;

	end = line += strspn(line, BLANKS);
	while (*end && (*end != '#' || (end > line && !strchr(BLANKS, end[-1]))))
		end++;
	cut_at(line, end);
	if (!*line)
		return NULL;
	for (; (word = last_word(line)) > line && take_setting(&rule.threshold, word); set = true)
		cut_at(line, word);
	rule.is_of_case = !strncmp(line, CASE_PREFIX, strlen(CASE_PREFIX));
	if (!set || (word > line && !rule.is_of_case))
		return word;
	line += rule.is_of_case ? strlen(CASE_PREFIX) : 0;
	rule.pattern = line + strspn(line, BLANKS);
	*VECTOR_ADD(&thresholds->rules) = rule;
	return NULL;
}

char *thresholds_read(struct thresholds *thresholds, const char *path)
{
	struct text_file file;
	const char *fault = text_file_read(&file, path);
	size_t number = 0, length;

	thresholds->path = path;
	thresholds->text = file.text;
	if (fault)
		return format_text("cannot read %s: %s", path, fault);
	for (char *line = file.text; (length = line_length(line)); line += length) {
		cut_at(line, line + strcspn(line, "\r\n"));
		if ((fault = parse_line(thresholds, line, ++number)))
			return format_text(
				"cannot read %s: line %zu, at '%s': a line is a pattern, "
				"then one or more of a percentage (7.5%%), a time "
				"(0.5us) and the word ignore",
				path, number, fault);
	}
	return NULL;
}

void thresholds_release(struct thresholds *thresholds)
{
	free(thresholds->rules.items);
	free(thresholds->text);
}

/* A case also matches its own name, which may have brackets: test_add[float16]. */
static bool rule_matches(const struct threshold_rule *rule, const struct kernel *kernel)
{
	if (!rule->is_of_case)
		return kernel_matches(rule->pattern, kernel);
	return kernel->case_name && (!strcmp(rule->pattern, kernel->case_name) ||
				     !fnmatch(rule->pattern, kernel->case_name, 0));
}

struct threshold threshold_of(const struct thresholds *thresholds, const struct kernel *kernel)
{
	struct threshold threshold = thresholds->usual;

	foreach(rule, &thresholds->rules) {
		if (!rule_matches(rule, kernel))
			continue;
		rule->used = true;
		threshold.ignored = rule->threshold.ignored;
		if (!isnan(rule->threshold.percent))
			threshold.percent = rule->threshold.percent;
		if (!isnan(rule->threshold.us))
			threshold.us = rule->threshold.us;
	}
	return threshold;
}
