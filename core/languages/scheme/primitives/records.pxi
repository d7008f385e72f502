# The primitives behind `define-record-type`, which make a type and its procedures.

cdef Value make_record_type(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Symbol* name = symbol_of(expect_symbol(vm, args[0]))
    cdef int bracketed = name.length > 2 and name.name[0] == c'<' and name.name[name.length - 1] == c'>'
    cdef uint64_t number = name.hash + vm.roots.turn
    cdef Value made, fields
    cdef int64_t index
    if expect_list(vm, args[1]) > MAX_SLOTS:
        pass_limit(vm, "a record has more than 4,000 fields")
    fields = long_from_list(vm, VECTOR, args[1])
    for index in range(length_of(fields)):
        number = scramble(number + symbol_of(expect_symbol(vm, items(fields)[index])).hash)
    made = make3(vm, RECORD_TYPE, intern(vm, name.name + bracketed, name.length - 2 * bracketed), fields, 0)
    slots(made)[TYPE_NUMBER] = fixnum(trie_key(scramble(number + serial_of(vm, made))))
    return made

cdef Value field_slot(Machine* vm, Value record_type, Value field) noexcept nogil:
    cdef int64_t index
    for index in range(field_count(record_type)):
        if items(slots(record_type)[TYPE_FIELDS])[index] == field:
            charge(vm, index >> 2)
            return fixnum(RECORD_FIELDS + index)
    start_message(vm, FALSE, "define-record-type: no such field:")
    return raise_message(vm, PLAIN_ERROR, list1(vm, field))

cdef Value record_procedure(Machine* vm, Primitive* info, Value* args, Value slot) noexcept nogil:
    cdef Value made = make_primitive(vm, info, expect_symbol(vm, args[1]), 2)
    data_of(made)[OWN_TYPE], data_of(made)[OWN_SLOT] = args[0], slot
    return made

cdef Value make_constructor(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef ListBuilder chosen = start_list()
    cdef Value slot, rest = args[2], record_type = expect(vm, args[0], RECORD_TYPE)
    for _ in range(expect_list(vm, rest)):
        slot, rest = field_slot(vm, record_type, car(vm, rest)), cdr(vm, rest)
        if is_among(vm, slot, chosen.head):
            start_message(vm, args[1], "a field is named twice:")
            raise_message(vm, PLAIN_ERROR, list1(vm, args[2]))
        add_item(vm, &chosen, slot)
    return record_procedure(vm, &constructor_info, args, long_from_list(vm, VECTOR, chosen.head))

cdef Value make_field_procedure(Machine* vm, Value* args, int64_t count) noexcept nogil:
    expect(vm, args[0], RECORD_TYPE)
    if count == 2:
        return record_procedure(vm, &predicate_info, args, FALSE)
    return record_procedure(vm, &modifier_info if variant(vm) else &accessor_info, args, field_slot(vm, args[0], args[2]))


cdef void install_records(Machine* vm) noexcept nogil:
    define(vm, "%make-record-type", make_record_type, 2, 2)
    define(vm, "%record-constructor", make_constructor, 3, 3)
    define(vm, "%record-predicate", make_field_procedure, 2, 2)
    define_variant(vm, "%record-accessor", make_field_procedure, 3, 3, False)
    define_variant(vm, "%record-modifier", make_field_procedure, 3, 3, True)
