# The slots of the objects that the heap itself looks into. Other kinds have theirs in the file that makes them.

cdef enum:
    CAR = 1
    CDR = 2
    CONTENT = 1             # of a box, a quote form or a list of values
    LENGTH = 1              # of a long object
    ITEMS = 2
    NUMERATOR = 1
    DENOMINATOR = 2
    REAL_PART = 1
    IMAGINARY_PART = 2
    CODE_TRACED = 2         # how many of a code object's words the collector follows
    PAGE_DATA = 3
    EXPORT_VALUE = 2

cdef enum:
    CONDITION_KIND = 1
    CONDITION_MESSAGE = 2
    CONDITION_IRRITANTS = 3
    CONDITION_CAUSE = 4         # the Python exception behind it, or FALSE
    CONDITION_PLACE = 5         # the three words of a Place

# An identifier that a macro introduced, or the link by which a global is imported.
cdef enum:
    ALIAS_NAME = 1
    ALIAS_SCOPE = 2
    ALIAS_GLOBAL = 3            # the global that it has defined at a top level, or FALSE
