"""verdict, with a larger model in reserve: it gets the questions that `compact` leaves unverified."""

from cellsight.nodes.read import clean_slate
from cellsight.nodes.state import Move, State


def escalate(state: State, reached: Move) -> Move:
    """Turns the verdict that was `reached` into a second try, or into the better of the two results."""
    fields = reached.update
    if (first := state.get("escalated")) is None:
        if fields["verdict"] != "unverified" and state["attempts"]:  # there are none where no grid was found
            return reached
        return reached._replace(to="locate", update=clean_slate() | {"escalated": fields}, decided="escalate")
    if first["answer"] is None:
        return reached
    if fields["verdict"] in ("verified", "corrected"):
        fields = fields | {"verdict": "verified" if fields["answer"] == first["answer"] else "corrected"}
    elif fields["answer"] is None or fields["confidence"] <= first["confidence"]:
        fields = first | {"reason": f"{first['reason']}; the larger model did no better: {fields['reason']}"}
    fields = fields | {"first_answer": first["first_answer"]}
    return Move(None, fields, reached.received, f"{fields['verdict']}: {fields['answer']!r}", fields["reason"])
