# Values from Scheme to Python and back. Data is copied; see `Handle` for the rest.
#
# This runs with the GIL and no escape, so it looks for a deferred limit at every step. A copy is charged in
# fuel, and may be no larger than the memory limit, however much its original shares.

cdef Value call_host_function(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef PyObject* function = host_of(data_of(vm.callee)[HOST_FUNCTION])
    return call_native(vm, function, args, count) if function.ob_type == native_type else CALL_HOST

host_info.function = call_host_function


cdef inline int spend(Turn turn, int64_t words, int depth) except -1:
    turn.copied_words += words
    charge(turn.vm, 4 * words)
    if depth > MAX_DEPTH:
        raise face.ConversionError("a value contains itself, or is nested more than 2,000 deep")
    if turn.copied_words > turn.vm.memory_words:
        raise limit_error(turn.vm, OUT_OF_MEMORY)
    return check_limits(turn.vm)

cdef object pairs_to_python(Turn turn, Value rest, int depth):
    cdef list elements = []
    spend(turn, 4, depth)
    if list_length(turn.vm, rest) == CIRCULAR:
        raise face.ConversionError("a circular list cannot be converted")
    while is_pair(rest):
        elements.append(to_python(turn, car(turn.vm, rest), depth))
        rest = cdr(turn.vm, rest)
    if rest == NIL:
        return elements
    spend(turn, 4 * len(elements), depth + len(elements))
    tail = to_python(turn, rest, depth)
    for element in reversed(elements):
        tail = face.Pair(element, tail)
    return tail

cdef tuple slots_to_python(Turn turn, Value value, int depth):
    return tuple([to_python(turn, load(turn.vm, slots(value), slot), depth)
                  for slot in range(<int64_t>ITEMS, size_of(slots(value)))])

cdef dict table_to_python(Turn turn, Value table, int depth):
    cdef Value rest = table_items(turn.vm, table)
    cdef dict made = {}
    while rest != NIL:
        key = to_python(turn, car(turn.vm, car(turn.vm, rest)), depth)
        try:
            if key in made:
                raise face.ConversionError(f"two keys of a hash table are both {key!r} in Python")
        except TypeError:
            raise face.ConversionError(f"a hash table's key cannot be a dict's: {key!r}") from None
        made[key] = to_python(turn, cdr(turn.vm, car(turn.vm, rest)), depth)
        rest = cdr(turn.vm, rest)
    return made

cdef object record_to_python(Turn turn, Value record, int depth):
    cdef Value* description = slots(slots(record)[RECORD_OF])
    fields = tuple([field.name for field in slots_to_python(turn, description[TYPE_FIELDS], depth)])
    return face.Record(name_to_python(description[TYPE_NAME]), dict(zip(fields, slots_to_python(turn, record, depth))),
                       (integer_of(description[TYPE_NUMBER]), fields))

cdef object term_to_python(Turn turn, Value term, int depth):
    if is_named_variable(term):
        return face.Variable(str(to_python(turn, arguments_of(term)[0], depth)))
    return face.Term(to_python(turn, slots(term)[FUNCTOR], depth).name, *slots_to_python(turn, term, depth))

cdef object to_python(Turn turn, Value value, int depth):
    cdef Machine* vm = turn.vm
    spend(turn, 2, depth)
    if is_fixnum(value):
        return integer_of(value)
    if value == UNSPECIFIED:
        return None
    if value == TRUE or value == FALSE:
        return value == TRUE
    if value == NIL or is_pair(value):
        return pairs_to_python(turn, value, depth + 1)
    if has_kind(value, STRING):
        spend(turn, length_of(value) >> 3, depth)
        return string_to_python(vm, value)
    if is_text(value):
        spend(turn, length_of(value) >> 3, depth)
        return host_text(value)
    if is_float(value):
        return float_of(value)
    if is_rope(value):
        spend(turn, str_size(value) >> 3, depth)
        value = flat_copy(vm, value)
        check_limits(vm)
        return host_text(value)
    if is_symbol(value):
        spend(turn, 4 + (symbol_of(value).length >> 3), depth)
        return face.Symbol(name_to_python(value))
    if is_character(value):
        spend(turn, 8, depth)
        return face.Char(chr(code_point(value)))
    if is_host(value):
        return <object>host_of(value)
    if is_object(value) and has_trait(kind_of(value), OF_PYTHON) or value in (ELLIPSIS, NOT_IMPLEMENTED):
        return guest_to_host(turn, value, depth)
    if has_kind(value, VECTOR):
        return slots_to_python(turn, value, depth + 1)
    if has_kind(value, STRUCTURE):
        return date_to_python(turn, value) if is_date(value) else term_to_python(turn, value, depth + 1)
    if has_kind(value, TABLE):
        return table_to_python(turn, value, depth + 1)
    if is_open_record(value):
        return record_to_python(turn, value, depth + 1)
    if has_kind(value, VALUES):
        if list_length(vm, slots(value)[CONTENT]) < 0:
            raise face.ConversionError("these multiple values are from a forged snapshot, and are no list")
        return tuple(pairs_to_python(turn, slots(value)[CONTENT], depth + 1)) or None
    if has_kind(value, BYTEVECTOR) or has_kind(value, BIGNUM):
        spend(turn, length_of(value) >> 3, depth)
        if has_kind(value, BIGNUM):
            return integer_to_python(value)
        return raw_bytes(vm, value, 0, length_of(value))[:length_of(value)]
    if has_kind(value, RATIO):
        charge_estimate(vm, 200 + bits_in(numerator_of(value)) * bits_in(denominator_of(value)) / 2000)
        return import_module("fractions").Fraction(to_python(turn, numerator_of(value), depth),
                                                   to_python(turn, denominator_of(value), depth))
    if has_kind(value, COMPLEX):
        return complex(to_double(vm, real_part(value)), to_double(vm, imaginary_part(value)))
    if is_instance(value, &host_info):
        return <object>host_of(data_of(value)[HOST_FUNCTION])
    spend(turn, 16, depth)
    return make_handle(turn, value)


cdef Value list_from_python(Turn turn, elements, int depth) except -1:
    cdef ListBuilder made = start_list()
    for element in elements:
        add_item(turn.vm, &made, from_python(turn, element, depth))
    return made.head

cdef Value table_from_python(Turn turn, mapping, int depth) except -1:
    cdef Value table = make_table(turn.vm, False)
    for key, item in mapping.items():
        table_put(turn.vm, table, from_python(turn, key, depth), from_python(turn, item, depth))
    if table_count(turn.vm, table) != len(mapping):
        raise face.ConversionError("two keys of a dict are the same in Scheme")
    return table

cdef Value record_from_python(Turn turn, record, int depth) except -1:
    cdef Machine* vm = turn.vm
    cdef Value* cell
    number, order = record._layout
    if len(order) != len(record.fields) or set(order) != set(record.fields) or len(order) > MAX_SLOTS:
        raise face.ConversionError(f"a record of type {record.type} must have the fields {', '.join(order)}")
    cdef Value rest = list_from_python(turn, [record.fields[name] for name in order], depth)
    cdef Value fields = from_python(turn, tuple([face.Symbol(name) for name in order]), depth)
    fields = make3(vm, RECORD_TYPE, symbol_from_python(vm, record.type), fields, fixnum(number))
    cell = new_object(vm, RECORD, RECORD_OF + field_count(fields))
    cell[RECORD_OF] = fields
    for slot in range(<int64_t>RECORD_FIELDS, size_of(cell)):
        cell[slot], rest = car(vm, rest), cdr(vm, rest)
    return object_at(cell)

cdef Value term_from_python(Turn turn, term, int depth) except -1:
    cdef Value made, name = symbol_from_python(turn.vm, term.name)
    cdef tuple arguments = term.args
    if len(arguments) > MAX_ARITY:
        raise face.ConversionError(f"a term may have {MAX_ARITY:,} arguments, not {len(arguments):,}")
    made = new_compound(turn.vm, name, len(arguments)) if arguments else atom_of(name)
    for index in range(len(arguments)):
        arguments_of(made)[index] = from_python(turn, arguments[index], depth)
    return made

cdef Value host_procedure(Machine* vm, function, bint for_python) except -1:
    name = getattr(function, "__name__", None)
    cdef Value made = make_primitive(vm, &host_info, symbol_from_python(vm, name) if isinstance(name, str) else FALSE, 2)
    data_of(made)[HOST_FUNCTION], data_of(made)[IS_GRANTED] = hold_object(vm, function), FALSE if for_python else NIL
    return made

cdef bint is_a(item, str module, str name) except -1:
    """Says whether the item is of the module's class, without importing the module: if nobody has, it cannot be."""
    return module in modules and isinstance(item, getattr(modules[module], name, ()))

cdef inline Value from_host(Turn turn, item, bint for_python) except -1:
    """Converts an argument or a result, for Python's code or for Scheme's."""
    return guest_from_host(turn, item, 0) if for_python else from_python(turn, item, 0)

cdef Value from_python(Turn turn, item, int depth) except -1:
    cdef Machine* vm = turn.vm
    spend(turn, 1, depth)
    if isinstance(item, str):
        return string_from_python(vm, item)
    if item is True or item is False or item is None:
        return UNSPECIFIED if item is None else boolean(item is True)
    if isinstance(item, int):
        return integer_from_python(vm, item)
    if type(item) is face.Symbol:
        return symbol_from_python(vm, item.name)
    if isinstance(item, float):
        return make_float(vm, item)
    if isinstance(item, list):
        return list_from_python(turn, item, depth + 1)
    if isinstance(item, tuple):
        return long_from_list(vm, VECTOR, list_from_python(turn, item, depth + 1))
    if isinstance(item, dict):
        return table_from_python(turn, item, depth + 1)
    if isinstance(item, face.Term):
        return term_from_python(turn, item, depth + 1)
    if isinstance(item, face.Variable):
        return term1(vm, names.logic_variable, symbol_from_python(vm, item.name))
    if isinstance(item, Handle):
        return handle_value(turn, item)
    if isinstance(item, (bytes, bytearray)):
        return bytes_from_python(vm, BYTEVECTOR, bytes(item))
    if isinstance(item, complex):
        return make_complex(vm, make_float(vm, item.real), make_float(vm, item.imag))
    if isinstance(item, face.Char):
        return character(ord(item.text))
    if isinstance(item, face.Pair):
        return cons(vm, from_python(turn, item.car, depth + 1), from_python(turn, item.cdr, depth + 1))
    if isinstance(item, face.Record):
        return record_from_python(turn, item, depth + 1)
    if is_a(item, "fractions", "Fraction"):
        if item.denominator == 1:
            return integer_from_python(vm, item.numerator)
        return make2(vm, RATIO, integer_from_python(vm, item.numerator), integer_from_python(vm, item.denominator))
    if is_a(item, "datetime", "date"):
        return date_from_python(turn, item)
    if is_a(item, "decimal", "Decimal"):
        return decimal_from_python(turn, item, depth)
    if is_a(item, "numpy", "generic") and item.dtype.kind in "biufc":
        return from_python(turn, {"f": float, "c": complex, "b": bool}.get(item.dtype.kind, int)(item), depth)
    return host_procedure(vm, item, False) if callable(item) else hold_object(vm, item)
