# The compiled part of the module `math`.

cdef enum:
    MAX_PARTIALS = 2100         # no more floats than this can be free of overlap

ctypedef double (*DoubleFunction)(double) noexcept nogil
ctypedef double (*DoubleFunctionOfTwo)(double, double) noexcept nogil

cdef struct MathFunction:
    DoubleFunction of_one
    DoubleFunctionOfTwo of_two
    bint overflows              # whether an infinite result is out of range, rather than a pole

cdef MathFunction math_functions[40]
cdef int math_function_count = 0


cdef Value retry_with_reals(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """For an argument that is no plain number: calls the native again with floats, or raises."""
    return hand_over_two(vm, "_retry_with_reals", vm.callee, tuple_of(vm, args, count))

cdef Value math_domain_error(Machine* vm) noexcept nogil:
    return raise_as(vm, VALUE_ERROR, "math domain error")

cdef Value math_range_error(Machine* vm) noexcept nogil:
    return raise_as(vm, OVERFLOW_ERROR, "math range error")

cdef Value math_of_one(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef MathFunction* function = math_functions + variant(vm)
    cdef double x, result
    cdef bint at_pole
    if not as_double(vm, args[0], &x):
        return retry_with_reals(vm, args, count)
    result = function.of_one(x)
    vm.fuel -= 3 if fabs(x) < 100 else 12     # a large angle must first be reduced, and a large gamma is a product
    if unlikely(not isfinite(result)) and (not isnan(x) if isnan(result) else isfinite(x)):
        at_pole = (function.of_one == tgamma or function.of_one == lgamma) and x <= 0 and x == floor(x)
        return math_range_error(vm) if isinf(result) and function.overflows and not at_pole else math_domain_error(vm)
    return make_float(vm, result)

cdef Value math_of_two(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef MathFunction* function = math_functions + variant(vm)
    cdef double x, y, result
    if not as_double(vm, args[0], &x) or not as_double(vm, args[1], &y):
        return retry_with_reals(vm, args, count)
    result = function.of_two(x, y)
    vm.fuel -= 6 if fabs(x) <= 1e18 * fabs(y) else 500      # a remainder takes a step for each bit of the quotient
    if isnan(result) and not isnan(x) and not isnan(y):
        return math_domain_error(vm)
    if isinf(result) and function.overflows and isfinite(x) and isfinite(y):
        return math_range_error(vm) if x else math_domain_error(vm)
    return make_float(vm, result)

cdef Value math_sqrt(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef double x
    if not as_double(vm, args[0], &x):
        return retry_with_reals(vm, args, count)
    return math_domain_error(vm) if x < 0 else make_float(vm, sqrt(x))

cdef Value math_scaled(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef double x
    if not as_double(vm, args[0], &x):
        return retry_with_reals(vm, args, count)
    return make_float(vm, x * (180 / M_PI if variant(vm) else M_PI / 180))

cdef double unit_in_last_place(double x) noexcept nogil:
    cdef int exponent
    split_double(x, &exponent)
    return ldexp(1, exponent) if isfinite(x) else fabs(x)

cdef double product_error(double x, double y) noexcept nogil:
    return fma(x, y, -(x * y)) if isfinite(x * y) else 0

cdef Value math_classify(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef double x
    if not as_double(vm, args[0], &x):
        return retry_with_reals(vm, args, count)
    return boolean(isnan(x) != 0 if variant(vm) == c'n' else isinf(x) != 0 if variant(vm) == c'i' else isfinite(x) != 0)


cdef double plain_logarithm(Machine* vm, DoubleFunction function, Value number) noexcept nogil:
    """Takes the logarithm of a plain number, even of an int that is too large for a float."""
    cdef int64_t length = int_bit_length(vm, number) if has_kind(number, BIGNUM) else 0
    cdef double x = 0
    if number_order(vm, number, 0) & (LESS | SAME):
        math_domain_error(vm)
    vm.fuel -= 3
    if length > 1023:
        x = float_of(big_operation(vm, DIVIDE, number, int_operation(vm, SHIFT, ONE, fixnum(length))))
        return function(x) + function(2) * length
    as_double(vm, number, &x)
    return function(x)

cdef Value math_log(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value base = given(args, count, 1)
    if not is_plain_number(args[0]) or base != ABSENT and not is_plain_number(base):
        return hand_to(vm, library_global(vm, "math:_retry_logarithm"),
                       items(tuple2(vm, vm.callee, tuple_of(vm, args, 1 + (base != ABSENT)))), 2)
    cdef double result = plain_logarithm(vm, math_functions[variant(vm)].of_one, args[0])
    if base == ABSENT:
        return make_float(vm, result)
    return float_binary(vm, DIVIDE_OPERATOR, make_float(vm, result),
                        make_float(vm, plain_logarithm(vm, log, base)))

cdef Value math_whole(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Rounding rounding = <Rounding>variant(vm)
    if is_plain_number(args[0]):
        return whole_number(vm, rounding, without_bool(args[0]))
    cdef Value method = special(vm, args[0], "__floor__" if rounding == DOWNWARD else "__ceil__" if rounding == UPWARD
                                else "__trunc__")
    if method != ABSENT:
        return call_method(vm, method, args, 1)
    if rounding == TOWARD_ZERO:
        raise_as(vm, TYPE_ERROR, "type %T doesn't define __trunc__ method", args[0])
    return retry_with_reals(vm, args, count)

cdef Value math_frexp(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef double x
    cdef int exponent = 0
    if not as_double(vm, args[0], &x):
        return retry_with_reals(vm, args, count)
    x = frexp(x, &exponent) if isfinite(x) else x
    return tuple2(vm, make_float(vm, x), fixnum(exponent))

cdef Value math_modf(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef double x
    if not as_double(vm, args[0], &x):
        return retry_with_reals(vm, args, count)
    return tuple2(vm, make_float(vm, copysign(0 if isinf(x) else x - trunc(x), x)), make_float(vm, trunc(x)))

cdef Value math_ldexp(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value exponent = as_integer(vm, args[1])
    cdef double x = 0
    if not as_double(vm, args[0], &x) or exponent == ABSENT:
        raise_as(vm, TYPE_ERROR, "Expected an int as second argument to ldexp.")
    cdef double result = ldexp(x, max(-5000, min(5000, integer_of(exponent))) if is_fixnum(exponent)
                               else 5000 * integer_sign(exponent))
    return math_range_error(vm) if isinf(result) and isfinite(x) else make_float(vm, result)


cdef Value math_hypot(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """The squares are scaled and summed in twice a float's precision, and the root is corrected once."""
    cdef double x, square, step, largest = 0, total = 0, error = 0
    cdef int64_t index
    cdef int exponent
    cdef bint has_nan = False
    charge(vm, 4 + 4 * count)
    for index in range(count):
        if not as_double(vm, args[index], &x):
            return retry_with_reals(vm, args, count)
        has_nan |= isnan(x) != 0
        largest = fabs(x) if fabs(x) > largest else largest
    if isinf(largest) or has_nan or largest == 0:
        return make_float(vm, NAN if has_nan and not isinf(largest) else largest)
    frexp(largest, &exponent)
    for index in range(count):
        as_double(vm, args[index], &x)
        x = ldexp(x, -exponent)
        square = x * x
        step = total + square
        error += fma(x, x, -square) + (min(total, square) - (step - max(total, square)))
        total = step
    x = sqrt(total)
    return make_float(vm, ldexp(x + (fma(-x, x, total) + error) / (2 * x), exponent))

cdef double rounded_total(double* partials, int count) noexcept nogil:
    """Returns the sum, correctly rounded, of floats that do not overlap and are in order of size."""
    cdef double total = 0, lost = 0, before
    while count and lost == 0:
        count -= 1
        before, total = total, total + partials[count]
        lost = partials[count] - (total - before)
    # If exactly half a unit was lost, what is still smaller breaks the tie.
    if count and (lost < 0) == (partials[count - 1] < 0) and total + 2 * lost - total == 2 * lost:
        return total + 2 * lost
    return total

cdef Value math_fsum(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Shewchuk's method: the exact sum so far is kept as floats that do not overlap."""
    cdef double partials[MAX_PARTIALS]
    cdef double x, y, total, unbounded = 0, infinities = 0
    cdef int64_t index
    cdef int at, kept, used = 0
    if not has_kind(args[0], LIST) and not has_kind(args[0], TUPLE):
        return retry_with_list(vm, args, count, 0)
    for index in range(sequence_size(vm, args[0])):
        charge(vm, 2 + used)
        if not as_double(vm, sequence_item(vm, args[0], index), &x):
            return hand_to(vm, library_global(vm, "math:_fsum_of_reals"), args, 1)
        if not isfinite(x):
            unbounded, infinities = unbounded + x, infinities + (x if isinf(x) else 0)
            continue
        kept = 0
        for at in range(used):
            x, y = (partials[at], x) if fabs(x) < fabs(partials[at]) else (x, partials[at])
            total = x + y
            partials[kept], x = y - (total - x), total
            kept += partials[kept] != 0
        if not isfinite(x):
            raise_as(vm, OVERFLOW_ERROR, "intermediate overflow in fsum")
        partials[kept], used = x, kept + (x != 0)
    if isnan(infinities):
        raise_as(vm, VALUE_ERROR, "-inf + inf in fsum")
    return make_float(vm, unbounded if unbounded != 0 else rounded_total(partials, used))


cdef Value int_gcd(Machine* vm, Value left, Value right) noexcept nogil:
    if are_fixnums(left, right) or not is_medium(left) or not is_medium(right):
        return integer_operation(vm, GCD, left, right)
    cdef Unsigned128 first = medium_size(medium_of(left)), second = medium_size(medium_of(right))
    while second:
        first, second = second, first % second
        vm.fuel -= 2
    return make_medium(vm, first)

cdef Value math_gcd(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value number, result = 0
    cdef int64_t index
    for index in range(count):
        number = as_integer(vm, args[index])
        if number == ABSENT:
            return hand_to(vm, library_global(vm, "math:_gcd_of_indexes"), args, count)
        charge(vm, 1)
        result = int_gcd(vm, result, number) if result else int_magnitude(vm, number)
    return result

cdef Value math_isqrt(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value number = as_integer(vm, args[0])
    if number == ABSENT:
        return retry_with_index(vm, args, count, 0)
    if integer_sign(number) < 0:
        raise_as(vm, VALUE_ERROR, "isqrt() argument must be nonnegative")
    return integer_operation(vm, SQUARE_ROOT, number, 0)

cdef Value product_of_range(Machine* vm, int64_t start, int64_t stop) noexcept nogil:
    """Halving keeps the factors alike in size, and the recursion under 64 deep."""
    cdef int64_t middle = start + (stop - start) // 2
    charge(vm, 2)
    if stop - start <= 1:
        return fixnum(start) if stop > start else ONE
    return int_operation(vm, MULTIPLY, product_of_range(vm, start, middle), product_of_range(vm, middle, stop))

cdef Value math_falling(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_math_falling(n, k)` is the product of the k ints from n downward."""
    if not are_fixnums(args[0], args[1]) or not 0 <= args[1] <= args[0]:
        raise_as(vm, OVERFLOW_ERROR, "factorial() argument should not exceed 9223372036854775807")
    return product_of_range(vm, integer_of(args[0] - args[1]) + 1, integer_of(args[0]) + 1)


cdef int add_math_function(DoubleFunction of_one, DoubleFunctionOfTwo of_two, bint overflows) noexcept nogil:
    global math_function_count
    math_functions[math_function_count] = MathFunction(of_one, of_two, overflows)
    math_function_count += 1
    return math_function_count - 1

cdef void install_of_one(Machine* vm, const char* signature, DoubleFunction function, bint overflows) noexcept nogil:
    module_native(vm, False, signature, math_of_one, add_math_function(function, NULL, overflows))

cdef void install_of_two(Machine* vm, const char* signature, DoubleFunctionOfTwo function, bint overflows) noexcept nogil:
    module_native(vm, False, signature, math_of_two, add_math_function(NULL, function, overflows))

cdef void install_math(Machine* vm) noexcept nogil:
    global math_function_count
    math_function_count = 0
    install_of_one(vm, "_math_acos(x, /)", acos, False)
    install_of_one(vm, "_math_acosh(x, /)", acosh, False)
    install_of_one(vm, "_math_asin(x, /)", asin, False)
    install_of_one(vm, "_math_asinh(x, /)", asinh, False)
    install_of_one(vm, "_math_atan(x, /)", atan, False)
    install_of_one(vm, "_math_atanh(x, /)", atanh, False)
    install_of_one(vm, "_math_cbrt(x, /)", cbrt, False)
    install_of_one(vm, "_math_cos(x, /)", cos, False)
    install_of_one(vm, "_math_cosh(x, /)", cosh, True)
    install_of_one(vm, "_math_erf(x, /)", erf, False)
    install_of_one(vm, "_math_erfc(x, /)", erfc, False)
    install_of_one(vm, "_math_exp(x, /)", exp, True)
    install_of_one(vm, "_math_exp2(x, /)", exp2, True)
    install_of_one(vm, "_math_expm1(x, /)", expm1, True)
    install_of_one(vm, "_math_fabs(x, /)", fabs, False)
    install_of_one(vm, "_math_gamma(x, /)", tgamma, True)
    install_of_one(vm, "_math_lgamma(x, /)", lgamma, True)
    install_of_one(vm, "_math_log1p(x, /)", log1p, False)
    install_of_one(vm, "_math_sin(x, /)", sin, False)
    install_of_one(vm, "_math_sinh(x, /)", sinh, True)
    install_of_one(vm, "_math_tan(x, /)", tan, False)
    install_of_one(vm, "_math_tanh(x, /)", tanh, False)
    install_of_one(vm, "_math_ulp(x, /)", unit_in_last_place, False)
    install_of_two(vm, "_math_atan2(y, x, /)", atan2, False)
    install_of_two(vm, "_math_copysign(x, y, /)", copysign, False)
    install_of_two(vm, "_math_fmod(x, y, /)", fmod, False)
    install_of_two(vm, "_math_nextafter(x, y, /)", nextafter, False)
    install_of_two(vm, "_math_pow(x, y, /)", pow, True)
    install_of_two(vm, "_math_product_error(x, y, /)", product_error, False)
    install_of_two(vm, "_math_remainder(x, y, /)", ieee_remainder, False)
    module_native(vm, False, "_math_log(x, base=, /)", math_log, add_math_function(log, NULL, False))
    module_native(vm, False, "_math_log2(x, /)", math_log, add_math_function(log2, NULL, False))
    module_native(vm, False, "_math_log10(x, /)", math_log, add_math_function(log10, NULL, False))
    module_native(vm, False, "_math_sqrt(x, /)", math_sqrt, 0)
    module_native(vm, False, "_math_degrees(x, /)", math_scaled, True)
    module_native(vm, False, "_math_radians(x, /)", math_scaled, False)
    module_native(vm, False, "_math_isnan(x, /)", math_classify, c'n')
    module_native(vm, False, "_math_isinf(x, /)", math_classify, c'i')
    module_native(vm, False, "_math_isfinite(x, /)", math_classify, c'f')
    module_native(vm, False, "_math_floor(x, /)", math_whole, DOWNWARD)
    module_native(vm, False, "_math_ceil(x, /)", math_whole, UPWARD)
    module_native(vm, False, "_math_trunc(x, /)", math_whole, TOWARD_ZERO)
    module_native(vm, False, "_math_frexp(x, /)", math_frexp, 0)
    module_native(vm, False, "_math_modf(x, /)", math_modf, 0)
    module_native(vm, False, "_math_ldexp(x, i, /)", math_ldexp, 0)
    module_native(vm, False, "_math_hypot(*coordinates)", math_hypot, 0)
    module_native(vm, False, "_math_fsum(seq, /)", math_fsum, 0)
    module_native(vm, False, "_math_gcd(*integers)", math_gcd, 0)
    module_native(vm, False, "_math_isqrt(n, /)", math_isqrt, 0)
    module_native(vm, False, "_math_falling(n, k, /)", math_falling, 0)
