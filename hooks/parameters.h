/* Gives names to a list of parameter types: (int, char *) becomes (int a0, char *a1) and (a0, a1).
 */
#ifndef NPUINJECT_HOOKS_PARAMETERS_H
#define NPUINJECT_HOOKS_PARAMETERS_H

#define PARAMETERS(...) (JOIN(NAME_, COUNT(__VA_ARGS__))(__VA_ARGS__))
#define ARGUMENTS(...) (JOIN(PASS_, COUNT(__VA_ARGS__)))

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

#define PASS_0
#define PASS_1 a0
#define PASS_2 PASS_1, a1
#define PASS_3 PASS_2, a2
#define PASS_4 PASS_3, a3
#define PASS_5 PASS_4, a4
#define PASS_6 PASS_5, a5
#define PASS_7 PASS_6, a6
#define PASS_8 PASS_7, a7
#define PASS_9 PASS_8, a8
#define PASS_10 PASS_9, a9

#endif
