/* libopapi.so: three operators, on dense tensors of float32 or int32. */
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_mul.h>
#include <aclnnop/aclnn_reduce_sum.h>
#include <string.h>

#include "sim/opbase/executor.h"
#include "sim/settings.h"

enum {
	MAX_OPERAND_RANK = 8,
	MAX_BLOCKS = 8,
};

#define PREBUILT(name)                                                                        \
	__asm__(".pushsection .rodata\n"                                                      \
		".balign 8\n" #name "_start: .incbin \""                                      \
		"src/sim/opbase/kernels/" #name ".bin\"\n" #name "_end:\n"                    \
		".popsection");                                                               \
	extern __attribute__((visibility("hidden"))) const char name##_start[], name##_end[]; \
	static struct prebuilt name##_binary = { name##_start, name##_end, NULL }

PREBUILT(add);
PREBUILT(mem_set);
PREBUILT(mul);
PREBUILT(reduce_sum);

static aclnnStatus refuse(const char *call, const char *reason)
{
	say("%s: %s", call, reason);
	return ACLNN_ERR_PARAM_INVALID;
}

/* Of the dimensions in [from, to). */
static uint64_t elements(const aclTensor *tensor, size_t from, size_t to)
{
	uint64_t product = 1;

	while (from < to)
		product *= tensor->view.dims[from++];
	return product;
}

static uint64_t all_elements(const aclTensor *tensor)
{
	return elements(tensor, 0, tensor->view.rank);
}

/* Why the tensor cannot be an operand of that shape and type, or null. */
static const char *unfit(const aclTensor *tensor, const struct shape *shape, aclDataType type)
{
	const struct shape *view = &tensor->view;

	if (view->rank > MAX_OPERAND_RANK)
		return "a tensor has more than 8 dimensions";
	if (tensor->type != type || (type != ACL_FLOAT && type != ACL_INT32))
		return "only operands that are all float32 or all int32 are modelled";
	if (view->rank != shape->rank ||
	    memcmp(view->dims, shape->dims, view->rank * sizeof(view->dims[0])) != 0)
		return "the shapes do not match, and broadcasting is not modelled";
	for (size_t at = 0; at < view->rank; at++) {
		if (view->dims[at] < 0)
			return "a dimension is negative";
		if (view->dims[at] > 1 && all_elements(tensor) &&
		    (uint64_t)tensor->strides[at] != elements(tensor, at + 1, view->rank))
			return "only contiguous tensors are modelled";
	}
	return NULL;
}

static uint64_t key_of(const aclTensor *tensor)
{
	return tensor->type == ACL_FLOAT ? KEY_FLOAT : KEY_INT32;
}

/* Shares out the tiles of the output. */
static struct step tiled_step(struct prebuilt *binary, const aclTensor *out)
{
	uint64_t tiles = (all_elements(out) + TILE - 1) / TILE;

	return (struct step){
		.binary = binary,
		.key = key_of(out),
		.blocks = tiles < MAX_BLOCKS ? tiles : MAX_BLOCKS,
		.operands = { out },
		.tiling = { .outer = 1, .reduced = 1, .inner = all_elements(out) },
	};
}

static const char *plan_pairwise(struct step *step, struct prebuilt *binary,
				 const aclTensor *const operands[MAX_OPERANDS])
{
	*step = tiled_step(binary, operands[MAX_OPERANDS - 1]);
	for (size_t at = 0; at < MAX_OPERANDS; at++) {
		const char *reason = unfit(operands[at], &operands[0]->view, operands[0]->type);

		if (reason)
			return reason;
		step->operands[at] = operands[at];
	}
	return NULL;
}

static const char *convert_alpha(const aclScalar *alpha, aclDataType type, union element *result)
{
	bool whole = alpha->type == ACL_INT32 || alpha->type == ACL_INT64;
	int64_t integer = alpha->type == ACL_INT32 ? alpha->i32 : alpha->i64;

	if (!whole && alpha->type != ACL_FLOAT && alpha->type != ACL_DOUBLE)
		return "only an alpha of float32, float64, int32 or int64 is modelled";
	if (type == ACL_INT32 && !whole)
		return "integer tensors need an integer alpha";
	if (type == ACL_INT32)
		result->u32 = (uint32_t)integer;
	else if (whole)
		result->f32 = (float)integer;
	else
		result->f32 = alpha->type == ACL_FLOAT ? alpha->f32 : (float)alpha->f64;
	return NULL;
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
				     const aclScalar *alpha, aclTensor *out,
				     uint64_t *workspace_bytes, aclOpExecutor **executor)
{
	aclOpExecutor plan = { 0 };
	const char *reason;

	if (!self || !other || !alpha || !out)
		return ACLNN_ERR_PARAM_NULLPTR;
	reason = plan_pairwise(plan.steps, &add_binary, (const aclTensor *[]){ self, other, out });
	if (!reason)
		reason = convert_alpha(alpha, out->type, &plan.steps[0].tiling.alpha);
	return reason ? refuse(__func__, reason)
		      : npusim_executor_new(&plan, workspace_bytes, executor);
}

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
				     uint64_t *workspace_bytes, aclOpExecutor **executor)
{
	aclOpExecutor plan = { 0 };
	const char *reason;

	if (!self || !other || !out)
		return ACLNN_ERR_PARAM_NULLPTR;
	reason = plan_pairwise(plan.steps, &mul_binary, (const aclTensor *[]){ self, other, out });
	return reason ? refuse(__func__, reason)
		      : npusim_executor_new(&plan, workspace_bytes, executor);
}

/* The dimensions in [from, to). */
struct axes {
	size_t from, to;
};

static const char *find_axes(const aclIntArray *dims, int64_t rank, struct axes *axes)
{
	uint32_t chosen = 0;

	*axes = (struct axes){ 0, rank };
	if (!dims->count)
		return NULL;
	for (uint64_t at = 0; at < dims->count; at++) {
		int64_t dim = dims->values[at] + (dims->values[at] < 0 ? rank : 0);

		if (dim < 0 || dim >= rank || chosen & 1U << dim)
			return "a dimension to sum along is repeated or out of range";
		chosen |= 1U << dim;
	}
	*axes = (struct axes){ __builtin_ctz(chosen), 32 - __builtin_clz(chosen) };
	return axes->to - axes->from == dims->count ? NULL
						    : "only neighbouring dimensions are modelled";
}

static struct shape reduced_shape(const struct shape *input, struct axes axes, bool keep_dims)
{
	struct shape shape = { 0 };

	for (size_t at = 0; at < input->rank; at++)
		if (at < axes.from || at >= axes.to)
			shape.dims[shape.rank++] = input->dims[at];
		else if (keep_dims)
			shape.dims[shape.rank++] = 1;
	return shape;
}

/* The kernel adds into its output, so another clears that first, as for CANN's atomic sums. */
aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
					   bool keep_dims, aclDataType type, aclTensor *out,
					   uint64_t *workspace_bytes, aclOpExecutor **executor)
{
	aclOpExecutor plan = { 0 };
	struct shape shape;
	const char *reason;
	struct axes axes;

	if (!self || !dims || !out)
		return ACLNN_ERR_PARAM_NULLPTR;
	if ((reason = unfit(self, &self->view, type)) ||
	    (reason = find_axes(dims, (int64_t)self->view.rank, &axes)))
		return refuse(__func__, reason);
	shape = reduced_shape(&self->view, axes, keep_dims);
	reason = unfit(out, &shape, type);
	if (reason)
		return refuse(__func__, reason);

	plan.steps[0] = tiled_step(&mem_set_binary, out);
	plan.steps[1] = (struct step){
		.binary = &reduce_sum_binary,
		.key = key_of(out),
		.blocks = all_elements(self) ? 1 : 0,
		.operands = { self, out },
		.tiling = { .outer = elements(self, 0, axes.from),
			    .reduced = elements(self, axes.from, axes.to),
			    .inner = elements(self, axes.to, self->view.rank) },
	};
	return npusim_executor_new(&plan, workspace_bytes, executor);
}

#define SECOND_PHASE(name)                                                                   \
	aclnnStatus name(void *workspace, uint64_t workspace_bytes, aclOpExecutor *executor, \
			 aclrtStream stream)                                                 \
	{                                                                                    \
		(void)workspace, (void)workspace_bytes;                                      \
		return npusim_executor_run(executor, stream);                                \
	}

SECOND_PHASE(aclnnAdd)
SECOND_PHASE(aclnnMul)
SECOND_PHASE(aclnnReduceSum)
