# The `%` operator of str, bytes and bytearray.
#
# At a value that needs guest code, it stops, and gives the library a tuple: the output so far, the directive's place, how
# many values came before it, its key or None, its style, and its value. The library makes a plain value of that, and
# resumes from the same directive.

cdef struct Interpolation:
    TextSpan template
    Value values                # the right operand
    Value* arguments            # its items if it is a tuple, and otherwise itself
    int64_t count
    int64_t taken
    int64_t at
    Value ready                 # what the library has made for the directive at `at`, or ABSENT


cdef Value take_interpolated(Machine* vm, Interpolation* state) noexcept nogil:
    if state.taken >= state.count:
        raise_as(vm, TYPE_ERROR, "not enough arguments for format string")
    state.taken += 1
    return state.arguments[state.taken - 1]

cdef bint takes_keys(Machine* vm, const Interpolation* state) noexcept nogil:
    cdef Value plain = payload_of(vm, state.values)
    return not (has_kind(plain, TUPLE) or is_text(plain) or state.template.kind != TEXT and is_binary(plain)
                or special(vm, state.values, "__getitem__") == ABSENT)

cdef Value read_directive_key(Machine* vm, Interpolation* state) noexcept nogil:
    cdef int64_t start = state.at, depth = 1
    cdef Char code
    if not takes_keys(vm, state):
        raise_as(vm, TYPE_ERROR, "format requires a mapping")
    while depth:
        charge(vm, 1)
        if state.at == state.template.length:
            raise_as(vm, VALUE_ERROR, "incomplete format key")
        code = span_char(&state.template, state.at)
        depth, state.at = depth + (code == c'(') - (code == c')'), state.at + 1
    state.taken = state.count
    return subtext(vm, state.template.source, start, state.at - 1)

cdef int64_t take_starred_size(Machine* vm, Interpolation* state) noexcept nogil:
    cdef int64_t size = 0
    if not read_size(vm, take_interpolated(vm, state), &size):
        raise_as(vm, TYPE_ERROR, "* wants int")
    return size

cdef FormatSpec read_directive(Machine* vm, Interpolation* state) noexcept nogil:
    """Reads all that follows the key."""
    cdef FormatSpec spec = FormatSpec(c' ', c'>', 0, 0, 0, False, False, 0, -1)
    cdef const TextSpan* span = &state.template
    cdef bint pads_zeros = False
    cdef Char flag = char_or_end(span, state.at)
    while flag in b"-+ #0":
        charge(vm, 1)
        spec.align = c'<' if flag == c'-' else spec.align
        spec.sign = flag if flag in b"+ " and spec.sign != c'+' else spec.sign
        spec.alternate, pads_zeros, state.at = spec.alternate or flag == c'#', pads_zeros or flag == c'0', state.at + 1
        flag = char_or_end(span, state.at)
    if skip_char(span, &state.at, c'*'):
        spec.width = take_starred_size(vm, state)
        if spec.width < 0:
            spec.align, spec.width = c'<', -spec.width
    else:
        spec.width = read_decimal_count(vm, span, &state.at, "width too big", c'9')
    if skip_char(span, &state.at, c'.'):
        spec.precision = (take_starred_size(vm, state) if skip_char(span, &state.at, c'*')
                          else read_decimal_count(vm, span, &state.at, "precision too big", c'9'))
        spec.precision = max(spec.precision, 0)
    state.at += char_or_end(span, state.at) in b"hlL"
    if state.at == span.length:
        raise_as(vm, VALUE_ERROR, "incomplete format")
    spec.style, state.at = span_char(span, state.at), state.at + 1
    if pads_zeros and spec.align != c'<' and spec.style not in b"abcrs":
        spec.fill, spec.align = c'0', c'='
    return spec

cdef void refuse_directive(Machine* vm, const Interpolation* state, Char style) noexcept nogil:
    vm.text.count = 0
    put_integer(vm, style, 16)
    raise_as(vm, VALUE_ERROR, "unsupported format character '%t' (0x%t) at index %d",
             latin_texts[style if 31 <= style <= 126 else c'?'], finish_text(vm), state.at - 1)

cdef bint put_directive(Machine* vm, const Interpolation* state, FormatSpec* spec, Value value) noexcept nogil:
    """Appends a value, or returns false if the library must first convert it."""
    cdef bint in_text = state.template.kind == TEXT
    cdef double number
    if spec.style in b"diuoxX":
        value = int_from_double(vm, float_of(value)) if is_float(value) and spec.style in b"diu" else as_integer(vm, value)
        if value == ABSENT:
            return False
        put_aligned_int(vm, value, spec)
    elif spec.style in b"eEfFgG":
        if not as_double(vm, value, &number):
            return False
        put_aligned_float(vm, number, spec)
    elif spec.style == c'c' and in_text and is_fixnum(value):
        put_aligned_character(vm, value, spec)
    elif spec.style in b"acrs" or spec.style == c'b' and not in_text:
        if state.ready == ABSENT and in_text:
            value = converted_text(vm, value, spec.style == c'r') if spec.style in b"rs" else ABSENT
        elif state.ready == ABSENT and spec.style not in b"bs":
            return False
        if not has_kind(value, state.template.kind):
            return False
        spec.precision = -1 if spec.style == c'c' else spec.precision
        put_aligned_text(vm, value, spec)
    else:
        refuse_directive(vm, state, spec.style)
    return True

cdef Value interpolate_directive(Machine* vm, Interpolation* state) noexcept nogil:
    """Appends what the directive at `at` stands for and returns ABSENT, or else returns the tuple of a stop."""
    cdef Value stop[6]
    cdef Value value = ABSENT, key = NONE
    cdef int64_t entry, start = state.at, taken = state.taken
    state.at += 1
    if skip_char(&state.template, &state.at, c'('):
        key = read_directive_key(vm, state)
    cdef FormatSpec spec = read_directive(vm, state)
    charge(vm, 8)
    if key == NONE:
        value = take_interpolated(vm, state)
    elif is_text(key) and has_kind(state.values, DICT):
        entry = find_simple(vm, state.values, key)
        value = ABSENT if entry < 0 else entry_part(vm, state.values, entry, DICT_VALUE)
    value = value if state.ready == ABSENT else flattened(vm, state.ready)
    if value != ABSENT and put_directive(vm, state, &spec, value):
        state.ready = ABSENT
        return ABSENT
    stop[0], stop[1], stop[2] = interpolated(vm, state), fixnum(start), fixnum(taken)
    stop[3], stop[4], stop[5] = key, text_of_char(vm, spec.style), NONE if value == ABSENT else value
    return tuple_of(vm, stop, 6)

cdef Value interpolated(Machine* vm, const Interpolation* state) noexcept nogil:
    cdef Value text = finish_text(vm)
    return text if state.template.kind == TEXT else bytes_from_data(vm, narrow_data(text), text_length(text))

cdef Value interpolate(Machine* vm, Value template, Value values, int64_t at, int64_t taken, Value ready) noexcept nogil:
    """Returns TEXT or BYTES, as the template is, or the tuple of a stop."""
    cdef Value stop, plain = payload_of(vm, values)
    cdef Interpolation state = Interpolation(text_span(template), values, &values, 1, taken, at, ready)
    cdef TextSpan percent = text_span(latin_texts[c'%'])
    if has_kind(plain, TUPLE):
        state.arguments, state.count = items(plain), length_of(plain)
    vm.text.count = 0
    while True:
        at = find_forward(vm, &state.template, &percent, state.at, state.template.length)
        put_subtext(vm, template, state.at, state.template.length if at < 0 else at)
        if at < 0:
            break
        if char_or_end(&state.template, at + 1) == c'%':
            put_char(vm, c'%')
            state.at = at + 2
            continue
        state.at = at
        stop = interpolate_directive(vm, &state)
        if stop != ABSENT:
            return stop
    if state.taken < state.count and not takes_keys(vm, &state):
        raise_as(vm, TYPE_ERROR, "not all arguments converted during %t formatting",
                 literal(vm, "string" if is_text(template) else "bytes"))
    return interpolated(vm, &state)

cdef Value str_interpolate(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value call[3]
    call[0], call[1] = receiver_of(vm, args), args[1]
    call[2] = interpolate(vm, call[0], call[1], 0, 0, ABSENT)
    return hand_over(vm, "_finish_interpolation", call, 3) if has_kind(call[2], TUPLE) else call[2]

cdef Value resume_interpolation(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Takes the two operands, the second and third items of a stop, and the plain value."""
    cdef TextSpan template = text_span(args[0] if has_kind(args[0], BYTES) else plain_text(vm, args[0]))
    if not is_index_in_span(args[2], &template) or not is_fixnum(args[3]) or args[3] < 0:
        raise_as(vm, VALUE_ERROR, "there is no directive to resume from")
    return interpolate(vm, template.source, args[1], integer_of(args[2]), integer_of(args[3]), args[4])


cdef void install_interpolation(Machine* vm) noexcept nogil:
    native_method(vm, STR_CLASS, "__mod__(value, /)", str_interpolate, 0)
    native_method(vm, BYTES_CLASS, "__mod__(value, /)", str_interpolate, 0)
    native_function(vm, "_resume_interpolation(template, values, start, taken, ready, /)", resume_interpolation, 0)
