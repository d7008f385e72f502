# The message: an immutable performative, sender, receivers and text, with FIPA's optional parameters.
#
# Two are made for every turn, so the parameters, which most messages lack, share one field. That dict is never
# changed, so messages may share it.

cdef enum:
    MESSAGE_OVERHEAD = 300          # bytes: the object, and its place in a queue

cdef frozenset TEXT_PARAMETERS = frozenset(
    ["id", "conversation_id", "reply_with", "in_reply_to", "language", "ontology", "protocol", "encoding"])
cdef frozenset KEPT_IN_REPLIES = frozenset(["conversation_id", "language", "ontology", "protocol", "priority", "addresses"])
cdef str FOREIGN = "foreign"        # among the parameters of a message that was not made in this process


@cython.no_gc
@cython.freelist(16)
cdef class Message:
    """One speech act. Give `receiver=` or `receivers=`; whatever is left out reads as None."""

    cdef public object performative, sender, content
    cdef public object receiver     # None if there is none, or there are several
    cdef public object parameters   # a dict, or None
    cdef public object protocol, conversation_id    # copied from those, since a protocol reads them at every step
    cdef public object trace        # the headers of W3C Trace Context for the span that sent it, or None
    cdef tuple others               # the receivers, if there is not exactly one
    cdef tuple call_of              # the procedure and the arguments, if `call` chose Scheme before the agent was known

    def __init__(self, performative, *, sender=None, receiver=None, content=None, **parameters):
        self.fill(performative, sender, receiver, content, parameters)

    @cython.final
    cdef int fill(self, performative, sender, receiver, content, dict parameters) except -1:
        if self.performative is not None:
            raise TypeError("a message cannot be changed")
        performative = lowered(checked_name("performative", performative))
        self.sender = None if sender is None else checked_name("sender", sender)
        self.content = None if content is None else checked_text("content", content)
        receivers = parameters.pop("receivers", None) if parameters else None
        if receivers is not None:
            self.address(checked_receivers(receiver, receivers))
        elif receiver is not None:
            self.receiver = checked_name("receiver", receiver)
        if parameters:
            self.set_parameters(checked_parameters(parameters))
        self.performative = performative
        return 0

    @cython.final
    cdef inline void address(self, tuple receivers) noexcept:
        self.receiver, self.others = (receivers[0], None) if len(receivers) == 1 else (None, receivers)

    @cython.final
    cdef inline int set_parameters(self, dict parameters) except -1:
        self.parameters = parameters
        self.protocol, self.conversation_id = self.parameter("protocol"), self.parameter("conversation_id")
        return 0

    @cython.final
    cdef inline object parameter(self, str name):
        return None if self.parameters is None else (<dict>self.parameters).get(name)

    @classmethod
    def call(cls, procedure, /, *arguments, sender=None, receiver=None, **parameters):
        """An order to call `procedure`. Each argument is quoted, so data never becomes code.

        It is written in its agent's language. Data that only Python has, such as a set, needs `language="python"`.
        """
        procedure, language = checked_name("procedure", procedure), parameters.get("language")
        content = write_call(procedure, arguments, "python" if names_python(language) else "scheme")
        cdef Message message = cls("order", sender=sender, receiver=receiver, content=content, **parameters)
        if language is None:
            message.call_of = procedure, copy_of_data(arguments)
        return message

    @property
    def receivers(self):
        return self.others or () if self.receiver is None else (self.receiver,)

    @property
    def value(self):
        """The content read as data, never evaluated. Content that is neither Scheme nor Python stays text."""
        if self.content is not None and names_python(self.parameter("language")):
            return read_content(self.content, "python")
        return read_content(self.content) if self.content is not None and is_scheme(self) else self.content

    @property
    def id(self):
        return self.parameter("id")

    @property
    def reply_with(self):
        return self.parameter("reply_with")

    @property
    def in_reply_to(self):
        return self.parameter("in_reply_to")

    @property
    def language(self):
        return self.parameter("language")

    @property
    def ontology(self):
        return self.parameter("ontology")

    @property
    def reply_by(self):
        return self.parameter("reply_by")

    @property
    def reply_to(self):
        return self.parameter("reply_to")

    @property
    def encoding(self):
        return self.parameter("encoding")

    @property
    def priority(self):
        return self.parameter("priority")

    @property
    def user_parameters(self):
        return read_only(self.parameter("user_parameters"))

    @property
    def addresses(self):
        return read_only(self.parameter("addresses"))

    cpdef Message reply(self, performative, content=None):
        """The receiver's answer, in the same conversation: to `reply_to` if there is one, or else to the sender."""
        cdef Message reply = assemble(lowered(checked_name("performative", performative)), self.receiver, self.sender,
                                      None if content is None else checked_text("content", content), None)
        if self.parameters is not None:
            reply.set_parameters(reply_parameters(self))
            if "reply_to" in <dict>self.parameters:
                reply.address(self.parameter("reply_to"))
        return reply

    def __eq__(self, other):
        if not isinstance(other, Message):
            return NotImplemented
        return self.performative == (<Message>other).performative and message_fields(self) == message_fields(other)

    def __hash__(self):
        return hash((self.performative, self.sender, self.receivers, self.content))

    def __repr__(self):
        fields = "".join([f", {name}={value!r}" for name, value in message_fields(self).items()])
        return f"Message({self.performative!r}{fields})"

    def __reduce__(self):
        return unpickle_message, (type(self), self.performative, message_fields(self), is_foreign(self), self.call_of,
                                  self.trace)


turn_into_members(Message, "performative sender content receiver parameters protocol conversation_id trace", READONLY)


def unpickle_message(kind, performative, dict fields, bint foreign, tuple call_of=None, dict trace=None):
    cdef Message message = Message.__new__(kind)
    Message.__init__(message, performative, **fields)
    message.call_of, message.trace = call_of, trace
    if foreign:
        message.set_parameters(as_foreign(message).parameters)
    return message


cpdef Message assemble(performative, sender, receiver, content, dict parameters):
    """A message from parts that are known to be valid."""
    cdef Message message = Message.__new__(Message)
    message.performative, message.sender, message.receiver = performative, sender, receiver
    message.content = content
    if parameters is not None:
        message.set_parameters(parameters)
    return message


cpdef list copies_of(Message message):
    """One message for each receiver."""
    if message.receiver is not None:
        return [message]
    return [forwarded(message, message.sender, receiver, message.parameters) for receiver in message.others or ()]


cpdef Message forwarded(Message message, sender, receiver, dict parameters):
    """The same act and content, between other ends."""
    cdef Message copy = assemble(message.performative, sender, receiver, message.content, parameters)
    copy.call_of, copy.trace = message.call_of, message.trace
    return copy


cpdef Message call_for(Message message, agent):
    """Writes a message of `Message.call` again if the agent, which may be None, speaks Python. Leaves any other."""
    if message.call_of is None or agent is None:
        return message
    if agent.definition.language != "python" or message.parameter("language") is not None:
        return message
    cdef Message copy = revised(message, language="python")
    try:
        copy.content, copy.call_of = write_call(message.call_of[0], message.call_of[1], "python"), None
    except face.StrobeError:
        return revised(message, language="scheme")      # which the agent turns away
    return copy


cpdef dict message_fields(Message message):
    """The keyword arguments that would make this message."""
    fields = {"sender": message.sender, "receiver": message.receiver, "receivers": message.others or None,
              "content": message.content, **(message.parameters or {})}
    return {name: value for name, value in fields.items() if value is not None and name != FOREIGN}


cpdef dict reply_parameters(Message message):
    """The parameters of a reply to the message, or None if it has none."""
    if message.parameters is None:
        return None
    cdef dict kept = {name: value for name, value in (<dict>message.parameters).items() if name in KEPT_IN_REPLIES}
    if "reply_with" in <dict>message.parameters:
        kept["in_reply_to"] = message.parameter("reply_with")
    return kept or None


cpdef bint is_foreign(Message message) except -1:
    return message.parameter(FOREIGN) is not None


cpdef bint is_scheme(Message message) except -1:
    """Content that names no language is Scheme, unless it came from outside the process."""
    language = message.parameter("language")
    return not is_foreign(message) if language is None else lowered(language) == "scheme"


cdef inline bint names_python(language) except -1:
    return isinstance(language, str) and lowered(language) == "python"


cpdef Message as_foreign(Message message):
    """A copy that is marked as coming from outside this process."""
    return with_parameters(message, {**(message.parameters or {}), FOREIGN: True})


cpdef Message with_trace(Message message, dict trace):
    """The message, or an equal one, with that trace context."""
    if trace is message.trace:
        return message
    cdef Message copy = with_parameters(message, message.parameters)
    copy.trace = trace
    return copy


def revised(Message message not None, **parameters):
    """A copy with these parameters in place of its own. None removes one."""
    kept = {name: value for name, value in (message.parameters or {}).items() if name not in parameters}
    return with_parameters(message, {**kept, **(checked_parameters(parameters) or {})} or None)


cdef Message with_parameters(Message message, dict parameters):
    cdef Message copy = forwarded(message, message.sender, message.receiver, parameters)
    copy.others = message.others
    return copy


cpdef int64_t message_size(Message message) except -1:
    """About how many bytes it takes to keep the message."""
    cdef int64_t size = (MESSAGE_OVERHEAD + text_size(message.performative) + text_size(message.sender)
                         + text_size(message.receiver) + text_size(message.content))
    if unlikely(message.trace is not None):
        size += parameter_size(message.trace)
    return size if message.parameters is None else size + parameter_size(message.parameters)

cdef inline int64_t text_size(text) noexcept:
    return PyUnicode_GET_LENGTH(text) * PyUnicode_KIND(text) if isinstance(text, str) else 0

cdef int64_t parameter_size(value) except -1:
    cdef int64_t size = text_size(value)
    if type(value) is dict:
        for name, part in (<dict>value).items():
            size += text_size(name) + (text_size(part) if type(part) is str else parameter_size(part))
    elif type(value) is tuple:
        for part in <tuple>value:
            size += sizeof(PyObject*) + text_size(part)
    return size


cdef inline object lowered(text):
    """Most are lower case already, and keep their identity and their hash."""
    cdef Py_UCS4 letter
    for letter in <str>text:
        if letter > 127 or c'A' <= letter <= c'Z':
            return text.lower()
    return text

cdef object read_only(table):
    return None if table is None else import_module("types").MappingProxyType(table)

cdef inline object checked_text(role, text):
    if type(text) is str:
        return text
    if not isinstance(text, str):
        raise TypeError(f"{role} must be a str, not {type(text).__name__}")
    return str.__str__(text)    # a subclass, such as an enum's member, becomes the plain text that it holds


cpdef checked_name(role, name):
    """The name as plain text. `role` says, in an error, what it names."""
    name = checked_text(role, name)
    if PyUnicode_GET_LENGTH(name) == 0:
        raise ValueError(f"{role} must not be empty")
    return name


cpdef checked_moment(role, moment):
    if not isinstance(moment, import_module("datetime").datetime):
        raise TypeError(f"{role} must be a datetime, not {type(moment).__name__}")
    if moment.utcoffset() is None:
        raise ValueError(f"{role} must have a time zone, as datetime.now(UTC) has")
    return moment

cdef tuple checked_receivers(receiver, receivers):
    if receiver is not None:
        raise TypeError("give receiver= or receivers=, not both")
    if isinstance(receivers, str):
        raise TypeError(f"receivers must be a list of names; for one name, use receiver={receivers!r}")
    return tuple(dict.fromkeys([checked_name("receiver", name) for name in receivers]))

cdef tuple checked_names(role, names):
    if isinstance(names, str) or not hasattr(names, "__iter__"):
        raise TypeError(f"{role} must be a list of str, not {names!r}")
    return tuple(dict.fromkeys([checked_name(f"each of {role}", name) for name in names])) or None

cdef dict checked_table(role, table):
    __import__("collections.abc")
    if not isinstance(table, modules["collections.abc"].Mapping):
        raise TypeError(f"{role} must be a dict, not {type(table).__name__}")
    cdef dict checked = {}
    for key, each in table.items():
        name, place = checked_name(f"a key of {role}", key), f"{role}[{key!r}]"
        each = checked_names(place, each) if role == "addresses" else checked_text(place, each)
        if each is not None:
            checked[name] = each
    return checked or None

cdef object checked_parameter(name, value):
    """None for an empty collection, which is the same as none."""
    if name in TEXT_PARAMETERS:
        return None if value is None else checked_text(name, value)
    if name not in ("reply_by", "reply_to", "priority", "user_parameters", "addresses"):
        raise TypeError(f"Message got an unexpected keyword argument {name!r}")
    if value is None:
        return None
    if name == "reply_by":
        return checked_moment(name, value)
    if name == "reply_to":
        return checked_names(name, value)
    if name != "priority":
        return checked_table(name, value)
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    return int(value)

cdef dict checked_parameters(dict parameters):
    cdef dict checked = {}
    for name, value in parameters.items():
        value = checked_parameter(name, value)
        if value is not None:
            checked[name] = value
    return checked or None
