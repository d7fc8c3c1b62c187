#include "trace/suppressions.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "base/pattern.h"
#include "trace/finding.h"

#define ANY_KIND "*"

struct piece {
	const char *start;
	const char *end;
};

/* The wide forms come with text that was pasted, or typed in Chinese. */
static const char *const spaces[] = { " ", "\t", "\u00a0", "\u3000", "\ufeff", NULL };
static const char *const colons[] = { ":", "\uff1a", NULL };

/* The length of the one that stands there, or 0. */
static size_t one_of(const char *const *marks, const char *at, const char *end)
{
	for (; *marks; marks++)
		if ((size_t)(end - at) >= strlen(*marks) && !memcmp(at, *marks, strlen(*marks)))
			return strlen(*marks);
	return 0;
}

static struct piece trimmed(const char *start, const char *end)
{
	const char *last;

	for (size_t length; (length = one_of(spaces, start, end));)
		start += length;
	last = start;
	for (const char *at = start; at < end;) {
		size_t length = one_of(spaces, at, end);

		at += length ?: 1;
		last = length ? last : at;
	}
	return (struct piece){ start, last };
}

static int length_of(struct piece piece)
{
	return (int)(piece.end - piece.start);
}

static bool spells(struct piece piece, const char *word)
{
	return !strncasecmp(piece.start, word, (size_t)length_of(piece)) &&
	       strlen(word) == (size_t)length_of(piece);
}

static bool is_kind(struct piece piece)
{
	for (const char *const *key = finding_keys; *key; key++)
		if (spells(piece, *key))
			return true;
	return spells(piece, ANY_KIND);
}

static void list_kinds(struct option_error *error)
{
	for (const char *const *key = finding_keys; *key; key++) {
		size_t used = strlen(error->text);

		snprintf(error->text + used, sizeof(error->text) - used, " %s%s", *key,
			 key[1] ? "," : " or " ANY_KIND);
	}
}

/* Empty, at the line's end, when there is none. */
static struct piece find_colon(struct piece line)
{
	for (const char *at = line.start; at < line.end; at++) {
		size_t length = one_of(colons, at, line.end);

		if (length)
			return (struct piece){ at, at + length };
	}
	return (struct piece){ line.end, line.end };
}

/* Returns where the next rule goes, or NULL when the line is no rule. */
static char *keep_rule(char *to, struct piece line)
{
	struct piece colon = find_colon(line);
	struct piece kind = trimmed(line.start, colon.start), glob = trimmed(colon.end, line.end);

	if (!is_kind(kind) || !length_of(glob) || length_of(line) >= TRACE_LONGEST_NAME)
		return NULL;
	while (kind.start < kind.end)
		*to++ = (char)tolower((unsigned char)*kind.start++);
	*to++ = ':';
	return (char *)memmove(to, glob.start, (size_t)length_of(glob)) + length_of(glob);
}

bool suppressions_tidy(char *text, const char *path, struct option_error *error)
{
	const char *next = text;
	char *to = text;

	for (size_t number = 1; *next; number++) {
		struct piece line = trimmed(next, next + strcspn(next, "#\r\n"));

		next += strcspn(next, "\r\n");
		next += *next == '\r';
		next += *next == '\n';
		if (!length_of(line))
			continue;
		if (to != text)
			*to++ = '\n';
		to = keep_rule(to, line);
		if (!to) {
			snprintf(error->text, sizeof(error->text),
				 "%.150s:%zu: '%.*s' is no rule: expected KIND:GLOB, where KIND is",
				 path, number, MIN_OF(length_of(line), 60), line.start);
			list_kinds(error);
			return false;
		}
	}
	*to = '\0';
	if (to - text > LONGEST_SUPPRESSIONS)
		snprintf(error->text, sizeof(error->text), "%.300s has over %d KiB of rules", path,
			 LONGEST_SUPPRESSIONS >> 10);
	return to - text <= LONGEST_SUPPRESSIONS;
}

bool suppression_covers(const char *rule, const char *kind, const char *name)
{
	struct piece wanted = { rule, rule + strcspn(rule, ":\n") };
	char globs[TRACE_LONGEST_NAME];

	if (*wanted.end != ':' || !(spells(wanted, kind) || spells(wanted, ANY_KIND)))
		return false;
	snprintf(globs, sizeof(globs), "%.*s", (int)strcspn(wanted.end + 1, "\n"), wanted.end + 1);
	return pattern_matches(globs, name);
}
