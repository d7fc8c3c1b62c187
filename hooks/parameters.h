/*
 * Gives names to a list of parameter types: (int, char *) becomes (int a0, char *a1) and (a0, a1).
 */
#ifndef NPUINJECT_HOOKS_PARAMETERS_H
#define NPUINJECT_HOOKS_PARAMETERS_H

#define PARAMETERS(...) (JOIN(NAME_, COUNT(__VA_ARGS__))(__VA_ARGS__))
#define ARGUMENTS(...) (JOIN(PASS_, COUNT(__VA_ARGS__))(AS_IS))

/*
 * An array of pointers to copies of the arguments, and the arguments that one called `saved` holds.
 */
#define COPIES(...) ((const void *const[]){ NULL, JOIN(PASS_, COUNT(__VA_ARGS__))(COPY) } + 1)
#define SAVED(...) (JOIN(LOAD_, COUNT(__VA_ARGS__))(__VA_ARGS__))

#define AS_IS(name) name
#define COPY(name)           \
	(__typeof__(name)[]) \
	{                    \
		name         \
	}
#define LOAD(type, at) *(__typeof__(type) *)saved[at]

#define JOIN(left, right) JOIN_EXPANDED(left, right)
#define JOIN_EXPANDED(left, right) left##right

#define COUNT(...) ELEVENTH(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, ONE_OR_NONE(__VA_ARGS__, ), )
#define ELEVENTH(t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, count, ...) count

/* PROBE_void() is a macro call for (void), but not for (void *). */
#define ONE_OR_NONE(first, ...) SECOND(PROBE_##first(), 1, )
#define PROBE_void() , 0
#define SECOND(...) SECOND_EXPANDED(__VA_ARGS__)
#define SECOND_EXPANDED(first, second, ...) second

#define NAME_0(none) void
#define NAME_1(t0) t0 a0
#define NAME_2(t0, t1) t0 a0, t1 a1
#define NAME_3(t0, t1, t2) NAME_2(t0, t1), t2 a2
#define NAME_4(t0, t1, t2, t3) NAME_3(t0, t1, t2), t3 a3
#define NAME_5(t0, t1, t2, t3, t4) NAME_4(t0, t1, t2, t3), t4 a4
#define NAME_6(t0, t1, t2, t3, t4, t5) NAME_5(t0, t1, t2, t3, t4), t5 a5
#define NAME_7(t0, t1, t2, t3, t4, t5, t6) NAME_6(t0, t1, t2, t3, t4, t5), t6 a6
#define NAME_8(t0, t1, t2, t3, t4, t5, t6, t7) NAME_7(t0, t1, t2, t3, t4, t5, t6), t7 a7
#define NAME_9(t0, t1, t2, t3, t4, t5, t6, t7, t8) NAME_8(t0, t1, t2, t3, t4, t5, t6, t7), t8 a8
#define NAME_10(t0, t1, t2, t3, t4, t5, t6, t7, t8, t9) \
	NAME_9(t0, t1, t2, t3, t4, t5, t6, t7, t8), t9 a9

#define PASS_0(as)
#define PASS_1(as) as(a0)
#define PASS_2(as) PASS_1(as), as(a1)
#define PASS_3(as) PASS_2(as), as(a2)
#define PASS_4(as) PASS_3(as), as(a3)
#define PASS_5(as) PASS_4(as), as(a4)
#define PASS_6(as) PASS_5(as), as(a5)
#define PASS_7(as) PASS_6(as), as(a6)
#define PASS_8(as) PASS_7(as), as(a7)
#define PASS_9(as) PASS_8(as), as(a8)
#define PASS_10(as) PASS_9(as), as(a9)

#define LOAD_0(none)
#define LOAD_1(t0) LOAD(t0, 0)
#define LOAD_2(t0, t1) LOAD_1(t0), LOAD(t1, 1)
#define LOAD_3(t0, t1, t2) LOAD_2(t0, t1), LOAD(t2, 2)
#define LOAD_4(t0, t1, t2, t3) LOAD_3(t0, t1, t2), LOAD(t3, 3)
#define LOAD_5(t0, t1, t2, t3, t4) LOAD_4(t0, t1, t2, t3), LOAD(t4, 4)
#define LOAD_6(t0, t1, t2, t3, t4, t5) LOAD_5(t0, t1, t2, t3, t4), LOAD(t5, 5)
#define LOAD_7(t0, t1, t2, t3, t4, t5, t6) LOAD_6(t0, t1, t2, t3, t4, t5), LOAD(t6, 6)
#define LOAD_8(t0, t1, t2, t3, t4, t5, t6, t7) LOAD_7(t0, t1, t2, t3, t4, t5, t6), LOAD(t7, 7)
#define LOAD_9(t0, t1, t2, t3, t4, t5, t6, t7, t8) \
	LOAD_8(t0, t1, t2, t3, t4, t5, t6, t7), LOAD(t8, 8)
#define LOAD_10(t0, t1, t2, t3, t4, t5, t6, t7, t8, t9) \
	LOAD_9(t0, t1, t2, t3, t4, t5, t6, t7, t8), LOAD(t9, 9)

#endif
