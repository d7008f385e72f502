/* What Cython cannot say: threaded dispatch, non-local exits, atomics and overflow checks. */
#ifndef STROBE_PLATFORM_H
#define STROBE_PLATFORM_H

#include <setjmp.h>
#include <stdint.h>

#if UINTPTR_MAX != UINT64_MAX
#error "Strobe needs a 64-bit platform"
#endif

/* gcc defines this by itself. */
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

/* Compilers take the machine's handlers for cold code, and would call what has to be in line.
 * Without optimisation, that would make frames too large for the deepest recursion that is allowed. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#endif

#define strobe_likely(test) __builtin_expect(!!(test), 1)
#define strobe_unlikely(test) __builtin_expect(!!(test), 0)
#define strobe_add_overflows __builtin_add_overflow
#define strobe_subtract_overflows __builtin_sub_overflow
#define strobe_multiply_overflows __builtin_mul_overflow
#define strobe_lowest_bit __builtin_ctz
#define strobe_prefetch(address) __builtin_prefetch(address, 1)
#define strobe_atomic_add(target, amount) __atomic_add_fetch(target, amount, __ATOMIC_ACQ_REL)
#define strobe_publish(target, word) __atomic_store_n(target, word, __ATOMIC_RELEASE)
#define strobe_atomic_or(target, bits) __atomic_or_fetch(target, bits, __ATOMIC_RELAXED)

/* A branch can be predicted; the conditional move that a compiler would make of it cannot. */
#define strobe_keep_branch() __asm__ volatile("")

/* Compares two pointers, and keeps the compiler from then using the left one in place of the right. */
static inline int strobe_opaquely_equal(const void *left, const void *right) {
    __asm__("" : "+r"(right));
    return left == right;
}

#define strobe_is_awaitable(object) (Py_TYPE(object)->tp_as_async && Py_TYPE(object)->tp_as_async->am_await)

/* The innermost turn on this thread whose host function is running. */
static __thread void *strobe_hosting_turn;

/* Faulting memory in page by page takes a large turn longer than filling it. */
#ifdef __linux__
#include <sys/mman.h>
#define strobe_prefer_huge_pages(start, size) \
    madvise((void *)((uintptr_t)(start) & ~4095), ((uintptr_t)(start) & 4095) + (size), MADV_HUGEPAGE)
#else
#define strobe_prefer_huge_pages(start, size)
#endif

/* AddressSanitizer cannot tell by itself that a spare chunk is out of bounds. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define strobe_poison ASAN_POISON_MEMORY_REGION
#define strobe_unpoison ASAN_UNPOISON_MEMORY_REGION
#else
#define strobe_poison(start, size)
#define strobe_unpoison(start, size)
#endif

/* The build for fuzzing leaves a poisoned gap after each new object. The gaps count as memory in use. */
#ifndef STROBE_REDZONE_WORDS
#define STROBE_REDZONE_WORDS 0
#endif

/* A steady count that is quick to read. Its rate has to be measured. */
#if defined(__x86_64__)
#define strobe_read_ticks() ((int64_t)__builtin_ia32_rdtsc())
#elif defined(__aarch64__)
static inline int64_t strobe_read_ticks(void) {
    int64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
#else
#include <time.h>
static inline int64_t strobe_read_ticks(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
#endif

/* The underscored pair leaves the signal mask alone, which saves a system call on the BSDs. */
#ifdef _WIN32
#define strobe_catch setjmp
#define strobe_jump longjmp
#else
#define strobe_catch _setjmp
#define strobe_jump _longjmp
#endif

/* Each case of the machine's switch opens with HANDLER and closes with NEXT or GO_TO.
 * The switch is entered once for each opcode at start-up, where HANDLER enters the case in
 * `table`; so the opcodes are listed in one place only. */
#define GO_TO(opcode) goto handle_##opcode
/* A case that only GO_TO reaches. No dispatch can, so what it reads need not hold a register in all the others. */
#define STATE(opcode) return 0; handle_##opcode:
/* Goes to another case unless the test holds. */
#define REQUIRE(test, otherwise) if (strobe_unlikely(!(test))) goto handle_##otherwise
#ifdef STROBE_SWITCH_DISPATCH
#define HANDLER(opcode, table) \
    if (table) { (table)[opcode] = (void *)(intptr_t)(opcode); return 0; } handle_##opcode:
#define NEXT(target, selector) { selector = (int)(intptr_t)(target); continue; }
#else
#define HANDLER(opcode, table) (table)[opcode] = &&handle_##opcode; return 0; handle_##opcode:
#define NEXT(target, selector) goto *(target)
#endif

#endif
