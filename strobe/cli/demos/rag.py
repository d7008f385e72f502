"""Facts are found by their meaning, with a real embedding model, and a language model answers from them."""

from importlib.resources import files

from strobe.cli.demos.models import HOW_TO_CONFIGURE, configured_model, indented, reporting_faults
from strobe.cli.demos.stage import Stage
from strobe.logic import Knowledge

FACTS = [
    "La capitale de la France est Paris.",
    "La Tour Eiffel est située à Paris.",
    "Londres est la capitale du Royaume-Uni.",
]
ANNS_FACT = "The French government sits in Paris, on the Seine."
QUERY = "Parlez-moi de la capitale de la France"


@reporting_faults()
def play(stage: Stage) -> None:
    from strobe.semantic import Embedder

    model, embedder, base = configured_model(), Embedder(), Knowledge()
    embedder.grant(base.environment)
    if model is not None:
        model.grant(base.environment)
    base.consult(files(__package__).joinpath("rag.pl").read_text(encoding="utf-8"), file="rag.pl")

    def show_scores(texts: list[str]) -> None:
        for text in texts:
            stage.show(indented(f"{embedder.embed(QUERY).similarity(embedder.embed(text)):.2f}  {text}"))

    def show_retrieved(partner: str, knowledge: Knowledge) -> None:
        stage.show(f'{partner} ?- retrieve("{QUERY}", Texts).')
        for solution in knowledge.solutions("retrieve(Query, Texts)", Query=QUERY):
            stage.show(indented("\n".join(solution["Texts"])))

    base.holds("remember(Texts)", Texts=FACTS)
    stage.narrate("The facts, and their cosines with the query.")
    show_scores(FACTS)
    ann, bob = base.fork(), base.fork()
    stage.narrate("Ann and Bob each have a fork. Ann adds a fact, in another language.")
    ann.holds("remember([Text])", Text=ANNS_FACT)
    show_scores([ANNS_FACT])
    stage.narrate("nearest retrieves the best two, best first, from that conversation's facts alone.")
    show_retrieved("ann", ann)
    show_retrieved("bob", bob)

    if model is None:
        stage.narrate(f"No language model is configured, so nothing was generated. {HOW_TO_CONFIGURE}")
        stage.show("It would have been given, for Bob:")
    else:
        stage.narrate("The language model answers Bob from what was retrieved.")
    for solution in bob.solutions(f"{'request' if model is None else 'rag_query'}(Query, Text)", Query=QUERY):
        stage.show(indented(solution["Text"]))
