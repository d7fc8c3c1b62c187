/*
 * How the command runs a probe:  doctor-probe NAME DEVICE KERNEL_DIR NPUINJECT_CC
 *
 * The probe answers in lines of a key, a tab and a text. They go to a descriptor of their own,
 * since CANN may log to the usual ones. A key that is not one of these names a fact.
 */
#ifndef NPUINJECT_DOCTOR_ANSWER_H
#define NPUINJECT_DOCTOR_ANSWER_H

#define ANSWER_DESCRIPTOR 3

#define ANSWER_VERDICT "verdict"
#define ANSWER_DETAIL "detail"
#define ANSWER_REMEDY "remedy"

#define VERDICT_PASS "pass"
#define VERDICT_FAIL "fail"
#define VERDICT_UNAVAILABLE "not available"

#define PLEASE_REPORT "Please report this, with the output of npuinject doctor --format json."

#endif
