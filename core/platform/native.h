/* Calling a C function whose type is known only at run time. Arguments and the result travel as 64-bit words. */
#ifndef STROBE_NATIVE_H
#define STROBE_NATIVE_H

#include <stdint.h>

typedef union { int64_t integer; double real; float single; } strobe_word;

/* `reals` has a bit for each argument that is a float or a double. */
static inline strobe_word strobe_call_native(void *function, strobe_word *words, int count, int reals, int gives_real) {
    strobe_word result;
    double d[8] = {0};
#ifdef _WIN32
    /* Arguments are placed by position, and a variadic double goes in the registers of both kinds. */
    for (int at = 0; at < count; at++) d[at] = words[at].real;
#define STROBE_CALL(type) ((type (*)(int64_t, ...))function)(words[0].integer, d[1], d[2], d[3], d[4], d[5], d[6], d[7])
#define STROBE_CALL_REAL(type) ((type (*)(double, ...))function)(d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7])
    if (gives_real) result.real = reals & 1 ? STROBE_CALL_REAL(double) : STROBE_CALL(double);
    else result.integer = reals & 1 ? STROBE_CALL_REAL(int64_t) : STROBE_CALL(int64_t);
#else
    /* Integers and reals each have their own row of registers, and a function ignores those it does not need. */
    int64_t i[6] = {0};
    for (int at = 0, next_real = 0, next_integer = 0; at < count; at++) {
        if (reals >> at & 1) d[next_real++] = words[at].real;
        else i[next_integer++] = words[at].integer;
    }
#define STROBE_CALL(type) \
    ((type (*)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, \
               double, double, double, double, double, double, double, double))function)( \
        i[0], i[1], i[2], i[3], i[4], i[5], d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7])
    if (gives_real) result.real = STROBE_CALL(double);
    else result.integer = STROBE_CALL(int64_t);
#endif
    return result;
}

#endif
