/* What the assertions that facts.awk writes are made of. */
#include <stddef.h>
#include <stdint.h>

#include <type_traits>

/* Stands for any enumeration of four bytes. */
enum cann_enum : int {
};

template <class Ours, class Theirs> struct agree : std::is_same<Ours, Theirs> {
};

template <class Theirs>
struct agree<cann_enum, Theirs>
    : std::bool_constant<std::is_enum_v<Theirs> && sizeof(Theirs) == sizeof(int)> {
};

/* These stand for unions that have no name. */
union cann_exception_detail;
union cann_random_parameters;

template <class Theirs> struct agree<cann_exception_detail, Theirs> : std::is_union<Theirs> {
};

template <class Theirs> struct agree<cann_random_parameters, Theirs> : std::is_union<Theirs> {
};

template <class Ours, class Theirs> struct agree<Ours *, Theirs *> : agree<Ours, Theirs> {
};

template <class Ours, class Theirs, size_t Count>
struct agree<Ours[Count], Theirs[Count]> : agree<Ours, Theirs> {
};

/* By value, so that -1 is not taken for 0xffffffff. */
constexpr bool same_value(__int128 ours, __int128 theirs)
{
	return ours == theirs;
}
