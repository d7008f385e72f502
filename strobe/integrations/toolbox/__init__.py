"""Code mode for any framework: conversations whose programs call its tools. It needs pydantic, and no framework.

An adapter keeps one `Toolbox`, and a `Signature` for each of its framework's tools. At each step it pairs those with
functions that invoke them, as `Tool`s. Then it offers the model one tool, and runs what the model sends:

    key = key_of(conversation_id, user_id)
    description, parameters = await toolbox.describe_async(key, tools), toolbox.parameters
    async with toolbox.visit(key, tools) as conversation:
        outcome = await conversation.run_async(source)

`outcome.text` is for the model, and is the report of `outcome.error` if there is one. If there are `outcome.approvals`,
the program is waiting. The adapter puts them to a person, and in a later visit, perhaps in another process, calls
`conversation.decide_async({approval.id: decision})`, which gives the next outcome. `conversation.remember` keeps the
adapter's own note, such as which of the framework's calls is waiting, where no program can reach it.

With `Toolbox(plain=True)` the tools are plain functions, to programs and to the host, and an adapter needs no event
loop: it uses `describe`, `with toolbox.visit(...)`, `run` and `decide`. Inside a visit, the tools also answer to turns
that the adapter itself takes in `conversation.environment`.
"""
