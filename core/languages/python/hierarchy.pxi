# Makes the classes that compiled code knows. The library adds their other members, and all other classes.

cdef enum:
    HAS_PAYLOAD = 256           # here only: its values are not instances, so those of a subclass hold one


cdef bint is_unnamed_class(Value value) noexcept nogil:
    """Says whether the value is a known class that programs have no name for. The library's has an underscore."""
    return (has_kind(value, CLASS) and class_is(value, IS_FINAL)
            and value not in (known[<int>BOOL_CLASS], known[<int>RANGE_CLASS], known[<int>SLICE_CLASS]))

cdef void declare_class(Machine* vm, Known number, const char* name, Known base, int flags,
                        const char* fields) noexcept nogil:
    cdef Value bases = empty_tuple if number == OBJECT_CLASS else tuple_of(vm, known + <int>base, 1)
    cdef Value members = new_dict(vm, 0), text = literal(vm, name), names = new_list(vm, 0)
    cdef const char* end
    while fields[0]:
        end = strchr(fields, c' ')
        end = fields + strlen(fields) if end == NULL else end
        append_item(vm, names, text_from_latin(vm, <const uint8_t*>fields, end - fields))
        fields = end + (end[0] != 0)
    put_named(vm, members, literal(vm, "__module__"), literal(vm, "builtins"))
    put_named(vm, members, literal(vm, "__doc__"), NONE)
    known[<int>number] = build_class(vm, FALSE, text, bases, members, names, empty_tuple, flags & ~HAS_PAYLOAD | IS_BUILT_IN)
    if flags & HAS_PAYLOAD:
        slots(known[<int>number])[CLASS_PAYLOAD] = fixnum(number)
    vm.text.count = 0
    put_ascii(vm, "_" if is_unnamed_class(known[<int>number]) else "")
    put_ascii(vm, name)
    set_global(vm, builtin_name(vm, finish_text(vm)), known[<int>number])

cdef void declare_classes(Machine* vm) noexcept nogil:
    declare_class(vm, OBJECT_CLASS, "object", OBJECT_CLASS, 0, "")
    declare_class(vm, LIST_ITERATOR_CLASS, "list_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, TUPLE_ITERATOR_CLASS, "tuple_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, RANGE_ITERATOR_CLASS, "range_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, STR_ITERATOR_CLASS, "str_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, BYTES_ITERATOR_CLASS, "bytes_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, BYTEARRAY_ITERATOR_CLASS, "bytearray_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, REVERSED_LIST_CLASS, "list_reverseiterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, KEY_ITERATOR_CLASS, "dict_keyiterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, VALUE_ITERATOR_CLASS, "dict_valueiterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, ITEM_ITERATOR_CLASS, "dict_itemiterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, SET_ITERATOR_CLASS, "set_iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, ENUMERATE_CLASS, "enumerate", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, ZIP_CLASS, "zip", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, MAP_CLASS, "map", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, FILTER_CLASS, "filter", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, REVERSED_CLASS, "reversed", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, OTHER_ITERATOR_CLASS, "iterator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, TYPE_CLASS, "type", OBJECT_CLASS, IS_METACLASS, "")
    declare_class(vm, NONE_CLASS, "NoneType", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, NOT_IMPLEMENTED_CLASS, "NotImplementedType", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, ELLIPSIS_CLASS, "ellipsis", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, OPAQUE_CLASS, "opaque", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, INT_CLASS, "int", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, BOOL_CLASS, "bool", INT_CLASS, IS_FINAL, "")
    declare_class(vm, FLOAT_CLASS, "float", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, STR_CLASS, "str", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, BYTES_CLASS, "bytes", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, BYTEARRAY_CLASS, "bytearray", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, TUPLE_CLASS, "tuple", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, LIST_CLASS, "list", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, DICT_CLASS, "dict", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, SET_CLASS, "set", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, FROZENSET_CLASS, "frozenset", OBJECT_CLASS, HAS_PAYLOAD, "")
    declare_class(vm, RANGE_CLASS, "range", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, SLICE_CLASS, "slice", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, KEYS_VIEW_CLASS, "dict_keys", OBJECT_CLASS, IS_FINAL, "_dict")
    declare_class(vm, VALUES_VIEW_CLASS, "dict_values", OBJECT_CLASS, IS_FINAL, "_dict")
    declare_class(vm, ITEMS_VIEW_CLASS, "dict_items", OBJECT_CLASS, IS_FINAL, "_dict")
    declare_class(vm, FUNCTION_CLASS, "function", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, NATIVE_CLASS, "builtin_function_or_method", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, METHOD_CLASS, "method", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, MODULE_CLASS, "module", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, GENERATOR_CLASS, "generator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, COROUTINE_CLASS, "coroutine", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, ASYNC_GENERATOR_CLASS, "async_generator", OBJECT_CLASS, IS_FINAL, "")
    declare_class(vm, PROPERTY_CLASS, "property", OBJECT_CLASS, 0, "fget fset fdel __doc__ _name")
    declare_class(vm, CLASSMETHOD_CLASS, "classmethod", OBJECT_CLASS, HAS_DICT, "__func__")
    declare_class(vm, STATICMETHOD_CLASS, "staticmethod", OBJECT_CLASS, HAS_DICT, "__func__")
    declare_class(vm, MEMBER_CLASS, "member_descriptor", OBJECT_CLASS, IS_FINAL, "__name__ __objclass__")
    declare_class(vm, SUPER_CLASS, "super", OBJECT_CLASS, 0, "__thisclass__ __self__ __self_class__")
    declare_class(vm, BASE_EXCEPTION, "BaseException", OBJECT_CLASS, IS_EXCEPTION | HAS_DICT,
                  "args __cause__ __context__ __suppress_context__ _traceback _condition")
    declare_class(vm, EXCEPTION_CLASS, "Exception", BASE_EXCEPTION, 0, "")
    declare_class(vm, GENERATOR_EXIT, "GeneratorExit", BASE_EXCEPTION, 0, "")
    declare_class(vm, KEYBOARD_INTERRUPT, "KeyboardInterrupt", BASE_EXCEPTION, 0, "")
    declare_class(vm, SYSTEM_EXIT, "SystemExit", BASE_EXCEPTION, 0, "")
    declare_class(vm, ARITHMETIC_ERROR, "ArithmeticError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, FLOATING_POINT_ERROR, "FloatingPointError", ARITHMETIC_ERROR, 0, "")
    declare_class(vm, OVERFLOW_ERROR, "OverflowError", ARITHMETIC_ERROR, 0, "")
    declare_class(vm, ZERO_DIVISION_ERROR, "ZeroDivisionError", ARITHMETIC_ERROR, 0, "")
    declare_class(vm, ASSERTION_ERROR, "AssertionError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, ATTRIBUTE_ERROR, "AttributeError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, IMPORT_ERROR, "ImportError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, MODULE_NOT_FOUND_ERROR, "ModuleNotFoundError", IMPORT_ERROR, 0, "")
    declare_class(vm, LOOKUP_ERROR, "LookupError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, INDEX_ERROR, "IndexError", LOOKUP_ERROR, 0, "")
    declare_class(vm, KEY_ERROR, "KeyError", LOOKUP_ERROR, 0, "")
    declare_class(vm, MEMORY_ERROR, "MemoryError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, NAME_ERROR, "NameError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, UNBOUND_LOCAL_ERROR, "UnboundLocalError", NAME_ERROR, 0, "")
    declare_class(vm, RUNTIME_ERROR, "RuntimeError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, NOT_IMPLEMENTED_ERROR, "NotImplementedError", RUNTIME_ERROR, 0, "")
    declare_class(vm, RECURSION_ERROR, "RecursionError", RUNTIME_ERROR, 0, "")
    declare_class(vm, STOP_ASYNC_ITERATION, "StopAsyncIteration", EXCEPTION_CLASS, 0, "")
    declare_class(vm, STOP_ITERATION, "StopIteration", EXCEPTION_CLASS, 0, "")
    declare_class(vm, SYNTAX_ERROR, "SyntaxError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, INDENTATION_ERROR, "IndentationError", SYNTAX_ERROR, 0, "")
    declare_class(vm, TAB_ERROR, "TabError", INDENTATION_ERROR, 0, "")
    declare_class(vm, TYPE_ERROR, "TypeError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, VALUE_ERROR, "ValueError", EXCEPTION_CLASS, 0, "")
    declare_class(vm, UNICODE_ERROR, "UnicodeError", VALUE_ERROR, 0, "")
    declare_class(vm, UNICODE_DECODE_ERROR, "UnicodeDecodeError", UNICODE_ERROR, 0, "")
    declare_class(vm, UNICODE_ENCODE_ERROR, "UnicodeEncodeError", UNICODE_ERROR, 0, "")
    declare_class(vm, UNICODE_TRANSLATE_ERROR, "UnicodeTranslateError", UNICODE_ERROR, 0, "")
    finish_known_classes(vm)

cdef void note_kind(Kind kind, Known number) noexcept nogil:
    class_of_kind[<int>kind] = number

cdef void finish_known_classes(Machine* vm) noexcept nogil:
    """Gives them what they could not have while `type` and the members' class did not exist."""
    cdef int number
    for number in range(<int>KNOWN_CLASSES):
        slots(known[number])[CLASS_META] = known[<int>TYPE_CLASS]
        add_members(vm, known[number])
    note_kind(BIGNUM, INT_CLASS)
    note_kind(FLOAT, FLOAT_CLASS)
    note_kind(TEXT, STR_CLASS)
    note_kind(BYTES, BYTES_CLASS)
    note_kind(BYTE_ARRAY, BYTEARRAY_CLASS)
    note_kind(TUPLE, TUPLE_CLASS)
    note_kind(LIST, LIST_CLASS)
    note_kind(DICT, DICT_CLASS)
    note_kind(SET, SET_CLASS)
    note_kind(FROZEN_SET, FROZENSET_CLASS)
    note_kind(RANGE, RANGE_CLASS)
    note_kind(SLICE, SLICE_CLASS)
    note_kind(PRIMITIVE, NATIVE_CLASS)
    note_kind(METHOD, METHOD_CLASS)
    note_kind(MODULE, MODULE_CLASS)
