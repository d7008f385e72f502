/* Python's integers to and from little-endian two's complement of 8 bytes or more, a digit at a time.
 * CPython's own conversions go a byte at a time, which takes longer than most of the arithmetic in between. */
#ifndef STROBE_LONGS_H
#define STROBE_LONGS_H

#include <stdint.h>
#include <string.h>

#if PyLong_SHIFT != 30
#error "Strobe needs a Python whose integers have digits of 30 bits"
#endif

/* What differs between versions: reading a number's digits, and making a number for digits to be written in. */
typedef struct { const digit *digits; size_t count; int negative; } StrobeDigits;

#if PY_VERSION_HEX >= 0x030C0000
#define STROBE_DIGITS(number) (((PyLongObject *)(number))->long_value.ob_digit)
#define STROBE_TAG(number) (((PyLongObject *)(number))->long_value.lv_tag)
#define STROBE_NEGATIVE 2
#define strobe_digits_of(number) \
    (StrobeDigits){STROBE_DIGITS(number), STROBE_TAG(number) >> _PyLong_NON_SIZE_BITS, !!(STROBE_TAG(number) & STROBE_NEGATIVE)}
#define strobe_resize(number, count, negative) (STROBE_TAG(number) = (count) << _PyLong_NON_SIZE_BITS | (negative) * STROBE_NEGATIVE)
#else
#define STROBE_DIGITS(number) (((PyLongObject *)(number))->ob_digit)
#define strobe_digits_of(number) (StrobeDigits){STROBE_DIGITS(number), Py_ABS(Py_SIZE(number)), Py_SIZE(number) < 0}
#define strobe_resize(number, count, negative) Py_SET_SIZE((PyVarObject *)(number), (negative) ? -(count) : (count))
#endif

#if PY_VERSION_HEX >= 0x030E0000
#define strobe_start_long(negative, count, digits) PyLongWriter_Create(negative, count, (void **)(digits))
#define strobe_finish_long(made, negative, count) PyLongWriter_Finish(made)
#else
static inline void *strobe_start_long(int negative, size_t count, digit **digits) {
    PyLongObject *made = _PyLong_New(count);
    if (made) *digits = STROBE_DIGITS(made);
    return made;
}

static inline PyObject *strobe_finish_long(void *made, int negative, size_t count) {
    while (count > 1 && !STROBE_DIGITS(made)[count - 1]) count--;
    strobe_resize(made, count, negative);
    return made;
}
#endif

#if PY_LITTLE_ENDIAN
#define strobe_little_endian(word) ((uint64_t)(word))
#else
#define strobe_little_endian __builtin_bswap64
#endif

static inline int64_t strobe_word_at(const uint8_t *bytes) {
    int64_t word;
    memcpy(&word, bytes, 8);
    return strobe_little_endian(word);
}

/* Given a number's digits from the lowest up, it gives those of its negation, or else the same ones. */
typedef struct { digit flip, carry; } StrobeNegator;
#define strobe_negator(negates) (StrobeNegator){(negates) ? PyLong_MASK : 0, negates}

static inline digit strobe_next_digit(StrobeNegator *negator, uint64_t bits) {
    digit sum = ((bits & PyLong_MASK) ^ negator->flip) + negator->carry;
    negator->carry = sum >> PyLong_SHIFT;
    return sum & PyLong_MASK;
}

static PyObject *strobe_long_from_bytes(const uint8_t *data, size_t size) {
    size_t count = (8 * size + PyLong_SHIFT - 1) / PyLong_SHIFT, last_word = 8 * (size - 8), bit = 0;
    int negative = data[size - 1] >> 7;
    StrobeNegator negator = strobe_negator(negative);
    digit *next;
    void *made = strobe_start_long(negative, count, &next);
    if (!made) return NULL;
    for (; bit < last_word; bit += PyLong_SHIFT)
        *next++ = strobe_next_digit(&negator, strobe_word_at(data + bit / 8) >> bit % 8);
    for (; bit < 8 * size; bit += PyLong_SHIFT)
        *next++ = strobe_next_digit(&negator, strobe_word_at(data + size - 8) >> (bit - last_word));
    return strobe_finish_long(made, negative, count);
}

/* The number must fit. The rest of the last word is cleared. */
static void strobe_long_to_bytes(PyObject *number, uint64_t *words, size_t size) {
    StrobeDigits given = strobe_digits_of(number);
    StrobeNegator negator = strobe_negator(given.negative);
    unsigned __int128 pending = 0;
    size_t index = 0, count = (size + 7) / 8;
    for (size_t at = 0, bits = 0; at < count; at++, pending >>= 64, bits -= 64) {
        for (; bits < 64; bits += PyLong_SHIFT, index++)
            pending |= (unsigned __int128)strobe_next_digit(&negator, index < given.count ? given.digits[index] : 0) << bits;
        words[at] = strobe_little_endian((uint64_t)pending);
    }
    words[count - 1] &= strobe_little_endian(UINT64_MAX >> 8 * (8 * count - size));
}

#endif
