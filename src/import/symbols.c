#include "import/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pattern.h"
#include "config.h"

#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define CANN_LIBRARIES                                                                             \
	"libascendcl.so*,libacl_*.so*,libascend_*.so*,libruntime.so*,libruntime_*.so*,"            \
	"libnnopbase.so*,libopapi*.so*,libcust_opapi.so*,libaclnn_*.so*,libhccl*.so*,libhcomm.so*" \
	","                                                                                        \
	"libge_*.so*,libgert.so*,libdavinci_executor.so*,libatb*.so*,libasdops*.so*,libmki.so*,"   \
	"libnpuinject.so*"

struct demangling {
	char text[2 * TRACE_LONGEST_NAME];
	size_t length;
	jmp_buf too_long;
};

/* A short symbol can stand for a name of any length. This demangler allocates nothing. */
static void take_piece(const char *piece, size_t length, void *context)
{
	struct demangling *name = context;

	if (length >= sizeof(name->text) - name->length)
		longjmp(name->too_long, 1);
	memcpy(name->text + name->length, piece, length);
	name->length += length;
	name->text[name->length] = '\0';
}

static bool demangle_into(struct demangling *name, const char *symbol, int options)
{
	name->length = 0;
	if (setjmp(name->too_long))
		return false;
	return cplus_demangle_v3_callback(symbol, options, take_piece, name) && name->length;
}

const char *demangle(struct obstack *pool, const char *symbol, bool with_parameters)
{
	struct demangling name;

	if (strncmp(symbol, "_Z", 2) != 0 ||
	    !demangle_into(&name, symbol, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0)))
		return symbol;
	return pool_text(pool, name.text);
}

struct module {
	const char *path;
	Dwfl_Module *debug; /* NULL when the file is not the one that ran */
};

static const char *file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* Each file gets a session of its own, at address 0, so that a frame's offset is its address. */
static Dwfl_Module *open_module(struct symbols *symbols, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct stat status;
	Dwfl_Module *debug;
	int descriptor;
	Dwfl *session;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return NULL;
	/* A report should not wait for the network, which libdw would otherwise ask. */
	unsetenv("DEBUGINFOD_URLS");
	session = allocated(dwfl_begin(&callbacks));
	*VECTOR_ADD(&symbols->sessions) = session;
	debug = dwfl_report_elf(session, file_name(path), path, descriptor, 0, true);
	if (!debug)
		close(descriptor);
	dwfl_report_end(session, NULL, NULL);
	return debug;
}

static bool has_build_id(Dwfl_Module *debug, const struct trace_module *recorded)
{
	const unsigned char *id = NULL;
	GElf_Addr address;
	size_t bytes;
	int length;

	dwfl_module_getelf(debug, &address);
	length = dwfl_module_build_id(debug, &id, &address);
	bytes = MIN_OF((size_t)MAX_OF(length, 0), sizeof(recorded->build_id));
	return bytes == recorded->build_id_bytes &&
	       (!bytes || !memcmp(id, recorded->build_id, bytes));
}

static const struct module *find_module(struct symbols *symbols,
					const struct trace_module *recorded)
{
	struct obstack *pool = &symbols->run->pool;
	const char *key = (const char *)&recorded->build_id_bytes;
	struct index_entry *entry = index_find(&symbols->modules, pool, key,
					       (size_t)(strchr(recorded->path, '\0') - key));
	struct module *module = entry->value;

	if (module)
		return module;
	module = entry->value = pool_allocate(pool, sizeof(*module));
	module->path = pool_text(pool, recorded->path);
	module->debug = open_module(symbols, module->path);
	if (!module->debug || !has_build_id(module->debug, recorded)) {
		run_warn(symbols->run, "%s %s, so its frames are shown as offsets.", module->path,
			 module->debug ? "has been rebuilt since the run" : "cannot be read");
		module->debug = NULL;
	}
	return module;
}

/* Clang writes no table of addresses, without which libdw does not find the unit by itself. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
	Dwarf_CU *next = NULL;

	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	while (!dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL))
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

static const char *label_frame(const struct frame *frame, struct obstack *pool)
{
	if (frame->function)
		obstack_printf(pool, "%s ", frame->function);
	if (frame->file)
		return pool_format(pool, "%s:%u", file_name(frame->file), frame->line);
	return pool_format(pool, "%s%s0x%" PRIx64, frame->module ? file_name(frame->module) : "",
			   frame->module ? "+" : "", frame->offset);
}

static void name_frame(struct frame *frame, const char *function, struct obstack *pool)
{
	if (function) {
		function = pool_format(pool, "%.*s", (int)strcspn(function, "@"),
				       function); /* no version */
		frame->function = demangle(pool, function, false);
	}
	frame->label = label_frame(frame, pool);
}

static void place_frame(struct frame *frame, const char *file, Dwarf_Word line,
			struct obstack *pool)
{
	frame->file = line ? pool_text(pool, file) : NULL;
	frame->line = frame->file ? (unsigned)line : 0;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

/* An inlined function has no symbol and no frame. Gives each one a frame, and returns the last. */
static struct frame *unfold_inlined(struct frame *frame, Dwarf_Die *unit, Dwarf_Addr address,
				    struct obstack *pool)
{
	Dwarf_Die *lexical = NULL, *scopes = NULL;
	int count = dwarf_getscopes(unit, address, &lexical) > 0
			    ? dwarf_getscopes_die(lexical, &scopes)
			    : 0;
	Dwarf_Files *files = NULL;

	dwarf_getsrcfiles(unit, &files, NULL);
	for (int at = 0; at < count && dwarf_tag(&scopes[at]) != DW_TAG_subprogram; at++) {
		Dwarf_Die *scope = &scopes[at];
		struct frame *caller;

		if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
			continue;
		caller = pool_copy(pool, frame, sizeof(*frame));
		frame->inlined_in = caller;
		name_frame(frame, dwarf_diename(scope), pool);
		place_frame(caller,
			    dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL),
			    number_of(scope, DW_AT_call_line), pool);
		frame = caller;
	}
	free(lexical);
	free(scopes);
	return frame;
}

static void look_up(struct frame *frame, Dwfl_Module *debug, struct obstack *pool)
{
	Dwarf_Addr call = frame->offset - 1, bias;
	Dwarf *dwarf = dwfl_module_getdwarf(debug, &bias);
	Dwarf_Line *line;
	Dwarf_Die unit;
	int number;

	if (dwarf && find_unit(dwarf, call - bias, &unit)) {
		line = dwarf_getsrc_die(&unit, call - bias);
		if (line && !dwarf_lineno(line, &number) && number > 0)
			place_frame(frame, dwarf_linesrc(line, NULL, NULL), (Dwarf_Word)number,
				    pool);
		frame = unfold_inlined(frame, &unit, call - bias, pool);
	}
	name_frame(frame, dwfl_module_addrname(debug, call), pool);
}

const struct frame *symbols_frame(struct symbols *symbols, struct trace_reader *reader,
				  uint64_t recorded)
{
	const struct trace_module *definition = trace_module(reader, TRACE_FRAME_MODULE(recorded));
	const struct module *module = definition ? find_module(symbols, definition) : NULL;
	uint64_t key[] = { (uintptr_t)module, TRACE_FRAME_ADDRESS(recorded) };
	struct obstack *pool = &symbols->run->pool;
	struct index_entry *entry = index_find(&symbols->frames, pool, key, sizeof(key));
	struct frame *frame = entry->value;

	if (frame)
		return frame;
	frame = entry->value = pool_allocate(pool, sizeof(*frame));
	frame->offset = TRACE_FRAME_ADDRESS(recorded);
	frame->module = module ? module->path : NULL;
	if (module && module->debug)
		look_up(frame, module->debug, pool);
	else
		name_frame(frame, NULL, pool);
	return frame;
}

static bool is_in_cann(struct trace_reader *reader, uint64_t frame)
{
	const struct trace_module *module = trace_module(reader, TRACE_FRAME_MODULE(frame));

	return module && pattern_matches(CANN_LIBRARIES, file_name(module->path));
}

const struct frame *symbols_site(struct symbols *symbols, struct trace_reader *reader, uint32_t id)
{
	const struct trace_stack *stack = trace_stack(reader, id);
	size_t depth = stack ? trace_stack_depth(stack) : 0, at = 0;

	if (!depth)
		return NULL;
	while (at < depth && is_in_cann(reader, stack->frames[at]))
		at++;
	return symbols_frame(symbols, reader, stack->frames[at < depth ? at : 0]);
}

void symbols_release(struct symbols *symbols)
{
	foreach(session, &symbols->sessions)
		dwfl_end(*session);
	free(symbols->sessions.items);
	index_release(&symbols->modules);
	index_release(&symbols->frames);
}
